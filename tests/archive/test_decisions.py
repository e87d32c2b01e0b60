"""An editor approves or dismisses one version, and can take that back."""

import json

import pytest

from support.archive import SITE, counts
from support.articles import prose
from support.crawler import NEWEST, Crawler


class Editor(Crawler):
    def __init__(self, archive, is_one_name, rules):
        super().__init__(archive, is_one_name)
        self.rules = rules
        rules.write_text("")

    def visit(self, *arguments, **keywords):
        """Returns the crawl's version."""
        row = super().visit(*arguments, flags={"site_rules": str(self.rules)}, **keywords)
        return row["version"]

    def decide(self, **keys):
        """The live record, if any, once these are the rules and a second run has done nothing."""
        lines = (f"{key} = {json.dumps(value)}" for key, value in keys.items())
        self.rules.write_text("\n".join([f'["{SITE}/ponte"]', *lines]))
        self.run()
        settled = self.archive.feed()[0]
        self.run()
        _, cursor = self.archive.feed()
        assert self.archive.feed()[0] == settled
        assert not {"converted", "failed"} & counts(self.run()).keys()
        assert not self.archive.feed(cursor)[0]
        return self.live() if settled else None

    def run(self, **parameters):
        return self.archive.run(**NEWEST, site_rules=str(self.rules), **parameters)


@pytest.fixture(params=["one name", "new names"])
def editor(request, archive, tmp_path):
    return Editor(archive, request.param == "one name", tmp_path / "rules.toml")


def test_an_approval_is_of_one_text(editor):
    version = editor.visit(is_doubtful=True)
    assert editor.decide(approved=version)["verdict"] == "ready"
    editor.visit(is_doubtful=True)
    assert editor.live()["verdict"] == "ready"
    corrected = editor.decide(approved=version, title="Outra manchete")
    assert (corrected["title"], corrected["verdict"]) == ("Outra manchete", "ready")
    assert editor.decide()["verdict"] == "review"


@pytest.mark.parametrize("is_doubtful", [True, False])
def test_a_cookie_notice_does_not_inherit_an_approval(editor, is_doubtful):
    version = editor.visit(is_doubtful=True)
    editor.decide(approved=version)
    editor.visit(2, ending=prose("cookies", 40), is_doubtful=is_doubtful)
    assert (editor.live()["version"], editor.live()["verdict"]) == (version, "ready")


def test_approving_whatever_is_live_does_not_decide_what_that_is(editor):
    whole = editor.visit()
    editor.visit(100)
    assert editor.decide(approved=True)["version"] == whole


def test_an_approved_version_that_was_held_back_goes_live_until_that_is_undone(editor):
    whole, short = editor.visit(), editor.visit(100)
    assert editor.decide(approved=short)["word_count"] == 100
    assert editor.decide()["version"] == whole
    assert editor.decide(approved=short)["version"] == short


@pytest.mark.parametrize("inputs_are_gone", [False, True])
def test_dismissing_a_crawl_brings_back_the_one_before_it(archive, editor, inputs_are_gone):
    good, junk = editor.visit(), editor.visit(450)
    if inputs_are_gone:
        archive.remove(*(path.stem for path in archive.inputs.iterdir()))
        (archive.inputs / "other.json").write_text("[]")
    article_id = editor.live()["article_id"]
    record = editor.decide(dismissed=[junk])
    assert (record["version"], record["article_id"]) == (good, article_id)
    assert editor.decide()["version"] == junk


def test_the_crawl_before_comes_back_though_the_rules_have_changed_since(editor):
    good, junk = editor.visit(), editor.visit(450)
    editor.decide(drop=["Leia também"])
    assert editor.decide(drop=["Leia também"], dismissed=[junk])["version"] == good


def test_dismissing_a_later_crawl_ends_the_doubt_that_it_cast(editor):
    whole, other = editor.visit(), editor.visit(2, ending=prose("retracted", 60))
    assert editor.live()["verdict"] == "review"
    record = editor.decide(dismissed=[other])
    assert (record["version"], record["verdict"]) == (whole, "ready")
    assert editor.decide()["warnings"] == ["later_crawl_differs"]


@pytest.mark.parametrize("input_is_gone", [False, True])
def test_an_only_crawl_can_be_dismissed_and_brought_back(archive, editor, input_is_gone):
    version, text = editor.visit(), archive.text(editor.name)
    if input_is_gone:
        archive.remove(editor.name)
        (archive.inputs / "other.json").write_text("[]")
    assert editor.decide(dismissed=[version]) is None
    assert not archive.documents() and [v["markdown"] for v in archive.versions()] == [text]
    assert editor.decide()["version"] == version and archive.text(editor.name) == text


def test_a_dismissed_text_stays_out_when_it_is_crawled_again_and_is_no_failure(archive, editor):
    junk = editor.visit(450)
    editor.decide(dismissed=[junk])
    good = editor.visit()
    editor.save(450)
    summary = editor.run()
    row = archive.rows(summary)[editor.name]
    assert (row["status"], row["error_code"]) == ("superseded", "dismissed")
    assert (summary.run["state"], editor.live()["version"]) == ("Completed", good)


def test_a_crawl_is_dismissed_without_newest_per_url(archive, tmp_path):
    archive.story("a")
    archive.story("b")
    rules, version = tmp_path / "rules.toml", archive.rows(archive.run())["a"]["version"]
    rules.write_text(f'["{SITE}/a"]\ndismissed = "{version.upper()}"')
    archive.run(site_rules=str(rules))
    assert archive.documents() == {"b"}
    rules.write_text("")
    archive.run(site_rules=str(rules))
    assert archive.documents() == {"a", "b"}


def test_an_edited_draft_can_be_approved_and_keeps_its_edit(archive, tmp_path):
    rules = tmp_path / "rules.toml"
    archive.add("a", is_short=True)
    for approval in ("false", "true", "false"):
        rules.write_text(f'["{SITE}/a"]\napproved = {approval}')
        summary = archive.run(site_rules=str(rules), template="body")
        (archive.output / "a.md").write_text(archive.text("a").replace("Primeira", "Nossa"))
        record = archive.feed()[0]["a"]
        assert not summary.errors and "Nossa" in record["markdown"]
        assert (record["verdict"] == "ready") == (approval == "true")
