"""The queue of documents to review, and why each is doubted."""

import json
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.entry import HAS_DOCUMENT
from article_md.archive.rows import Row
from article_md.archive.schema import joined_column
from article_md.model.text import printable
from article_md.views.export.documents import Documents
from article_md.views.page.database import Database
from article_md.views.page.texts import TEXT_COLUMNS, texts_of
from article_md.views.page.wording import cut, reasons_of

_MAX_DOCUMENTS = 200  # each costs up to three conversions
_COLUMNS = ["article_id", "site_rules", "warnings", "doubts"]


def review_queue(database: Database) -> Iterator[Row]:
    """The least confident first, and then the newest. Each is converted when it is asked for."""
    rows = database.query(f"""
        SELECT position, site, confidence FROM now_rows WHERE verdict = 'review'
        ORDER BY confidence, since DESC, position LIMIT {_MAX_DOCUMENTS}""")
    rows = database.with_stored("now", rows, _COLUMNS + TEXT_COLUMNS)
    documents = Documents(database.archive)
    crawls = _documents_per_article(database, rows)
    for place, row in enumerate(rows):
        yield {
            "place": place,
            "position": row["position"],
            "article": row["article_id"],
            "rules": row["site_rules"],
            "table": _table_heading(row),
            "crawls": crawls[row["article_id"]],
            "url": row["original_url"],
            "path": row["output_path"],
            "site": row["site"],
            "confidence": row["confidence"],
            "reasons": reasons_of(row["warnings"] or [], row["doubts"] or []),
            **texts_of(row, documents),
        }


def _table_heading(row: Row) -> str:
    """The start of an article's table in the site rules, under its title as a comment."""
    name = json.dumps(row["original_url"], ensure_ascii=False).replace("\x7f", "\\u007f")
    return f"# {printable(cut(row['title'], 96))}\n[{name}]"


def _documents_per_article(database: Database, rows: list[Row]) -> Counter[str]:
    """How many documents each article has, since a rule will hold for them all."""
    ids = pa.array({row["article_id"] for row in rows} - {None}, pa.string())
    is_wanted = pc.field("article_id").isin(ids) & HAS_DOCUMENT
    found = database.archive.catalog.entries.parts(["article_id"], is_wanted) if len(ids) else ()
    return Counter(joined_column(found, "article_id").to_pylist())
