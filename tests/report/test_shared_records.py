"""Two archives that share their records, in format 3. The sample's README tells their story."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from support.archive import Archive, Killed, killed_after, mentions, message
from support.articles import outputs
from support.bucket import Bucket
from support.cli import COMMAND, article_md
from support.proxy import SILENCE
from support.seeded import places
from support.servers import background, clean_env, s3_settings, wait_for

SAMPLE = Path(__file__).with_name("shared-v3")
CURSORS = json.loads((SAMPLE / "feed/cursors.json").read_text())
FLAGS = {"tidy": True, "prune": True, "max_prune_rate": 1, "newest_per_url": True}
TAKEN_DOWN = (SAMPLE / "backup/feira.md").read_text("utf-8").splitlines()[0].removeprefix("# ")


@pytest.fixture
def archive(tmp_path):
    return Archive(shutil.copytree(SAMPLE, tmp_path / "news"), "articles", "documents", "records")


def night(archive):
    rules = str(archive.inputs.with_name("rules.toml"))
    return archive.run(site_rules=rules, max_failure_rate=1, **FLAGS)


def stored_feed(name, folder):
    records = map(json.loads, (SAMPLE / f"feed/{name}.jsonl").read_text("utf-8").splitlines())
    return {r["id"]: r["markdown"] for r in records if f"/{folder}/" in r["output_path"]}


def texts(records):
    return {record["id"]: record["markdown"] for record in records.values()}


def assert_carried_over(archive):
    assert outputs(archive.output) == outputs(SAMPLE / "documents")
    last = stored_feed("last", "documents")
    assert texts(archive.feed()[0]) == last
    for cursor in ("first", "last"):
        changes, _ = archive.feed(CURSORS[cursor])
        copy = stored_feed(cursor, "documents") | texts(changes)
        assert {id: text for id, text in copy.items() if text} == last
        assert all(record["version"] for record in changes.values() if not record["deleted"])
        assert changes["safra"]["version"]  # though its input fails
    preview = Archive(archive.inputs.parent, "articles", "preview", "records")
    assert texts(preview.feed()[0]) == stored_feed("last", "preview")


@pytest.mark.parametrize("lost", [None, "catalog", "runs"])
def test_documents_ids_and_cursors_carry_over(archive, lost):
    if lost == "catalog":
        shutil.rmtree(archive.reports / lost)
    before = outputs(archive.reports)
    assert_carried_over(archive)
    assert outputs(archive.reports) == before and mentions(archive.reports, TAKEN_DOWN)
    assert "--tidy" in message(archive.run())

    summary = night(archive)
    assert (summary.errors, summary.warnings["edited_output"]) == ({"invalid_json": 1}, 1)
    assert summary.counts["superseded"] == 2 and not summary.removed and not summary.run["added"]
    if lost == "runs":
        shutil.rmtree(archive.reports / lost)
    assert_carried_over(archive)
    assert not mentions(archive.reports, TAKEN_DOWN) and not archive.versions()
    assert not archive.feed(summary.run["run_id"])[0]


def test_a_backup_from_before_the_upgrade_brings_nothing_back(archive):
    night(archive)
    for name in ("chuva", "farol", "feira", "museu"):
        shutil.copy(SAMPLE / f"backup/{name}.md", archive.output)
    assert night(archive).removed == {"input_gone": 1, "superseded": 1, "excluded": 1}
    assert_carried_over(archive)
    kept = {version["output_name"]: version["markdown"] for version in archive.versions()}
    assert kept.keys() == {"museu.md", "farol.md"} and "18h" in kept["museu.md"]


@pytest.mark.parametrize("steps", places(range(1, 90, 5)))
def test_a_kill_in_mid_upgrade_costs_nothing(archive, steps):
    with suppress(Killed), killed_after(steps):
        night(archive)
    assert "damaged" not in message(night(archive))
    assert_carried_over(archive)
    assert not mentions(archive.reports, TAKEN_DOWN)


def test_kills_in_mid_upgrade_cost_nothing_in_a_bucket(settings, archive, tmp_path):
    bucket, top = Bucket(settings, "upgraded"), "s3://upgraded/news"
    bucket.upload(outputs(SAMPLE), "news")
    words = ["run", f"{top}/articles", "--no-prefect", "--workers", "1", "--tidy", "--prune"]
    words += ["--newest-per-url", "--max-failure-rate", "1", "--site-rules", f"{top}/rules.toml"]
    words += ["--output-dir", f"{top}/documents", "--report-dir", f"{top}/records"]
    for last_write in ("head.parquet", "/records/catalog/", "/records/files/", ".article-md.json"):
        silenced = []

        def hang(method, path, last_write=last_write, silenced=silenced):
            if silenced or (method == "PUT" and last_write in path):
                silenced.append(path)
                return SILENCE
            return None

        with (
            bucket.proxy(hang) as port,
            background([COMMAND, *words], clean_env(**s3_settings(port)), cwd=tmp_path),
        ):
            wait_for(silenced.copy, last_write)
        locks = [name for name in bucket.read("news/records") if name.startswith(".lock")]
        bucket.delete(locks, "news/records")  # in place of waiting for the leases
    assert article_md(*words, cwd=tmp_path, env=clean_env(**settings)).returncode == 0
    bucket.download("news", tmp_path / "copy")
    copy = Archive(tmp_path / "copy", "articles", "documents", "records")
    assert texts(copy.feed()[0]) == stored_feed("last", "documents")
    assert outputs(copy.output) == outputs(SAMPLE / "documents")
    assert not mentions(copy.reports, TAKEN_DOWN)
