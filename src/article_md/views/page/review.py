"""The queue of documents to review, and why each is doubted."""

import json
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.entry import HAS_DOCUMENT
from article_md.archive.rows import Row
from article_md.model.addresses import address_id
from article_md.model.text import printable
from article_md.views.export.documents import Documents
from article_md.views.page.entries import Entries
from article_md.views.page.texts import TEXT_COLUMNS, texts_of
from article_md.views.page.wording import cut, reasons_of

_MAX_DOCUMENTS = 200  # each costs up to three conversions
_COLUMNS = [
    "archive_id",
    "article_id",
    "original_url",
    "site_rules",
    "warnings",
    "doubts",
    *TEXT_COLUMNS,
]


def review_queue(entries: Entries) -> Iterator[Row]:
    """The least confident first, and then the newest. Each is converted when it is asked for."""
    rows = entries.query(f"""
        SELECT position, site, confidence FROM now_rows WHERE verdict = 'review'
        ORDER BY confidence, since DESC, position LIMIT {_MAX_DOCUMENTS}""")
    rows = entries.with_stored("now", rows, _COLUMNS)
    archives = {one.archive_id: Documents(one, entries.history) for one in entries.catalogs}
    crawls = _documents_per_article(entries, rows)
    for place, row in enumerate(rows):
        yield {
            "place": place,
            "position": row["position"],
            "article": row["article_id"] or address_id(row["original_url"]),
            "rules": row["site_rules"],
            "table": _table_heading(row),
            "crawls": crawls[row["article_id"]],
            "url": row["original_url"],
            "path": row["output_path"],
            "site": row["site"],
            "confidence": row["confidence"],
            "reasons": reasons_of(row["warnings"] or [], row["doubts"] or []),
            **texts_of(row, archives[row["archive_id"]]),
        }


def _table_heading(row: Row) -> str:
    """The start of an article's table in the site rules, under its title as a comment."""
    name = json.dumps(row["original_url"], ensure_ascii=False).replace("\x7f", "\\u007f")
    return f"# {printable(cut(row['title'], 96))}\n[{name}]"


def _documents_per_article(entries: Entries, rows: list[Row]) -> Counter[str]:
    """A rule holds for every document of an article, so the reader must know of the others."""
    ids = pa.array({row["article_id"] for row in rows} - {None}, pa.string())
    is_wanted = pc.field("article_id").isin(ids) & HAS_DOCUMENT
    found: Counter[str] = Counter()
    for part in entries.parts("now", ["article_id", "output_sha256"]) if len(ids) else ():
        found.update(part.filter(is_wanted)["article_id"].to_pylist())
    return found
