"""What a run may replace, and what an ordinary mistake therefore cannot cost."""

import shutil
import time

import pytest

from article_md.run.parameters import RunParameters
from article_md.run.plain import run_without_prefect
from article_md.run.watcher import Watcher
from support.archive import SITE, Archive, counts, message
from support.articles import outputs
from support.cli import CLOCK_TICK, warm_workers


@pytest.fixture
def archive(archive):
    archive.story("ponte")
    archive.fill(2).run()
    return archive


def edit(archive, name="ponte"):
    (archive.output / f"{name}.md").write_text(text := f"{archive.text(name)}\nCorrigido à mão.\n")
    return text


def refusal(archive, name, **flags):
    """The entry fails alone, its file stays, and the message names it and the remedy."""
    before = outputs(archive.output)
    rows = archive.rows(archive.run(**flags))
    row = rows.pop(name)
    assert outputs(archive.output) == before and not any(r["error_code"] for r in rows.values())
    assert f"{name}.md" in row["error_message"] and "--overwrite" in row["error_message"]
    return row["status"], row["error_code"]


@pytest.mark.parametrize("flags", [{}, {"force": True}, {"template": "english"}])
def test_an_edit_lasts(archive, flags):
    text = edit(archive)
    for _ in range(2):
        row = archive.rows(archive.run(**flags))["ponte"]
        assert (row["status"], row["warnings"]) == ("unchanged", ["edited_output"])
    assert archive.text("ponte") == text
    assert archive.feed()[0]["ponte"]["text"].endswith("Corrigido à mão.")


@pytest.mark.parametrize("remedy", ["overwrite", "delete", "empty"])
def test_an_edit_whose_input_changes_fails_until_it_is_given_up(archive, remedy):
    edit(archive)
    archive.story("ponte", ending="Atualizado.")
    assert (
        refusal(archive, "ponte")
        == refusal(archive, "ponte", force=True)
        == ("failed", "output_edited")
    )
    assert "edited_output" in archive.catalog()["ponte"]["warnings"]
    if remedy == "delete":
        (archive.output / "ponte.md").unlink()
    elif remedy == "empty":
        (archive.output / "ponte.md").write_text("")
    summary = archive.run(overwrite=remedy == "overwrite")
    assert not summary.errors and not summary.warnings and "Atualizado." in archive.text("ponte")


def test_overwrite_lifts_the_rule_only_for_the_entries_that_would_fail(archive):
    edited = [edit(archive, "00"), edit(archive, "01")]
    archive.story("ponte", words=25)
    archive.remove("01")
    assert not archive.run(overwrite=True, prune=True, max_prune_rate=1).errors
    assert [archive.text("00"), archive.text("01")] == edited
    assert archive.catalog()["ponte"]["word_count"] == 25


def test_an_edit_fails_only_under_a_rule_that_would_change_its_document(archive, tmp_path):
    edit(archive)
    (rules := tmp_path / "rules.toml").write_text(f'["{SITE}/ponte"]\napproved = true')
    assert not archive.run(site_rules=str(rules)).errors
    rules.write_text(f'["{SITE}/ponte"]\ntitle = "Outro"')
    assert refusal(archive, "ponte", site_rules=str(rules)) == ("failed", "output_edited")


def test_an_edit_outlasts_its_input_s_absence(archive):
    text, (_, cursor) = edit(archive), archive.feed()
    archive.remove("ponte")
    archive.run(prune=True, max_prune_rate=1)
    changes, cursor = archive.feed(cursor)
    assert changes["ponte"]["deleted"] and "ponte" not in archive.feed()[0]
    archive.story("ponte")
    archive.run(prune=True)
    assert archive.text("ponte") == text and not archive.feed(cursor)[0]["ponte"]["deleted"]


@pytest.mark.parametrize("own", ["Mine.", "See https://example.org/about for more."])
def test_somebody_s_own_file_stays(archive, own):
    (archive.output / "about.md").write_text(own)
    archive.story("about")
    assert refusal(archive, "about") == ("failed", "output_taken")
    assert "about" not in archive.feed()[0]


def test_another_day_s_article_of_the_same_name_stays(archive, tmp_path):
    tuesday = Archive(tmp_path / "data", "tuesday")
    tuesday.story("ponte", "feira")
    assert refusal(tuesday, "ponte") == ("failed", "output_taken")
    tuesday.remove("ponte")
    tuesday.add("other")
    assert tuesday.run(prune=True, max_prune_rate=1).run["removed"] == 0


def test_an_article_that_moved_to_another_address_is_the_same_one(archive):
    archive.story("ponte", "nova/ponte", story="ponte")
    assert not archive.run().errors and "nova/ponte" in archive.text("ponte")


@pytest.mark.parametrize("template", ["standard", "english", "body"])
def test_lost_reports_cost_only_a_conversion(archive, template):
    archive.run(template=template)
    shutil.rmtree(archive.reports)
    archive.story("ponte", ending="Atualizado.")
    assert counts(archive.run(tidy=True, template=template)) == {"converted": 3}


