"""What an export holds, for every template and after any history."""

import shutil

import pytest

from article_md import Options, convert_article
from article_md.model.errors import RunError
from article_md.run.parameters import RunParameters
from article_md.run.plain import run_without_prefect
from article_md.run.watcher import Watcher
from article_md.views.export.records import Export
from support.archive import SITE, Archive, as_first_format
from support.articles import article, save

TEMPLATES = {
    "standard": None,
    "english": None,
    "body": None,
    "plain": "{{ title }}\n\n---\n\n{{ body }}\n\n---\n\nFim",
    "transforms": "{{ body | upper }}",
    "repeats": "{{ body }}\n\n{{ body }}",
    "omits": "{{ title }}",
}
ARTICLES = {
    "rules": article("<p>Ação</p><hr><p>depois</p><hr>", title="Ação 🙂"),
    "hugo": article("<h1>Obra</h1><p>{{&lt; x &gt;}} em www.example.org</p><p>Assine já</p>"),
}


def exported(archive, since=None):
    """The records by their document's name, and the warnings."""
    warnings = []
    export = Export(archive.read(warnings.append), since and since.run["run_id"], ready_only=False)
    records = [record for batch in export.batches() for record in batch]
    named = {r["output_path"].rpartition("/")[2].removesuffix(".md"): r for r in records}
    assert len(named) == len(records)
    assert export.left_out == sum("left out" in warning for warning in warnings)
    return named, warnings


def column(archive, name, since=None):
    records, warnings = exported(archive, since)
    assert not warnings
    return {key: record[name] for key, record in records.items()}


def template(name, folder):
    if TEMPLATES[name] is None:
        return name
    (folder / "page.j2").write_text(TEMPLATES[name])
    return str(folder / "page.j2")


@pytest.mark.parametrize("name", TEMPLATES)
def test_the_body_is_the_same_whatever_the_template(archive, tmp_path, name):
    (tmp_path / "rules.toml").write_text('["example.org"]\ndrop = ["Assine"]')
    for key, data in ARTICLES.items():
        save(archive.inputs / f"{key}.json", data | {"crawled_url": "https://example.org/a"})
    edited = {"front_matter": True, "curate": True, "site_rules": str(tmp_path / "rules.toml")}
    for options in ({}, edited):
        archive.run(template=template(name, tmp_path), **options)
        (tmp_path / "page.j2").unlink(missing_ok=True)
        bodies = column(archive, "markdown")
        for key, data in ARTICLES.items():
            document = convert_article(
                data | {"crawled_url": "https://example.org/a"}, Options(**options)
            )
            assert bodies[key] == document.body.converted.markdown
        assert ("Assine" in bodies["hugo"]) == (not options)
    assert column(archive, "text")["rules"] == "Ação\ndepois"


