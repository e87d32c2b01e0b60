"""Which files the page lists, and their data for its script."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from article_md.model.errors import REMEDIES
from article_md.views.page.entries import Entries
from article_md.views.page.figures import MEASURES, Figures

ROWS = 5_000
# However many files fail, there is room for this many doubtful ones, and for others.
_LEAST_DOUBTFUL, _LEAST_OTHERS = 1_500, 300
_EXAMPLES = 2
_TEXT_COLUMNS = ["input_path", "title", "original_url", "error_message", "output_path"]
_MAX_TEXT, _TIGHT_TEXT = 400, 60
_COLUMNS = (
    *("path", "title", "url", "cause", "site", "extractor", "archive", "status", "kind", "codes"),
    *("missing", "is_now", "outcome", "change", "since", "recency"),
    *("output", "first_seen", "took", "failed"),
)

Row = dict[str, Any]


def listed_rows(entries: Entries, figures: Figures, scope: str) -> list[Row]:
    """The rows that matter most come first. `scope` is the view that the page opens in."""
    in_view = "is_now" if scope == "now" else "outcome IS NOT NULL"

    def newest(condition: str, limit: int, first: str = "false") -> list[int]:
        rows = entries.query(f"""
            SELECT rowid FROM entries WHERE {condition}
            ORDER BY {in_view} DESC, ({first}) IS TRUE DESC, recency DESC, change, line, key
            LIMIT {limit}""")
        return [row["rowid"] for row in rows]

    ids = newest("kind = 'failing'", ROWS)
    ids += newest("kind = 'doubtful'", max(ROWS - len(ids), _LEAST_DOUBTFUL))
    once_failed = "change = 'fixed' OR key IN (SELECT key FROM in_trend WHERE failed > 0)"
    others = newest("kind IN ('sound', 'other')", max(ROWS - len(ids), _LEAST_OTHERS), once_failed)
    ids = list(dict.fromkeys([*ids, *_examples(entries, figures), *others]))
    places = pa.table({"id": pa.array(ids, pa.int64()), "place": pa.arange(0, len(ids))})
    entries.database.register("places", places)
    entries.database.execute("""
        CREATE TABLE listed AS
        SELECT entries.*, place, coalesce(took, 0) AS took, coalesce(failed, 0) AS failed
        FROM entries JOIN places ON entries.rowid = id LEFT JOIN in_trend USING (key)""")
    return _with_text(entries)


def _examples(entries: Entries, figures: Figures) -> list[int]:
    """A few rows for each count on the page, so that none leads to an empty list."""
    newest = f"arg_max(rowid, recency, {_EXAMPLES})"
    of_measures = ", ".join(f"{newest} FILTER ({measure.condition})" for measure in MEASURES)
    rows = entries.query(
        f"""
        SELECT {newest} AS ids FROM entries GROUP BY outcome, change, is_now, kind
        UNION ALL SELECT {newest} FROM entries WHERE is_now GROUP BY missing
        UNION ALL SELECT arg_max(id, recency, {_EXAMPLES}) FROM (
            SELECT id, recency, is_now, in_run, unnest(split(codes, ' ')) AS code FROM (
                SELECT codes, is_now, outcome IS NOT NULL AS in_run, max(recency) AS recency,
                       unnest({newest}) AS id FROM entries GROUP BY codes, is_now, in_run)
        ) GROUP BY code, is_now, in_run
        UNION ALL SELECT list_concat({newest}, {of_measures}) FROM entries
            WHERE is_now GROUP BY extractor
        UNION ALL SELECT list_concat({newest}, {of_measures}) FROM entries
            WHERE is_now AND site IN (SELECT unnest($sites::VARCHAR[])) GROUP BY site""",
        sites=[site["name"] for site in figures.sites],
    )
    return [id for row in rows for id in row["ids"]]


def _with_text(entries: Entries) -> list[Row]:
    listed = entries.query("FROM listed")
    of_now = {row["position"]: row for row in listed if row["is_now"]}
    of_run = {row["line"]: row for row in listed if not row["is_now"]}
    rows = list(_joined(of_now, entries.catalog_parts(_TEXT_COLUMNS), "position"))
    if of_run:
        parts = entries.history.rows(entries.run, columns=["manifest_line", *_TEXT_COLUMNS])
        rows += _joined(of_run, parts, "manifest_line")
    ranks = {recency: n for n, recency in enumerate(sorted({row["recency"] for row in rows}))}
    for row in rows:
        row["cause"] = (row["cause"] or "").removesuffix(REMEDIES.get(row["codes"], "")).strip()
        row["recency"] = ranks[row["recency"]]  # the script's numbers have only 53 bits
        row |= _with_text_cut(row, _MAX_TEXT)
    return sorted(rows, key=lambda row: row["place"])


def _joined(rows: dict[int, Row], parts: Iterable[pa.Table], column: str) -> Iterator[Row]:
    """The rows, each with the text of the stored row that has its number in `column`."""
    wanted = pa.array(rows, pa.int64())
    for part in parts:
        for stored in part.filter(pc.is_in(part[column], wanted)).to_pylist():
            row = rows[stored[column]]
            yield row | {
                "path": stored["input_path"],
                "title": stored["title"],
                "url": stored["original_url"],
                "cause": stored["error_message"],
                "output": stored["output_path"] if row["kind"] == "doubtful" else None,
            }


def _with_text_cut(row: Row, length: int) -> Row:
    """The input's path is never cut. The address and the document's path are whole or absent."""
    url, output = (row[n] if len(row[n] or "") <= length else None for n in ("url", "output"))
    return row | {
        "title": cut(row["title"], length),
        "cause": cut(row["cause"], length),
        "url": url,
        "output": output,
    }


def cut(text: str | None, length: int = _MAX_TEXT) -> str:
    text = text or ""
    return text if len(text) <= length else f"{text[: length - 1]}…"


def packed(rows: list[Row], facts: dict[str, Any], room: int) -> str:
    """The script's data in `room` bytes, safe inside a script element.

    It is JSON if that fits. Else it is gzipped, then its text is cut, and last it loses rows.
    """
    text = _as_json(rows, facts).replace("<", "\\u003c")
    if len(text.encode()) <= room:
        return text
    text = _gzipped(text)
    if len(text) > room:
        rows = [_with_text_cut(row, _TIGHT_TEXT) for row in rows]
        text = _gzipped(_as_json(rows, facts))
    while len(text) > room and rows:
        rows = rows[: int(len(rows) * 0.95 * room / len(text))]
        text = _gzipped(_as_json(rows, facts))
    return text


def _as_json(rows: list[Row], facts: dict[str, Any]) -> str:
    columns = {name: [row[name] for row in rows] for name in _COLUMNS}
    return json.dumps(facts | {"columns": columns}, ensure_ascii=False, separators=(",", ":"))


def _gzipped(text: str) -> str:
    return b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()
