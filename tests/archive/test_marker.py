"""Which archive a folder is, and what a backup or a checkout of it cannot cost."""

import shutil

import pytest

from article_md.archive.marker import MARKER
from support.archive import SITE, Archive, counts, mentions, message
from support.articles import outputs, prose

TAKEDOWN = f'["{SITE}/feira"]\nexclude = true\n'
ANY_RATE = {"prune": True, "max_prune_rate": 1}


@pytest.fixture
def night(archive, tmp_path):
    """Run with these rules."""

    def night(rules="", **flags):
        (tmp_path / "rules.toml").write_text(rules)
        return archive.run(site_rules=str(tmp_path / "rules.toml"), **flags)

    for name in ("ponte", "feira", "museu"):
        archive.story(name)
    night()
    return night


def restore(backup, folder):
    shutil.rmtree(folder)
    shutil.copytree(backup, folder)


@pytest.mark.parametrize("is_moved", [False, True])
@pytest.mark.parametrize("force", [False, True])
def test_a_run_with_other_records_stops_and_names_the_right_ones(
    archive, night, tmp_path, is_moved, force
):
    (archive.output / "ponte.md").write_text(f"{archive.text('ponte')}\nCorrigido à mão.\n")
    night(TAKEDOWN)
    home = (tmp_path / "data").rename(tmp_path / "moved") if is_moved else tmp_path / "data"
    wrong = Archive(home, reports=tmp_path / "elsewhere/reports")
    before = outputs(wrong.output), (wrong.output / MARKER).read_text()
    for _ in range(2):
        summary = wrong.run(force=force)
        assert summary.run["state"] == "Failed"
        assert f"--report-dir {home / 'reports'}" in message(summary)
    assert (outputs(wrong.output), (wrong.output / MARKER).read_text()) == before


def test_after_lost_records_the_options_and_ids_last_and_an_edit_is_kept(archive, night):
    (archive.output / "ponte.md").write_text(edited := f"{archive.text('ponte')}\nÀ mão.\n")
    night(TAKEDOWN)
    ids = {name: record["id"] for name, record in archive.feed()[0].items()}
    shutil.rmtree(archive.reports)
    assert "--site-rules" in message(archive.run())
    assert night(TAKEDOWN).run["state"] == "Completed"
    assert {name: record["id"] for name, record in archive.feed()[0].items()} == ids
    assert [(v["reason"], v["markdown"]) for v in archive.versions()] == [("taken_over", edited)]


def test_a_folder_with_no_marker_is_new_unless_the_records_last_saw_it(archive, night, tmp_path):
    first = archive.catalog()["ponte"]["archive_id"]
    (archive.output / MARKER).unlink()
    copy = Archive(tmp_path / "data", output="copy")
    shutil.copytree(archive.output, copy.output)
    assert copy.run().run["archive_id"] != first
    summary = night()
    assert (summary.run["archive_id"], counts(summary)) == (first, {"unchanged": 3})


@pytest.mark.parametrize("content", ["", "{", "[]", '{"archive_id": "../../elsewhere"}'])
def test_a_damaged_marker_is_named(archive, night, content):
    (archive.output / MARKER).write_text(content)
    summary = night()
    assert summary.run["state"] == "Failed" and f"{MARKER} is damaged" in message(summary)


@pytest.mark.parametrize("has_input", [True, False])
def test_a_restored_output_is_brought_up_to_date(archive, night, tmp_path, has_input):
    archive.story("old", "safra")
    night()
    (archive.output / "feira.md").write_text(f"{archive.text('feira')}\nÀ mão.\n")
    backup = shutil.copytree(archive.output, tmp_path / "backup")
    (archive.output / "feira.md").write_text(f"{archive.text('feira')}\nDe novo.\n")
    archive.story("ponte", ending="Corrigido.")
    archive.story("new", "safra", ending="Corrigido.")
    archive.remove("museu", *([] if has_input else ["feira"]))
    flags = {"newest_per_url": True, **ANY_RATE}
    night(TAKEDOWN, **flags)
    documents, (records, _), versions = outputs(archive.output), archive.feed(), archive.versions()

    restore(backup, archive.output)
    assert archive.feed()[0]["ponte"]["text"] == records["ponte"]["text"]
    assert "--newest-per-url" in message(night(TAKEDOWN))
    summary = night(TAKEDOWN, **flags)
    assert summary.removed == {"excluded": 1, "input_gone": 1, "superseded": 1}
    assert (outputs(archive.output), summary.warnings, message(summary)) == (documents, {}, "")
    assert archive.versions() == versions


def test_a_restored_document_that_somebody_else_had_deleted_stays(archive, night):
    (archive.inputs / "ponte.json").write_text("{")
    away = (archive.output / "ponte.md").rename(archive.output.with_name("away"))
    night()
    away.rename(archive.output / "ponte.md")
    assert "ponte.md" in message(night(**ANY_RATE)) and "ponte" in archive.documents()


def test_restored_records_cost_no_edit_and_undo_no_takedown(archive, night, tmp_path):
    backup = shutil.copytree(archive.reports, tmp_path / "backup")
    archive.story("later")
    night(TAKEDOWN)
    edits = {name: f"{archive.text(name)}\nÀ mão.\n" for name in ("ponte", "later")}
    for name, text in edits.items():
        (archive.output / f"{name}.md").write_text(text)
    restore(backup, archive.reports)
    night(TAKEDOWN)
    assert archive.text("ponte") == edits["ponte"] and "feira" not in archive.documents()
    assert [version["markdown"] for version in archive.versions()] == [edits["later"]]
    assert not mentions(archive.reports, prose("feira", 2))


def test_a_checkout_with_other_line_ends_is_no_edit(archive, night):
    records, cursor = archive.feed()
    for path in archive.output.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert archive.feed()[0] == records
    summary = night()
    assert (counts(summary), summary.warnings) == ({"unchanged": 3}, {})
    assert not archive.feed(cursor)[0]
    archive.remove("museu")
    night(f'["{SITE}/ponte"]\ntitle = "Outro"', **ANY_RATE)
    assert archive.text("ponte").startswith("# Outro") and archive.documents() == {"ponte", "feira"}