def test_an_altered_body_whose_input_has_changed_is_exported_as_it_stands(
    archive, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.toml").write_text('["other.example"]\nlanguage = "pt"')
    archive.fill(3).run(template=template("transforms", tmp_path), site_rules="rules.toml")
    archive.fill(1, text="Outra versão").remove("01")
    (tmp_path / "rules.toml").unlink()
    records, [rules] = exported(archive)
    assert f"Cannot read {tmp_path}/rules.toml" in rules
    texts = [records[name]["text"] for name in ("00", "01", "02")]
    assert texts == [*["PRIMEIRA VERSÃO DO BOLETIM."] * 2, "Primeira versão do boletim."]


def test_a_change_that_the_template_does_not_show_is_a_change(archive, tmp_path):
    omits = template("omits", tmp_path)
    first = archive.fill(3).run(template=omits)
    archive.add("00", None, "Outra versão")
    archive.add("01", "another-page", "Primeira versão")
    archive.run(template=omits)
    assert set(column(archive, "text", first)) == {"00", "01"}


@pytest.mark.parametrize(("report_rows", "lost"), [("all", "files"), ("changed", "catalog")])
def test_nightly_changes_keep_a_copy_whole(archive, tmp_path, report_rows, lost):
    copy, last = {}, None

    def night(*changed, deleted=(), **options):
        nonlocal last
        flags = {"prune": True, "max_prune_rate": 1, "newest_per_url": True}
        summary = archive.run(report_rows=report_rows, **flags, **options)
        if lost:
            shutil.rmtree(archive.reports / lost)
        changes, warnings = exported(archive, last)
        expected = dict.fromkeys(changed, False) | dict.fromkeys(deleted, True)
        assert ({name: r["deleted"] for name, r in changes.items()}, warnings) == (expected, [])
        for record in changes.values():
            if record["deleted"]:
                del copy[record["id"]]
            else:
                copy[record["id"]] = record["text"]
        assert copy == {record["id"]: record["text"] for record in exported(archive)[0].values()}
        last = summary

    archive.fill(4)
    night("00", "01", "02", "03")
    archive.add("again", "00", "Segunda versão")
    archive.remove("01")
    night("again", deleted=["00", "01"])
    archive = Archive(archive.inputs.parent.rename(tmp_path / "moved"))
    (archive.inputs / "02.json").write_text("{")
    archive.add("03", None, "Outra versão")
    night("03")
    archive.remove("again")
    night(deleted=["again"])
    night("03", template="english")
    archive.remove("00")
    night(template="english", force=True)


def test_a_feed_needs_no_report_and_says_when_the_records_are_lost(archive):
    first = archive.fill(2).run()
    archive.remove("00")
    archive.run(prune=True, max_prune_rate=1)
    runs = archive.reports.joinpath("runs").rename(archive.reports.with_name("runs"))
    for table in ("files", "removals"):
        shutil.rmtree(archive.reports / table)
    assert column(archive, "deleted", first) == {"00": True}
    shutil.rmtree(archive.reports)
    archive.reports.mkdir()
    runs.rename(archive.reports / "runs")
    assert archive.run().run["sequence"] == 3
    with pytest.raises(RunError, match="leave out --since"):
        exported(archive, first)


@pytest.mark.parametrize("moved", ["everything", "reports"])
def test_an_archive_that_has_moved_since_its_last_run(archive, tmp_path, moved):
    archive.fill(2).run(template=template("transforms", tmp_path))
    ids = column(archive, "id")
    if moved == "everything":
        archive = Archive((tmp_path / "data").rename(tmp_path / "moved"))
    else:
        archive.reports = archive.reports.rename(tmp_path / "reports")
    assert column(archive, "id") == ids
    assert column(archive, "output_path")["00"] == str(archive.output / "00.md")


@pytest.mark.parametrize("text", ["Primeira versão", "Outra versão"])
def test_a_document_that_another_input_took_over_is_there_once(archive, text):
    archive.add("a").rename(archive.inputs / "a.JSON")
    archive.run()
    (archive.inputs / "a.JSON").unlink()
    archive.add("a", None, text)
    archive.run()
    assert column(archive, "text") == {"a": f"{text} do boletim."}


def test_a_dry_run_changes_no_id(archive, tmp_path):
    other = Archive(tmp_path / "other").fill(1)
    other.run()
    archive.fill(1).run(dry_run=True)
    archive.run()
    assert column(archive, "id") == column(other, "id")


@pytest.mark.parametrize("front_matter", [False, True])
def test_reports_of_the_first_format(archive, front_matter):
    save(archive.inputs / "rules.json", ARTICLES["rules"])
    first = archive.fill(2).run(front_matter=front_matter)
    archive.add("00", None, "Outra versão")
    archive.run(front_matter=front_matter)
    before, _ = exported(archive)
    as_first_format(archive.reports)
    shutil.rmtree(archive.inputs)
    # The feed sends each record once more, since that format lacked some of its columns.
    expected = {name: record | {"crawled_at": None} for name, record in before.items()}, []
    assert exported(archive) == exported(archive, first) == expected


def test_a_run_that_ends_after_a_later_one_is_not_lost(archive, tmp_path):
    other = Archive(tmp_path / "data", "other", "other-markdown").fill(1, "other-")
    archive.fill(1).run()
    archive.add("slow")
    cursors = []

    class Overtaken(Watcher):
        def progress(self, done, total):
            if not cursors:
                cursors.append(other.run())
                cursors.append(archive.feed()[1])

    places = {"output_dir": str(archive.output), "report_dir": str(archive.reports)}
    run_without_prefect(RunParameters(manifest=str(archive.inputs), **places), Overtaken())
    assert set(archive.feed(cursors[1])[0]) == {"slow"}
    assert "slow" in archive.feed(cursors[0].run["run_id"])[0]


def test_a_deletion_that_a_kill_hid_is_sent_though_the_input_is_back_and_broken(archive):
    archive.fill(2).run()
    _, cursor = archive.feed()
    (archive.output / "00.md").unlink()  # as a prune leaves it, killed before its record
    (archive.inputs / "00.json").write_text("{")
    assert archive.run().removed == {"missing": 1}
    assert archive.feed(cursor)[0]["00"]["deleted"]


def test_a_feed_gets_a_document_that_is_missing_for_the_moment(archive):
    archive.fill(1).run()
    _, cursor = archive.feed()
    archive.add("new")
    archive.run()
    (archive.output / "new.md").unlink()
    assert set(archive.feed(cursor)[0]) == {"new"}


@pytest.mark.parametrize("has_run", [True, False])
def test_a_feed_takes_back_an_edit_that_was_undone_before_any_run_saw_it(archive, has_run):
    archive.fill(2).run()
    text = archive.text("00")
    (archive.output / "00.md").write_text(text.replace("Primeira", "Última"))
    records, cursor = archive.feed()
    assert records["00"]["text"].startswith("Última")
    (archive.output / "00.md").write_text(text)
    if has_run:
        archive.run()
    assert {n: r["text"][:8] for n, r in archive.feed(cursor)[0].items()} == {"00": "Primeira"}


@pytest.mark.parametrize("template", ["standard", "english", "body"])
def test_an_edited_header_is_exported(archive, template):
    save(
        archive.inputs / "a.json",
        article(authors=["Silva, Ana"], publish_date="2026-08-20", tags=["Obras"]),
    )
    archive.run(template=template)
    (before,) = archive.feed()[0].values()
    edited = archive.text("a").replace("Silva, Ana", "Rui Sá").replace("2026-08-20", "2026-08-21")
    (archive.output / "a.md").write_text(edited)
    (record,) = archive.feed()[0].values()
    changed = {name: str(value) for name, value in record.items() if value != before[name]}
    assert changed == {
        "authors": "['Rui Sá']",
        "published_date": "2026-08-21",
        "warnings": "['edited_output']",
    }


def test_only_ready_documents_are_fed_on_request(archive, tmp_path):
    (rules := tmp_path / "rules.toml").write_text("")
    flags = {"site_rules": str(rules), "extractor": "newspaper4k"}
    archive.fill(2).add("short", is_short=True)
    archive.run(**flags)
    records, cursor = archive.feed(ready_only=True)
    assert set(records) == {"00", "01"} and archive.feed()[0]["short"]["verdict"] == "review"
    rules.write_text(f'["{SITE}/short"]\napproved = true')
    archive.add("00", is_short=True)
    archive.add("new-and-short", is_short=True)
    archive.run(**flags)
    changes, _ = archive.feed(cursor, ready_only=True)
    assert {name: record["deleted"] for name, record in changes.items()} == {
        "short": False,
        "00": True,
    }