@pytest.mark.parametrize("has_reports", [True, False])
def test_a_paywalled_recrawl_does_not_replace_the_text(archive, has_reports):
    archive.story("ponte", words=25)
    if not has_reports:
        shutil.rmtree(archive.reports)
    assert refusal(archive, "ponte") == refusal(archive, "ponte") == ("rejected", "shrunk_recrawl")
    assert not archive.run(overwrite=True).errors


@pytest.mark.parametrize(("before", "after"), [(400, 321), (90, 41)])
def test_a_text_may_lose_under_a_fifth_or_under_fifty_words(archive, before, after):
    for words in (before, after):
        archive.story("feira", words=words)
        assert not archive.run().errors


@pytest.mark.parametrize(
    "option",
    [
        *({name: True} for name in ("curate", "tidy", "fallback_extractor", "front_matter")),
        *({"newest_per_url": True}, {"extractor": "newspaper4k"}, {"template": "english"}),
        {"keep_field": ["id"]},
    ],
    ids=str,
)
def test_a_forgotten_option_stops_the_run_before_it_writes(archive, option):
    assert archive.run(**option).run["state"] == "Completed"
    before = outputs(archive.output)
    archive.add("new")
    summary = archive.run()
    assert (summary.run["state"], set(counts(summary))) == ("Failed", {"cancelled"})
    assert f"--{next(iter(option)).replace('_', '-')}" in message(summary)
    assert outputs(archive.output) == before
    assert archive.run(force=True).run["state"] == "Completed"


def test_a_partial_run_may_not_forget_an_option_and_a_forced_one_drops_it_for_good(archive):
    archive.run(tidy=True)
    summary = archive.run(limit=1)
    assert (summary.run["state"], set(counts(summary))) == ("Failed", {"cancelled"})
    assert "--tidy" in message(summary)
    assert archive.run(force=True).run["state"] == archive.run().run["state"] == "Completed"


def test_an_added_option_is_mentioned_and_a_partial_run_s_does_not_last(archive):
    assert "will not use --tidy" in message(archive.run(limit=1, tidy=True))
    assert archive.run().run["state"] == "Completed"
    assert "3 of the documents are made again" in message(archive.run(tidy=True))
    assert archive.run(curate=True).run["state"] == "Completed"


def test_a_broken_night_fails_and_alerts_once_however_large_the_archive(archive):
    archive.fill(60).run()
    for number in range(5):
        (archive.inputs / f"broken-{number}.json").write_text("{")
    nights = [archive.run(dry_run=True).run, archive.run().run, archive.run().run]
    assert [(run["state"], run["alert"]) for run in nights] == [
        *[("Failed", False), ("Failed", True)],
        ("CompletedWithFailures", False),
    ]
    archive.add("broken-0")
    retry = archive.run(only_failed=True).run
    assert (retry["state"], retry["rejected"], retry["alert"]) == (
        "CompletedWithFailures",
        4,
        False,
    )


def test_an_empty_night_teaches_the_catalog_nothing(archive, tmp_path):
    flags = {"prune": True, "newest_per_url": True}
    archive.story("again", "ponte")
    (archive.inputs / "bad.json").write_text("{")
    archive.run(**flags)
    before = archive.catalog()
    away = shutil.copytree(archive.inputs, tmp_path / "away")
    for path in archive.inputs.iterdir():
        path.unlink()
    assert archive.run(**flags).run["state"] == "Failed"
    assert archive.run(newest_per_url=True).run["state"] == "Completed"
    assert archive.catalog() == before
    shutil.copytree(away, archive.inputs, dirs_exist_ok=True)
    assert counts(archive.run(**flags)) == {"unchanged": 3, "superseded": 1, "rejected": 1}


def test_a_run_that_loses_its_lock_writes_no_more(archive):
    class LosingTheLock(Watcher):
        def step(self, activity, entries=()):
            if activity == "Looking for what has changed":
                next(archive.reports.glob(".lock-*")).unlink()

    before = outputs(archive.output), outputs(archive.reports / "catalog")
    archive.add("new")
    archive.remove("00")
    places = {"output_dir": str(archive.output), "report_dir": str(archive.reports)}
    parameters = RunParameters(manifest=str(archive.inputs), prune=True, max_prune_rate=1, **places)
    time.sleep(CLOCK_TICK)
    with warm_workers():
        summary = run_without_prefect(parameters, LosingTheLock())
    assert summary.run["state"] == "Failed" and "lost the archive's lock" in message(summary)
    assert (outputs(archive.output), outputs(archive.reports / "catalog")) == before


def test_a_document_that_hugo_needs_renamed_leaves_no_twin(archive):
    archive.add("index")
    archive.run()
    assert archive.run(template="body").removed == {"renamed": 1}
    assert archive.documents() & {"index", "index-page"} == {"index-page"}
