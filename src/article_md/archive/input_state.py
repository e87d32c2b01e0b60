"""An input's row in the catalog, and how each event changes it.

The row has the input's last outcome, and its document. A failure changes only the outcome, so
the last good document and its metadata stay. Applying a change twice does no harm.
"""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.rows import (
    DONE,
    FAILING,
    GONE,
    OF_A_FILE,
    OF_A_HISTORY,
    OF_AN_INPUT,
    Row,
    RunRow,
    storable,
)
from article_md.archive.schema import OF_A_DOCUMENT, SCHEMAS, columns_of
from article_md.model.errors import ArticleError

# What an export says of a document, besides its body.
METADATA = (
    *("title", "subtitle", "authors", "published_at", "published_date", "original_url", "host"),
    *("site_name", "categories", "tags", "keywords", "language", "top_image", "word_count"),
    *("warnings", "article_id", "crawled_at", "fields", "confidence", "verdict", "version"),
)
IDENTITY = ["host", "canonical_host", "article_id", "page_id", "address_id"]
HAS_DOCUMENT = pc.field("output_sha256").is_valid()
IS_LIVE = HAS_DOCUMENT & ~pc.coalesce(pc.field("withdrawn"), False)
WAS_NEVER_LIVE = pc.coalesce(pc.field("is_candidate"), False) & pc.field("added_sequence").is_null()
# A dismissed input is "superseded" too, but its row may describe an earlier document.
IS_SUPERSEDED = (pc.field("status") == "superseded") & pc.field("error_code").is_null()
IS_FAILING = pc.field("status").isin(FAILING)
# A gone input is remembered while its document stays, or so that it stays superseded.
IS_FORGOTTEN = (pc.field("status") == GONE) & ~HAS_DOCUMENT & pc.field("superseded_by").is_null()
# What tells of an article's content, in any table.
CONTENT = (
    *("title", "subtitle", "authors", "original_url", "site_name", "categories", "tags"),
    *("keywords", "top_image", "published_at", "published_date", "fields", "doubts"),
    *("publish_date", "text_signature", "clause_sample", "error_message"),
)
# Two rows that agree in these have the same outcome.
SAME_OUTCOME = ("status", "error_code", "input_sha256", "output_sha256", "edited_sha256")

# A template may leave out the body or some metadata, so the file's digest does not cover them.
_EXPORTED = ("output_sha256", "edited_sha256", "withdrawn", "body_sha256", *METADATA)
_WITHDRAWN = {"withdrawn": True, "is_candidate": None}
_BLANK: Row = dict.fromkeys(SCHEMAS["catalog"].names)


def is_live(known: Row) -> bool:
    """`IS_LIVE`, for one row."""
    return bool(known["output_sha256"]) and not known["withdrawn"]


def after_row(known: Row | None, row: Row, run: RunRow) -> Row:
    """The input's row after a row of the report."""
    if known is None:
        after = _BLANK | row | _first_seen(row, run)
    elif row["status"] in DONE or not known["output_sha256"]:
        after = _BLANK | row | _only(known, OF_A_HISTORY)
    else:
        after = known | {name: row.get(name) for name in OF_AN_INPUT}
        if row["status"] == "excluded" and row["article_id"] == known["article_id"]:
            after["canonical_host"] = row.get("canonical_host")  # an imported row lacks it
    after["input_root"] = run["input_root"]
    after["modified_at"] = row.get("modified_at") or (known and known["modified_at"])
    if row["status"] in DONE:
        after |= {"status": "converted", "withdrawn": None, "superseded_by": None}
        after |= {"is_candidate": None} | _of_last_crawl(known, after)
        after |= {"source_root": run["input_root"], "source_sha256": after["input_sha256"]}
        after["source_rules"] = after["site_rules"]
        if not (known and known["output_sha256"]):
            after["added_sequence"] = run["sequence"]
    elif known:
        after["superseded_by"] = known["superseded_by"] if row["status"] == "superseded" else None
    if known and not after["crawled_at"] and row["status"] != "excluded":
        after["crawled_at"] = known["crawled_at"]
    return _dated(known, after, run, is_restored=row.get("change") == "restored")


def _of_last_crawl(known: Row | None, after: Row) -> Row:
    """The columns that carry over from earlier crawls under the same file name."""
    last = after["crawled_at"], after["modified_at"]
    columns: Row = {}
    if known and known["page_id"] == after["page_id"]:
        is_same = known["version"] == after["version"]
        if (is_same or after["is_chosen"]) and None not in (*last, known["last_crawled_at"]):
            last = max(last, (known["last_crawled_at"], known["last_modified_at"] or last[1]))
        if is_same:
            columns["is_chosen"] = after["is_chosen"] or known["is_chosen"]
        if is_same and known["output_sha256"] == after["output_sha256"]:  # no news for a feed
            columns["crawled_at"] = known["crawled_at"] or after["crawled_at"]
        if known["basis"] == after["basis"] and (is_same or not after["is_chosen"]):
            columns["fullest_words"] = known["fullest_words"]
    return columns | {"last_crawled_at": last[0], "last_modified_at": last[1]}


def with_version(known: Row, version: Row, output_path: str) -> Row:
    """The row with a kept version as its document. The next run looks at the input again."""
    after = known | _only(version, OF_A_DOCUMENT) | {"output_path": storable(output_path)}
    after |= {"source_root": known["input_root"], "source_sha256": version["source_sha256"]}
    after |= dict.fromkeys(("converter_version", "output_bytes", "edited_sha256", "superseded_by"))
    if not known["output_sha256"]:
        after |= {
            "withdrawn": True,
            "is_candidate": True,
            "error_code": None,
            "error_message": None,
        }
        return after if known["status"] == GONE else after | {"status": "converted"}
    if known["status"] == "converted":
        error = ArticleError("shrunk_recrawl", "A fuller version has taken its place")
        after |= {"status": "rejected", "error_code": error.code, "error_message": str(error)}
    return after


