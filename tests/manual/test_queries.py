"""The manual's queries, run as printed, and its tables, held to the code."""

import re
from datetime import date, timedelta

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from article_md.model.errors import REMEDIES
from support.articles import ROOT, article, prose, save
from support.cli import run_here

REPORTS = (ROOT / "docs/reports.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^#+ ([^\n]*)\n(.*?)(?=^#|\Z)", REPORTS, re.DOTALL | re.MULTILINE))
SQL = {
    heading: found[1]
    for heading, text in SECTIONS.items()
    if (found := re.search(r"```sql\n(.*?)```", text, re.DOTALL))
}
VIEWS = SQL.pop("Queries")
DELETED = "What was deleted, and why"
CHANGED = "Outputs that changed, and why"
CORRECTED = "Corrected or retitled this week"
IN = "/srv/news/articles"
TWINS = [f"{IN}/faro-copia.json", f"{IN}/faro.json"]


def day(number):
    return date(2026, 9, number)


# For each query: how many rows it gives on the kept report, and rows that are among them.
EXPECTED = {
    "Success rate by day, extractor and host": (
        46,
        [(day(1), "newspaper4k", "meseta.example", 1, 0.0), (day(10), None, None, 2, 0.0)],
    ),
    "Rising error codes": (2, [("input_not_found", 1, 0), ("invalid_json", 2, 1)]),
    "What still fails, and since when": (
        3,
        [
            (f"{IN}/orquesta.json", "empty_body", day(1)),
            (f"{IN}/cortado.json", "invalid_json", day(9)),
            (f"{IN}/perdido.json", "input_not_found", day(10)),
        ],
    ),
    "Rejections that another extractor could rescue": (
        1,
        [(f"{IN}/orquesta.json", "newspaper4k", ["readability"])],
    ),
    "Missing fields": (8, [("authors", 3), ("publish_date", 1)]),
    "Suspiciously short bodies": (1, [(f"{IN}/ponte.json", 13, ["newspaper4k"])]),
    CHANGED: (1, [("/srv/news/markdown/ponte.md", day(2), "input")]),
    "Duplicate URLs and bodies": (2, [("body_sha256", TWINS), ("original_url", TWINS)]),
    "Articles per site, language and publication day": (
        11,
        [("La Voz de la Costa", "es", date(2026, 4, 18), 2)],
    ),
    "Runs that never finished": (
        1,
        [("20260910T090000.470348Z-d0aead", day(10), "/srv/news/next.txt")],
    ),
}


