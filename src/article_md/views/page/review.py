"""The list of documents to review, and why each is doubted."""

from article_md.archive.rows import Row
from article_md.views.page.database import Database
from article_md.views.page.wording import reasons_of

_MAX_DOCUMENTS = 200


def documents_to_review(database: Database) -> list[Row]:
    """The least confident first, and then the newest."""
    rows = database.query(f"""
        SELECT position, site, confidence FROM now_rows WHERE verdict = 'review'
        ORDER BY confidence, since DESC, position LIMIT {_MAX_DOCUMENTS}""")
    return [
        row | {"reasons": reasons_of(row["warnings"] or [], row["doubts"] or [])}
        for row in database.with_stored("now", rows, ["title", "warnings", "doubts"])
    ]
