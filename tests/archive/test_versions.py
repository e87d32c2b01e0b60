"""What a run replaces or deletes is kept, and `article-md history` shows it."""

import json
import shutil
from contextlib import suppress

import duckdb
import pandas
import polars
import pytest

from support.archive import SITE, Killed, killed_after
from support.articles import prose
from support.cli import article_md
from support.seeded import places

ANY_RATE = {"prune": True, "max_prune_rate": 1}


@pytest.fixture
def archive(archive):
    archive.story("ponte", ending="Abre às 6h.")
    archive.story("feira")
    archive.run()
    return archive


def kept(archive):
    return [(version["reason"], version["markdown"]) for version in archive.versions()]


def history(archive, *words):
    return article_md("history", *words, cwd=archive.inputs.parent, fresh="--show" in words)


def test_a_replaced_document_is_kept_whole_and_once(archive):
    first, entry = archive.text("ponte"), archive.catalog()["ponte"]
    for hour in (7, 6, 7, 6):
        archive.story("ponte", ending=f"Abre às {hour}h.")
        archive.run()
    assert kept(archive) == [("replaced", first), ("replaced", first.replace("6h", "7h"))]
    names = ("article_id", "version", "crawled_at", "title", "output_name")
    assert [archive.versions()[0][name] for name in names] == [entry[name] for name in names]
    folder = archive.reports / "versions"
    readers = (
        pandas.read_parquet,
        polars.read_parquet,
        lambda _: duckdb.sql(f"FROM '{folder}/*.parquet'").pl(),
    )
    assert [len(read(folder)) for read in readers] == [2, 2, 2]


def test_what_changes_no_text_keeps_nothing(archive, tmp_path):
    version = archive.catalog()["ponte"]["version"]
    (rules := tmp_path / "rules.toml").write_text(f'["{SITE}/ponte"]\ntitle = "Outro"')
    flags = {"template": "english", "site_rules": str(rules), "newest_per_url": True}
    archive.run(**flags)
    assert archive.text("ponte").startswith("# Outro")
    assert archive.catalog()["ponte"]["version"] == version
    for night in range(3):
        archive.story(f"again-{night}", "ponte", ending="Abre às 6h.", id=night)
        archive.story("feira", id=night)
        archive.run(**flags)
    archive.story("feira", ending="Só num ensaio.")
    archive.run(dry_run=True, **flags)
    assert not kept(archive)


def test_a_superseded_a_held_back_and_an_overwritten_document_are_kept(archive):
    first = archive.text("ponte")
    archive.story("again", "ponte", ending="Abre às 7h.")
    archive.run(newest_per_url=True)
    archive.story("feira", words=20)
    archive.run(newest_per_url=True)
    (archive.output / "again.md").write_bytes("Só meu.".encode("latin-1"))
    archive.story("again", "ponte", ending="Abre às 8h.")
    archive.run(newest_per_url=True, paths="again.json", overwrite=True)
    superseded, (held_back, short), overwritten = kept(archive)
    assert (superseded, overwritten) == (("superseded", first), ("overwritten", "S\\xf3 meu."))
    assert held_back == "held_back" and prose("feira", 20) in short


def test_the_versions_go_with_the_article_s_last_document(archive):
    for name in ("ponte", "feira"):
        archive.story(name, ending="Corrigido.")
    archive.story("again", "ponte", ending="De novo.")
    archive.run()
    for name, left in (("ponte", 2), ("again", 1)):
        archive.remove(name)
        archive.run(**ANY_RATE)
        assert len(archive.versions()) == left
    assert archive.versions()[0]["output_name"] == "feira.md"


def test_a_version_whose_file_was_deleted_is_kept_again(archive):
    first = archive.text("ponte")
    for hour in (7, 6, 7):
        shutil.rmtree(archive.reports / "versions", ignore_errors=True)
        archive.story("ponte", ending=f"Abre às {hour}h.")
        archive.run()
    assert kept(archive) == [("replaced", first)]


@pytest.mark.parametrize("steps", places(range(2, 12)))
def test_a_kill_costs_no_version_and_counts_what_was_added(archive, steps):
    first = archive.text("ponte")
    archive.story("ponte", ending="Abre às 7h.")
    archive.story("new")
    with suppress(Killed), killed_after(steps):
        archive.run()
    second = archive.text("ponte")
    archive.story("ponte", ending="Abre às 8h.")
    assert not archive.run().errors
    assert kept(archive) == [("replaced", first), ("replaced", second)]
    runs = archive.table("runs")
    # A kill between the catalog's commit and the run's own row costs only that row.
    is_row_lost = any(
        not r["finished_at"] and r["run_id"] in archive.read().catalog.head.runs for r in runs
    )
    assert sum(run["added"] or 0 for run in runs) == 3 - is_row_lost


def test_history_says_when_a_rule_may_explain_a_change(archive, tmp_path):
    archive.story("ponte", ending="Abre às 7h.")
    archive.run()
    assert "other options or rules" not in history(archive, "ponte.md").stdout
    (rules := tmp_path / "rules.toml").write_text('["example.org"]\ndrop = ["Assine"]')
    archive.run(site_rules=str(rules))
    assert "other options or rules" in history(archive, "ponte.md").stdout


def test_history_lists_the_versions_and_the_words_that_changed(archive):
    first = archive.text("ponte")
    archive.story("ponte", ending="Abre às 7h.\x1b[2J")
    archive.run()
    archive.story("ponte", words=20)
    archive.run()
    entry = archive.catalog()["ponte"]
    shown = history(archive, f"{SITE}/ponte").stdout
    assert "[-6h" in shown and "{+7h" in shown and "\x1b" not in shown and "held back" in shown
    spellings = ("http://www.example.org/ponte/?utm_source=a", "ponte.md", "markdown/ponte.md")
    for name in (*spellings, entry["article_id"], entry["output_path"]):
        assert history(archive, name).stdout == shown

    records = json.loads(history(archive, "ponte.md", "--json").stdout)
    assert [record["live"] for record in records] == [False, True, False]
    assert [record["markdown"] for record in records[:2]] == [first, archive.text("ponte")]
    assert records[1]["version"] == entry["version"] and records[1]["title"] == entry["title"]
    assert history(archive, "ponte.md", "--show", records[0]["version"]).stdout == first


@pytest.mark.parametrize(
    ("words", "says"),
    [([f"{SITE}/nowhere"], "is no address"), (["ponte.md", "--show", "xyz"], "not one of")],
)
def test_history_says_what_it_cannot_find(archive, words, says):
    done = history(archive, *words)
    assert done.returncode == 1 and says in done.stderr