@pytest.fixture
def query(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda heading: duckdb.connect().execute(VIEWS).execute(SQL[heading]).fetchall()


@pytest.fixture
def kept(kept):
    """Imported by a run that has no entries, and so adds none to the answers."""
    (kept.parent / "in").mkdir()
    assert run_here(kept.parent, "--output-dir", "other").returncode == 0
    return kept


@pytest.mark.parametrize("gained_a_column", [False, True])
def test_each_query_gives_the_right_answer(kept, query, gained_a_column):
    for part in kept.glob("*/run_date=2026-09-10/*") if gained_a_column else ():
        table = pq.ParquetFile(part).read()
        pq.write_table(table.append_column("newer", pa.repeat(1, len(table))), part)
    assert SQL.keys() == {*EXPECTED, DELETED, CORRECTED}
    for heading, (count, among) in EXPECTED.items():
        rows = query(heading)
        assert (len(rows), [row for row in among if row not in rows]) == (count, []), heading


def test_queries_about_now_follow_a_move_and_a_takedown(query, tmp_path):
    for name in ("kept", "taken-down"):
        save(tmp_path / f"in/{name}.json", article())
    for name in ("broken", "vanishing"):
        (tmp_path / f"in/{name}.json").write_text("{")
    run_here(tmp_path)
    moved = (tmp_path / "in").rename(tmp_path / "moved")
    run_here(tmp_path, manifest="moved")
    (moved / "taken-down.json").unlink()
    (moved / "vanishing.json").unlink()
    run_here(tmp_path, "--prune", "--max-prune-rate", 1, manifest="moved")

    [failing] = query("What still fails, and since when")
    assert failing[:2] == (str(moved / "broken.json"), "invalid_json")
    assert [row[-1] for row in query("Articles per site, language and publication day")] == [1]
    assert query(DELETED) == [(str(tmp_path / "markdown/taken-down.md"), "input_gone", None)]


def test_history_is_in_the_order_of_the_runs_whatever_the_clock_said(query, tmp_path):
    for text in ("Primeira", "Segunda"):
        save(tmp_path / "in/a.json", article(f"<p>{text}</p>"))
        run_here(tmp_path)
    run_here(tmp_path, "--front-matter")
    first = min(tmp_path.glob("reports/runs/*/*.parquet")).stem
    for part in tmp_path.glob(f"reports/*/*/{first}*"):
        table = pq.ParquetFile(part).read()
        pq.write_table(table.set_column(0, "run_id", [["29990101T000000Z"]]), part)
    assert [row[-1] for row in query(CHANGED)] == ["input", "options"]


@pytest.mark.parametrize(
    ("column", "cause"), [("converter_version", "converter"), ("options", "options")]
)
def test_a_changed_output_is_traced_to_its_cause(kept, query, column, cause):
    [part] = kept.glob("files/run_date=2026-09-10/*")
    table = pq.ParquetFile(part).read()
    row = next(row for row in table.to_pylist() if row["status"] == "converted")
    row |= {"run_id": "20260910T235959", "output_sha256": "other", column: "other"}
    pq.write_table(pa.Table.from_pylist([row], table.schema), part.with_name("later.parquet"))
    assert query(CHANGED)[-1] == (row["output_path"], day(10), cause)


@pytest.mark.parametrize("flags", [(), ("--newest-per-url",)], ids=["same name", "newest per url"])
def test_the_weeks_corrections_are_found_and_nothing_else(query, tmp_path, flags):
    def crawl(story, number, title="Antes", words=200, ending="", name=None):
        data = article(f"<p>{prose(story, words)} {ending}</p>", title=title)
        data |= {"crawled_url": f"https://diario.example/{story}", "crawled_at": str(day(number))}
        save(tmp_path / f"in/{name or story}{number if flags else ''}.json", data)

    def night(*more):
        done = run_here(tmp_path, "--max-failure-rate", 1, *flags, *more)
        assert done.returncode == 0, done.stderr

    for story in ("corrected", "retitled", "twice", "identical", "paywalled", "old", "late"):
        crawl(story, 2)
    night()
    crawl("old", 3, ending="Corrigido.")
    night()
    [part] = tmp_path.glob("reports/versions/*.parquet")
    table = pq.read_table(part)
    earlier = pc.subtract(table["kept_at"], timedelta(days=8))
    column = table.schema.get_field_index("kept_at")
    pq.write_table(table.set_column(column, "kept_at", earlier), part)
    assert query(CORRECTED) == []

    crawl("corrected", 11, ending="Corrigido.")
    crawl("retitled", 11, title="Depois")
    crawl("twice", 11, title="Depois")
    crawl("identical", 11)
    crawl("paywalled", 11, words=40)
    crawl("old", 11, ending="Corrigido.")
    crawl("late", 1, ending="Rascunho.", name="arrived-late")
    night()
    crawl("twice", 12, title="Depois", ending="Corrigido.")
    night()

    kept = pq.read_table(tmp_path / "reports/versions")["original_url"].to_pylist()
    assert {"https://diario.example/paywalled", "https://diario.example/old"} <= set(kept)
    assert query(CORRECTED) == [
        ("https://diario.example/corrected", "Antes", "Antes", False, True),
        ("https://diario.example/retitled", "Antes", "Depois", True, False),
        ("https://diario.example/twice", "Antes", "Depois", True, True),
    ]
    (rules := tmp_path / "rules.toml").write_text('["diario.example"]\ndrop = ["Assine"]')
    night("--site-rules", rules)
    assert [row[-1] for row in query(CORRECTED)] == [True, None, None]


def test_every_error_code_is_explained():
    codes = (ROOT / "docs/codes.md").read_text("utf-8").partition("## Error codes")[2]
    assert set(re.findall(r"`(\w+)`", codes.partition("\n## ")[0])) >= REMEDIES.keys()
