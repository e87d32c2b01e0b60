"""`story_id`: what it joins, and that a feed follows every change of it."""

import random
import re

import duckdb
import pyarrow.parquet as pq
import pytest

from article_md.archive.opening import open_archive
from article_md.archive.schema import rows_of
from support.archive import Archive
from support.articles import ROOT, article, prose, save
from support.cli import article_md


def lines(seed, count=20):
    return [prose(f"{seed} {number}", 9) for number in range(count)]


def characters(first, count, seed):
    choose = random.Random(seed).choices
    return ["".join(map(chr, choose(range(first, first + 80), k=14))) + "。" for _ in range(count)]


def publish(archive, name, text, host=None, title=None, day=1, page=None):
    data = article(f"<p>{' '.join(text)}</p>", title=title or f"Sobre {prose(name, 3)}")
    data["crawled_url"] = f"https://{host or name}.example/{page or name}"
    save(archive.inputs / f"{name}.json", data | {"crawled_at": f"2026-05-{day:02d}"})


def stories(archive):
    """For each document, the first one of its story."""
    records = archive.feed()[0]
    names = {record["article_id"]: name for name, record in records.items()}
    return {name: names[record["story_id"]] for name, record in records.items()}


def excluding(archive, host):
    rules = archive.inputs.parent / "rules.toml"
    rules.write_text(f'["{host}.example"]\nexclude = true\n')
    return {"site_rules": str(rules)}


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path)


@pytest.mark.parametrize("by_url", [False, True])
def test_cut_extended_and_retitled_copies_take_the_id_of_the_first(archive, by_url):
    texts = {"pt": lines(0), "zh": characters(0x4E00, 20, 1), "ja": characters(0x3042, 20, 2)}
    for name, text in texts.items():
        publish(archive, name, text)
        publish(archive, f"cut-{name}", [*lines(name, 2), *text[:12], *lines(f"+{name}", 2)], day=2)
        publish(archive, f"long-{name}", [*text, *lines(f"more {name}", 15)], day=3)
    archive.run(newest_per_url=by_url)
    assert stories(archive) == {kind + n: n for n in texts for kind in ("", "cut-", "long-")}


def test_case_quotes_and_links_make_no_difference(archive):
    publish(archive, "a", [f'"{line}"' for line in lines(0)])
    linked = (re.sub(r" (\w+) ", r' <a href="/x.y">\1</a> ', line) for line in lines(0))
    publish(archive, "b", [f"“{line.capitalize().replace('b', 'B')}”" for line in linked], day=2)
    archive.run()
    assert stories(archive) == {"a": "a", "b": "a"}


@pytest.mark.parametrize(("pages", "own_lines"), [(2, 2), (2, 10), (6, 1)])
def test_a_sites_boilerplate_joins_nothing(archive, pages, own_lines):
    for number in range(pages):
        own = lines(number, own_lines)
        publish(archive, f"p{number}", [*own, *lines("footer")], "site", own[0][:30])
    archive.run()
    assert len(set(stories(archive).values())) == pages


def test_a_quotation_or_a_notice_on_two_sites_joins_nothing(archive):
    for name in "ab":
        publish(archive, name, [*lines(name, 9), *lines("quotation", 6)], title="O mesmo título")
    for name in "cd":
        publish(archive, name, [*lines(name, 2), *lines("notice")], title=lines(name)[0][:30])
    archive.run()
    assert stories(archive) == {name: name for name in "abcd"}


def test_a_recrawl_keeps_its_place_as_the_first(archive):
    publish(archive, "a", lines(0))
    publish(archive, "b", lines(0), day=2)
    archive.run(newest_per_url=True)
    publish(archive, "again", [*lines(0), "Corrigido."], "a", f"Sobre {prose('a', 3)}", 3, "a")
    archive.run(newest_per_url=True)
    assert stories(archive) == {"again": "again", "b": "again"}


@pytest.mark.parametrize("by_article", [False, True])
def test_a_feed_gets_the_records_whose_story_changed_and_no_others(archive, by_article):
    copy, cursor = {}, None

    def night(sent, expected, **parameters):
        nonlocal copy, cursor
        archive.run(**parameters)
        changes, cursor = archive.feed(cursor, by_article=by_article)
        copy = {name: each for name, each in (copy | changes).items() if not each["deleted"]}
        assert copy == archive.feed(by_article=by_article)[0]
        assert "".join(sorted(changes)) == sent
        assert "".join(first for _, first in sorted(stories(archive).items())) == expected

    for day, (name, seed) in enumerate(zip("abcd", (0, 0, 1, 1), strict=True), 1):
        publish(archive, name, lines(seed), day=day)
    night("abcd", "aacc")
    night("", "aacc", force=True)
    publish(archive, "e", lines(0) + lines(1))
    night("cde", "aaaaa")
    archive.remove("e")
    night("cde", "aacc", prune=True, max_prune_rate=1)
    publish(archive, "c", lines(2), day=9)
    night("cd", "aacd")
    night("ab", "bcd", **excluding(archive, "a"))


def test_a_takedown_names_the_copies_that_stay_and_keeps_no_sample(archive):
    publish(archive, "a", lines(0))
    publish(archive, "other", lines(1))
    archive.run()
    sample = archive.entries()["a"]["clause_sample"]
    publish(archive, "b", lines(0)[:15])  # it comes in the same run as the takedown
    message = archive.run(**excluding(archive, "a")).run["message"]
    assert re.findall(r"https://[\w./]+\w", message) == ["https://b.example/b"]
    for path in archive.reports.rglob("*.parquet"):
        assert sample not in str(pq.ParquetFile(path).read().to_pylist()), path
    assert "copies" not in (archive.run(**excluding(archive, "a")).run.get("message") or "")


def test_documents_of_an_earlier_release_are_linked_without_their_inputs(archive):
    publish(archive, "a", lines(0))
    publish(archive, "b", lines(0)[:15], day=2)
    archive.run()
    with open_archive(str(archive.output), str(archive.reports), False, lambda: None, print) as old:
        catalog, blank = old.catalog, dict.fromkeys(("clause_sample", "story_id", "story_sequence"))
        rows = [row | blank for part in catalog.inputs.scan() for row in rows_of(part)]
        catalog.apply(catalog.inputs, rows)
        catalog.head.linked = catalog.head.first_linked = None
        catalog.commit()
    cursor = archive.feed()[1]
    archive.remove("a", "b")
    publish(archive, "c", lines(1))
    archive.run()
    assert stories(archive) == {"a": "a", "b": "a", "c": "c"}
    assert archive.feed(cursor)[0].keys() == {"a", "b", "c"}


def test_the_manuals_query_says_who_ran_a_story_first(archive, tmp_path, monkeypatch):
    for day, name in enumerate(("wire", "daily", "alone"), 1):
        publish(archive, name, lines(name == "alone"), day=day, title=name.title())
    archive.run()
    monkeypatch.chdir(tmp_path)
    article_md("export", "reports", "--by-article", "--to", "articles.parquet", cwd=tmp_path)
    [query] = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/stories.md").read_text(), re.DOTALL)
    [row] = duckdb.connect().execute(query).fetchall()
    assert row[1:] == ("Wire", "wire.example", ["wire.example", "daily.example"])
