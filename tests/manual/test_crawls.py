"""The manual's example of later crawls, and the changelog's query for changed permalinks."""

import json
import re

import duckdb

from support.archive import SITE, Archive
from support.articles import ROOT, prose
from support.cli import article_md


def test_the_example_of_later_crawls_is_what_a_run_does(tmp_path):
    page = (ROOT / "docs/crawls.md").read_text("utf-8")
    days = re.findall(r"(?m)^\| (\d) \|.*?(\d+) words.*?\| Day (\d)(, for review)?", page)
    archive = Archive(tmp_path)
    unusual = {
        "4": {"story": "cookies", "trafilatura": {"markdown": prose("menu", 5000)}},
        "5": {"words": 2, "ending": prose("retraction", 68)},
        "6": {"words": 2, "ending": prose("rewritten", 748)},
    }
    assert len(days) == 6
    for day, words, live, review in days:
        crawl = {"words": int(words), "crawled_at": f"2026-03-0{day}"} | unusual.get(day, {})
        archive.story(day, "ponte", **crawl)
        archive.run(newest_per_url=True)
        verdicts = {name: record["verdict"] for name, record in archive.feed()[0].items()}
        assert verdicts == {live: "review" if review else "ready"}, day


def test_the_changelogs_query_redirects_each_permalink_that_moved(tmp_path, monkeypatch):
    """Ids change here because addresses do, and a new template sends every record again."""
    monkeypatch.chdir(tmp_path)
    archive, rules = Archive(tmp_path), tmp_path / "rules.toml"
    rules.write_text("")

    def night(*export, **flags):
        archive.run(newest_per_url=True, site_rules=str(rules), **flags)
        done = article_md("export", "reports", "--json", *export, cwd=tmp_path)
        ids = {name: row["article_id"] for name, row in archive.catalog().items()}
        return ids, json.loads(done.stdout)["cursor"]

    for name in ("stays", "moves", "taken-down"):
        archive.story(name)
    archive.story("copy", story="stays")
    old, cursor = night("--to", "before.parquet")
    archive.story("moves", "elsewhere", "moves")
    archive.story("copy", "stays")
    rules.write_text(f'["{SITE}/taken-down"]\nexclude = true')
    new, _ = night("--since", cursor, "--to", "after.parquet", template="body")

    [query] = re.findall(r"(?s)```sql\n(.*?)```", (ROOT / "CHANGELOG.md").read_text("utf-8"))
    duckdb.connect().execute(query)
    assert set((tmp_path / "_redirects").read_text().splitlines()) == {
        f"/articles/{old['moves']}/ /articles/{new['moves']}/ 301",
        f"/articles/{old['copy']}/ /articles/{new['stays']}/ 301",
    }
