"""What an export holds, for every template and after any history."""

import shutil

import pytest

from article_md import Options, convert_article
from article_md.model.errors import RunError
from article_md.views.export.records import Export
from support.archive import Archive, as_first_format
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
    history = archive.history(warnings.append)
    export = Export(history, since and history.find(since.run["run_id"]))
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


def test_an_altered_body_whose_input_has_changed_is_named(archive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.toml").write_text('["other.example"]\nlanguage = "pt"')
    archive.fill(3).run(template=template("transforms", tmp_path), site_rules="rules.toml")
    archive.fill(1, text="Outra versão").remove("01")
    monkeypatch.chdir(archive.inputs)
    records, (rules, edited, gone) = exported(archive)
    assert list(records) == ["02"] and "Cannot read rules.toml" in rules
    assert "00.md does not hold the body" in edited and "01.md does not hold the body" in gone


def test_a_change_that_the_template_does_not_show_is_a_change(archive, tmp_path):
    omits = template("omits", tmp_path)
    first = archive.fill(3).run(template=omits)
    archive.add("00", None, "Outra versão")
    archive.add("01", "another-page", "Primeira versão")
    archive.run(template=omits)
    assert set(column(archive, "text", first)) == {"00", "01"}


@pytest.mark.parametrize("report_rows", ["all", "changed"])
@pytest.mark.parametrize("lost", [None, "files", "catalog"])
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
    night("00", deleted=["again"])
    night("00", "03", template="english")
    night(template="english", force=True)


def test_a_lost_record_of_deletions_is_an_error(archive):
    first = archive.fill(2).run()
    archive.remove("00")
    archive.run(prune=True, max_prune_rate=1)
    shutil.rmtree(archive.reports / "removals")
    with pytest.raises(RunError, match="Leave out --since"):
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
    expected = exported(archive), exported(archive, first)
    as_first_format(archive.reports)
    shutil.rmtree(archive.inputs)
    assert (exported(archive), exported(archive, first)) == expected
    assert list(expected[1][0]) == ["00"]
