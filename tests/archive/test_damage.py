"""Damage to any one stored file costs a warning, and at most a reconversion.

For more whole runs, set DAMAGE_TRIES.
"""

import os
import shutil
from contextlib import suppress
from random import Random

import pytest

from article_md.archive.store import DamagedFileError, ReportStore
from article_md_cli.main import main
from support.archive import FIRST_FORMAT, Archive, Killed, counts, damage, killed_after, message
from support.articles import outputs
from support.seeded import examples, places

TRIES = int(os.environ.get("DAMAGE_TRIES", examples(4)))
FLAGS = {"prune": True, "newest_per_url": True, "max_failure_rate": 1}
FACTS = ("status", "title", "original_url", "input_path", "input_sha256", "output_sha256")


def facts(archive):
    return {name: [row[fact] for fact in FACTS] for name, row in archive.catalog().items()}


def damaged_copies(sound, reports, table):
    """Each time, `reports` is the sound folder again, but for one file of the table."""
    random = Random(table)
    for number in range(TRIES):
        shutil.rmtree(reports, ignore_errors=True)
        shutil.copytree(sound, reports)
        path = random.choice(sorted(reports.glob(f"{table}/**/*.parquet")))
        damage(path, random)
        yield number, path


def report(archive, capsys, form="csv"):
    main(["report", str(archive.reports), f"--{form}", str(archive.reports.with_name("saved"))])
    return capsys.readouterr().err


@pytest.mark.parametrize("table", ["catalog", "log", "past", "folders"])
def test_a_damaged_record_is_named_and_mended(archive, tmp_path, capsys, table):
    (archive.fill(11).inputs / "bad.json").write_text("{")
    archive.run(**FLAGS)
    archive.add("recrawl", "00", "Outra versão")
    archive.remove("01")
    archive.run(**FLAGS)
    documents, known = outputs(archive.output), facts(archive)
    sound = shutil.copytree(archive.reports, tmp_path / "sound")

    for number, path in damaged_copies(sound, archive.reports, table):
        said = report(archive, capsys) if number % 2 else ""
        summary = archive.run(**FLAGS)
        assert f"{path} is damaged" in (said or message(summary))
        assert summary.run["state"] == "CompletedWithFailures"
        assert (outputs(archive.output), facts(archive)) == (documents, known)
        shutil.rmtree(archive.reports / "catalog")  # so the log must be whole again
        assert not message(archive.run(**FLAGS)) and facts(archive) == known


@pytest.mark.parametrize("table", ["runs", "files", "removals"])
def test_a_damaged_report_troubles_no_run(archive, tmp_path, table):
    archive.fill(3).run()
    archive.remove("00")
    archive.run(prune=True, max_prune_rate=1)
    for _ in damaged_copies(
        shutil.copytree(archive.reports, tmp_path / "sound"), archive.reports, table
    ):
        summary = archive.run(prune=True)
        assert (counts(summary), message(summary)) == ({"unchanged": 2}, "")


def test_a_run_mends_another_archive_s_shard_since_queries_read_them_together(archive, tmp_path):
    archive.fill(2).run()
    [shard] = archive.reports.glob("catalog/*-*")
    other = Archive(tmp_path / "data", output="other")
    other.run()
    shard.write_bytes(shard.read_bytes()[:-9])
    assert f"{shard} is damaged" in message(other.run())
    assert len(archive.table("catalog")) == 4


@pytest.mark.parametrize("older", ["catalog", "catalog/*-00000.parquet", "log"])
def test_a_part_from_an_older_backup_is_brought_up_to_date(archive, tmp_path, older):
    archive.fill(3).run()
    backup = shutil.copytree(archive.reports, tmp_path / "backup")
    archive.add("00", None, "Outra versão")
    archive.add("new")
    archive.run()
    known = archive.catalog()
    [path] = backup.glob(older)
    target = archive.reports / path.relative_to(backup)
    shutil.rmtree(target, ignore_errors=True)
    path.replace(target)
    assert archive.entries() == archive.catalog() == known
    shutil.rmtree(archive.reports / "catalog")
    assert archive.entries() == known


def test_the_log_stays_small_and_whole_over_many_nights(archive, monkeypatch):
    monkeypatch.setattr("article_md.archive.log.SPARE_SEGMENTS", 2)
    for night in range(12):
        archive.fill(1, text=f"Versão {night}").run()
    known = archive.catalog()
    shards = sum(
        len(list(archive.reports.glob(f"{t}/*-*"))) for t in ("catalog", "past", "folders")
    )
    assert len(list(archive.reports.glob("log/*/*"))) <= 2 * shards + 2
    for table in ("catalog", "past"):
        shutil.rmtree(archive.reports / table)
    assert archive.entries() == known and len(archive.versions()) == 11


@pytest.mark.parametrize("table", ["runs", "files"])
def test_damage_to_the_first_format_which_has_no_checksums_stops_nothing(archive, capsys, table):
    archive.fill(2)
    for number, _ in damaged_copies(FIRST_FORMAT, archive.reports, table):
        form = "csv" if number % 20 else "html"  # a page is slow
        report(archive, capsys, form)
        assert archive.run(**FLAGS).run["state"] == "Completed"


@pytest.mark.parametrize("table", ["catalog", "runs", "files", "removals", "past"])
def test_no_flip_reads_back_as_other_values(archive, table):
    archive.fill(10).run()
    archive.remove("00")
    archive.run(prune=True)
    store, random = ReportStore(str(archive.reports)), Random(table)
    for name in random.choices(store.names(table), k=examples(100)):
        path = archive.reports / name
        sound, rows = path.read_bytes(), store.load(name).read(table)
        damage(path, random)
        with suppress(DamagedFileError):
            assert store.load(name).read(table).equals(rows)
        path.write_bytes(sound)


@pytest.mark.parametrize("table", ["runs", "files"])
def test_a_flip_in_the_first_format_is_named_or_gives_a_readable_history(archive, table):
    shutil.copytree(FIRST_FORMAT, archive.reports)
    random, named = Random(table), 0
    for path in random.choices(sorted(archive.reports.glob(f"{table}/*/*")), k=max(examples(6), 2)):
        sound, warnings = path.read_bytes(), []
        damage(path, random)
        entries = archive.read(warnings.append).catalog.inputs
        assert sum(len(part.to_pylist()) for part in entries.scan()) == len(entries)
        assert all(str(path) in warning for warning in warnings)
        named += bool(warnings)
        path.write_bytes(sound)
    assert named


@pytest.mark.parametrize("steps", range(1, 9, 2))
def test_a_first_run_that_is_cut_short_leaves_no_damage(archive, steps):
    archive.fill(20)
    with suppress(Killed), killed_after(steps):
        archive.run()
    assert message(archive.run()) == "" and len(archive.catalog()) == 20


@pytest.mark.parametrize("steps", places(range(7, 12)))
def test_a_kill_in_a_rebuild_brings_no_forgotten_input_back(archive, monkeypatch, steps):
    monkeypatch.setattr("article_md.archive.table.SHARD_ROWS", 8)
    archive.fill(8).run()
    # Replaying this needs a second shard the first time, and not after a kill halfway.
    for going, coming in ((["00"], ["new"]), (["new", "06", "07"], ["new", "06", "07"])):
        archive.remove(*going)
        archive.run(prune=True, max_prune_rate=1)
        for name in coming:
            archive.add(name)
        archive.run()
    sound = facts(archive)
    shutil.rmtree(archive.reports / "folders")
    with suppress(Killed), killed_after(steps):
        archive.run()
    archive.run()
    assert facts(archive) == sound