def after_deletion(known: Row, reason: str, winner: str | None, run: RunRow) -> Row:
    """The row without its document. `winner` is the input that supersedes it, if any."""
    after = (
        known
        | dict.fromkeys((*OF_A_FILE, "added_sequence"))
        | _outcome_of_removal(known, reason, winner)
    )
    return changed(known, taken_down(after) if reason == "excluded" else after, run)


def after_withdrawal(known: Row, reason: str, winner: str | None, run: RunRow) -> Row:
    """The row of a document that leaves the export, but stays on disk because it was edited."""
    return changed(known, _outcome_of_removal(known, reason, winner) | _WITHDRAWN, run)


def changed(known: Row, columns: Row, run: RunRow) -> Row:
    return _dated(known, known | columns, run)


def to_export_again(known: Row, run: RunRow) -> Row:
    return _dated(known, dict(known), run, is_restored=True)


def without_document(known: Row, run: RunRow) -> Row:
    return changed(known, dict.fromkeys(OF_A_FILE), run)


def taken_down(known: Row) -> Row:
    """The input's row with nothing that tells of its article's content."""
    kept: Row = (
        _BLANK
        | _only(known, (*OF_AN_INPUT, *IDENTITY, *OF_A_FILE, *OF_A_HISTORY))
        | {"warnings": []}
    )
    if known["status"] in (*FAILING, GONE):
        return kept
    return kept | {"status": "excluded"}


def was_never_live(known: Row) -> bool:
    """Whether it is a candidate whose document no feed has been sent."""
    return bool(known.get("is_candidate")) and known["added_sequence"] is None


def is_news(known: Row | None, after: Row) -> bool:
    """Whether the catalog must be told of the new row."""
    return known is None or _differs(known, after, tuple(_BLANK))


def change_between(known: Row | None, after: Row) -> str:
    if known is None:
        return "new"
    compared = (*SAME_OUTCOME, "verdict", "body_sha256", "title")
    return "same" if all(known[name] == after[name] for name in compared) else "changed"


def as_repeated(inputs: pa.Table) -> dict[str, pa.ChunkedArray]:
    """The columns that inputs give to the report's rows, in a run that did not open them."""
    is_done = pc.equal(inputs["status"], "converted")
    has_own_metadata = pc.or_(is_done, inputs["output_sha256"].is_null())
    has_own_metadata = pc.or_(has_own_metadata, pc.equal(inputs["status"], "superseded"))
    columns = columns_of(inputs)
    if not pc.all(is_done).as_py():
        # The others would show the last good document as if it were this outcome's.
        positions = pa.arange(0, len(inputs))
        own, files = (pc.if_else(has, positions, None) for has in (has_own_metadata, is_done))
        for name in columns.keys() - {*OF_AN_INPUT, *IDENTITY, "original_url", "crawled_at"}:
            columns[name] = columns[name].take(files if name in OF_A_FILE else own)
        columns["warnings"] = pc.fill_null(columns["warnings"], [])
    columns["status"] = pc.if_else(is_done, "unchanged", inputs["status"])
    columns["previous_status"] = inputs["status"]
    return columns


def _outcome_of_removal(known: Row, reason: str, winner: str | None) -> Row:
    # One that the manifest still lists goes on failing.
    if reason == "input_gone" and known["error_code"] != "input_not_found":
        return {"status": GONE}
    # An input that has changed since it gave the document is not the crawl that lost.
    is_source = known["source_sha256"] in (None, known["input_sha256"])
    if reason != "superseded" or not (is_source or winner == known["input_path"]):
        return {}
    # An input that is failing or gone stays so when its document gives way to a newer crawl.
    status = "superseded" if known["status"] == "converted" else known["status"]
    return {"status": status, "superseded_by": winner or known["superseded_by"]}


def _first_seen(row: Row, run: RunRow) -> Row:
    return {
        "archive_id": run["archive_id"],
        "first_seen_at": run["started_at"],
        "first_seen_sequence": run["sequence"],
        "first_seen_line": row.get("manifest_line"),
    }


def _dated(known: Row | None, after: Row, run: RunRow, is_restored: bool = False) -> Row:
    if known is None or _differs(known, after, SAME_OUTCOME):
        after["run_id"], after["changed_at"] = run["run_id"], run["started_at"]
        after["changed_sequence"] = run["sequence"]
    if known is None or is_restored or _differs(known, after, _EXPORTED):
        after["document_changed_at"] = run["started_at"]
        after["document_sequence"] = after["changed_sequence"] = run["sequence"]
    if after["status"] not in FAILING:
        after["failing_since"] = None
    elif not after["failing_since"]:
        after["failing_since"] = run["started_at"]
    return after


def _differs(one: Row, other: Row, names: tuple[str, ...]) -> bool:
    return any(_comparable(one[name]) != _comparable(other[name]) for name in names)


def _comparable(value: object) -> object:
    """The value in one form: Arrow gives a map back as pairs, and empty stands for null."""
    return (list(value.items()) if isinstance(value, dict) else value) or None


def _only(known: Row, names: Iterable[str]) -> Row:
    return {name: known[name] for name in names}


def with_warning(warnings: list[str] | None, code: str, applies: bool) -> list[str]:
    codes = warnings or []
    if applies:
        return codes if code in codes else [*codes, code]
    return [other for other in codes if other != code]
