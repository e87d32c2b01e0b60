"""Corrections and takedowns, over many nights."""

import shutil

import pytest

from support.archive import SITE, counts, message
from support.articles import prose

OTHER = "https://outro.example/feira"


@pytest.fixture
def night(archive, tmp_path):
    """Run with these rules."""

    def night(rules="", **flags):
        (tmp_path / "rules.toml").write_text(rules)
        return archive.run(site_rules=str(tmp_path / "rules.toml"), newest_per_url=True, **flags)

    archive.story("old", "ponte")
    archive.story("feira", OTHER)
    archive.story("ponte")
    night()
    return night


def test_a_correction_converts_its_article_alone_and_holds_for_later_crawls(archive, night):
    rules = f'["{SITE}/ponte"]\nauthors = ["Ana Lima"]'
    assert counts(night(rules)) == {"converted": 1, "unchanged": 1, "superseded": 1}
    archive.story("again", "ponte", ending="Atualizado.")
    night(rules)
    assert archive.documents() == {"again", "feira"} and "Ana Lima" in archive.text("again")


@pytest.mark.parametrize("table", [f"{SITE}/ponte", "example.org"])
@pytest.mark.parametrize("accident", ["none", "edited", "broken", "gone", "unlisted"])
def test_a_takedown_leaves_nothing(archive, night, table, accident):
    rules, (_, cursor) = f'["{table}"]\nexclude = true', archive.feed()
    if accident == "edited":
        (archive.output / "ponte.md").write_text("Mine.")
    elif accident == "broken":
        (archive.inputs / "ponte.json").write_text("{")
    elif accident == "gone":
        archive.remove("ponte")
    first = night(rules, paths="feira.json" if accident == "unlisted" else "")
    assert archive.documents() == {"feira"} and first.removed == {"excluded": 1}
    assert archive.feed(cursor)[0]["ponte"]["deleted"]
    told = [*archive.catalog().values(), *archive.rows(first).values()]

    archive.story("again", "ponte")
    shutil.rmtree(archive.reports / "catalog")
    later = archive.rows(night(rules))
    assert archive.documents() == {"feira"}
    assert later["again"]["status"] == later["old"]["status"] == "excluded"
    told += [*archive.catalog().values(), *later.values()]
    assert prose("ponte", 2) not in str(told) and prose(OTHER, 2) in str(told)

    night()
    assert archive.documents() == {"feira", "again"}


def test_a_takedown_by_a_copy_s_address_reaches_the_article(archive, night):
    copy = "https://amp.example.org/ponte/amp"
    path = archive.story("amp", copy, "ponte")
    path.write_text(
        path.read_text().replace('"title"', f'"canonical_link": "{SITE}/ponte", "title"')
    )
    for _ in range(2):
        night(f'["{copy}"]\nexclude = true')
        assert archive.documents() == {"feira"}


def test_an_excluded_input_does_not_take_down_the_article_that_has_its_name(archive, night):
    archive.story("feira", "ponte")
    night(f'["{SITE}/ponte"]\nexclude = true')
    assert archive.documents() == set(archive.feed()[0]) == {"feira"}


def test_a_takedown_in_a_partial_run_can_be_lifted(archive, night):
    night('["outro.example"]\nexclude = true', paths="ponte.json")
    night()
    assert archive.documents() == {"feira", "ponte"}


def test_a_takedown_finds_a_document_whose_reports_are_lost(archive, night):
    shutil.rmtree(archive.reports)
    assert night('["outro.example"]\nexclude = true').removed["excluded"] == 1
    assert archive.documents() == {"ponte"}


def test_an_approval_reaches_a_document_whose_input_is_gone(archive, night):
    archive.add("short", is_short=True)
    night(extractor="newspaper4k")
    archive.remove("short")
    for rules, verdict in ((f'["{SITE}/short"]\napproved = true', "ready"), ("", "review")):
        night(rules, extractor="newspaper4k")
        assert archive.feed()[0]["short"]["verdict"] == verdict


def test_tables_that_match_nothing_are_named(night):
    names = ("exmaple.org", f"{SITE}/pnote", "example.org", OTHER)
    said = message(night("".join(f'["{name}"]\nlanguage = "pt"\n' for name in names)))
    assert [f'["{name}"]' in said for name in names] == [True, True, False, False]


def test_a_forgotten_rules_file_brings_nothing_back(archive, night):
    night('["example.org"]\nexclude = true')
    assert "--site-rules" in message(archive.run(newest_per_url=True))
    assert archive.documents() == {"feira"}
