"""How what happened to an input changes its row in the catalog.

A change has the catalog's columns. Its status is a report row's, or GONE or DELETED.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.rows import FAILING, RunRow
from article_md.archive.schema import SCHEMAS, columns_of, conformed
from article_md.inputs.naming import input_namer

GONE = "gone"  # the input no longer exists
DELETED = "deleted"  # its document was removed

_SCHEMA = SCHEMAS["catalog"]
_OUTPUT = ("output_path", "output_bytes", "output_sha256", "output_fingerprint")
_OUTCOME = (
    *("run_id", "input_path", "input_root", "status", "stage", "error_code", "error_message"),
    *("input_bytes", "input_sha256", "input_fingerprint", "usable_extractors"),
    *("selected_extractor", "converter_version", "options", "site_rules", "schema_version"),
)
FIRST_SEEN = ("first_seen_at", "first_seen_sequence", "first_seen_line")
# What an export says of a document, besides its body.
METADATA = (
    *("title", "subtitle", "authors", "published_at", "published_date", "original_url", "host"),
    *("site_name", "categories", "tags", "keywords", "language", "top_image", "word_count"),
    "warnings",
)
# A template may leave out the body or some metadata, so the file's digest does not cover them.
_DOCUMENT = ("output_sha256", "body_sha256", *METADATA)
_SAMENESS = ("status", "error_code", "input_sha256", "output_sha256")
_REPEAT = (*_SAMENESS, "input_name", "input_path", "converter_version", "options", "site_rules")


def changes_of(rows: pa.Table, run: RunRow) -> pa.Table:
    """A run's report rows as changes, each dated as if its input were new."""
    rows = rows.filter(
        pc.and_(pc.not_equal(rows["status"], "duplicate"), pc.not_equal(rows["input_path"], ""))
    )
    columns: dict[str, Any] = columns_of(rows)
    if "input_name" not in columns:
        names = map(input_namer(run["input_root"]), rows["input_path"].to_pylist())
        columns["input_name"] = pa.array(names, pa.string())
    columns["status"] = pc.replace_substring(rows["status"], "unchanged", "converted")
    if "warnings" in columns:
        columns["warnings"] = _lasting(rows["warnings"])
    columns["first_seen_line"] = columns.get("manifest_line")
    columns |= {name: run[name] for name in ("run_id", "archive_id", "input_root")}
    times = ("first_seen_at", "changed_at", "document_changed_at", "failing_since")
    columns |= dict.fromkeys(times, run["started_at"])
    columns |= dict.fromkeys(("first_seen_sequence", "document_sequence"), run["sequence"])
    return conformed(columns, _SCHEMA, len(rows))


def _lasting(warnings: pa.ChunkedArray) -> Any:
    """What a write replaced is news of one run, and no part of the document."""
    if not pc.any(pc.starts_with(pc.list_flatten(warnings), "replaced_")).as_py():
        return warnings
    lists = warnings.to_pylist()
    return [[code for code in codes or () if not code.startswith("replaced_")] for codes in lists]


def in_layers(changes: pa.Table) -> Iterator[pa.Table]:
    """The changes in order, in tables that name each input once. Repeats are left out."""
    if pc.count_distinct(changes["input_name"]).as_py() < len(changes):
        order = pc.sort_indices(changes["input_name"])  # it is stable
        keys = changes.select(_REPEAT).take(order)
        is_repeat = same(keys.slice(1), keys.slice(0, len(keys) - 1), _REPEAT)
        kept = pa.concat_arrays([order[:1], order[1:].filter(pc.invert(is_repeat))])
        changes = changes.take(kept.sort())
    while len(changes):
        names = changes["input_name"]
        is_first = pc.equal(pc.index_in(names, names), pa.arange(0, len(changes)))
        yield changes.filter(is_first)
        changes = changes.filter(pc.invert(is_first))


def same(one: pa.Table, other: pa.Table, names: tuple[str, ...]) -> pa.Array:
    """For each row, whether these columns are equal, taking null for empty."""
    result = pa.repeat(True, len(one))
    for name in names:
        result = pc.and_(result, pc.equal(_as_text(one[name]), _as_text(other[name])))
    return result.combine_chunks() if isinstance(result, pa.ChunkedArray) else result


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_list(column.type):
        column = pc.binary_join(column, "\n")
    return column.cast(pa.string()).fill_null("")


def has_same_outcome(known: pa.Table, rows: pa.Table) -> pa.Array:
    return same(known, rows, ("status", "error_code", "input_sha256"))


def without_kept_document(known: pa.Table) -> pa.Table:
    """The rows, but a failing input's has only the address of its last good document."""
    has_kept = pc.and_(_is(known, *FAILING), known["output_sha256"].is_valid())
    if not pc.any(has_kept).as_py():
        return known
    outcome = columns_of(known.select([*_OUTCOME, "original_url", "host"]))
    bare = conformed(outcome | {"warnings": ()}, _SCHEMA, len(known))
    return _either(pa.concat_tables([bare, known]), has_kept)


def new_entries(changes: pa.Table) -> pa.Table:
    """The rows of inputs that the catalog does not know yet."""
    rows = changes.filter(pc.invert(_is(changes, GONE, DELETED)))
    # One that is superseded already was first seen by a run whose rows have been deleted.
    sequence = _null_where(_is(rows, "superseded"), rows["first_seen_sequence"])
    return _settled(_with(rows, {"first_seen_sequence": sequence}), _is(rows, "cancelled"))


def merged(known: pa.Table, changes: pa.Table) -> pa.Table:
    """Rows after their changes. A failure keeps the last good document and its metadata."""
    # A second spelling of an input's path collides with the first, which is none the worse.
    is_alias = pc.and_(
        pc.equal(changes["error_code"].fill_null(""), "output_collision"),
        pc.not_equal(known["input_path"], changes["input_path"]),
    )
    keeps_outcome = pc.or_(_is(changes, "cancelled", "superseded", GONE, DELETED), is_alias)
    keeps_document = pc.and_(_is(changes, *FAILING), known["output_sha256"].is_valid())
    both = pa.concat_tables([known, changes])
    rows = _either(both, pc.or_(keeps_outcome, keeps_document))
    rows = _with(rows, columns_of(_either(both.select(_OUTCOME), keeps_outcome)))

    # An input that is failing or gone stays so when its document gives way to a newer crawl.
    is_superseded = pc.and_not(_is(changes, "superseded"), _is(known, GONE, *FAILING))
    was_known_first = pc.invert(was_seen_before(changes, known))
    updates = columns_of(_either(both.select(FIRST_SEEN), was_known_first))
    updates["status"] = pc.if_else(
        pc.or_(is_superseded, _is(changes, GONE)), changes["status"], rows["status"]
    )
    updates["input_fingerprint"] = pc.if_else(
        pc.and_(is_superseded, changes["input_fingerprint"].is_valid()),
        changes["input_fingerprint"],
        rows["input_fingerprint"],
    )
    updates |= {name: _null_where(_is(changes, DELETED), rows[name]) for name in _OUTPUT}
    rows = _with(rows, updates)

    is_same, is_same_document = same(known, rows, _SAMENESS), same(known, rows, _DOCUMENT)
    was_earlier = pc.less(known["failing_since"], changes["failing_since"]).fill_null(False)
    dates = {
        "failing_since": pc.if_else(was_earlier, known["failing_since"], changes["failing_since"])
    }
    for name in ("changed_at", "run_id"):
        dates[name] = pc.if_else(is_same, known[name], changes[name])
    for name in ("document_changed_at", "document_sequence"):
        dates[name] = pc.if_else(is_same_document, known[name], changes[name])
    return _settled(_with(rows, dates), _is(changes, "cancelled"))


def was_seen_before(one: pa.Table, other: pa.Table) -> pa.ChunkedArray:
    """Runs of format 1 all have the same sequence, so there the clock decides."""
    ours, theirs = one["first_seen_sequence"], other["first_seen_sequence"]
    is_earlier = pc.less(one["first_seen_at"], other["first_seen_at"])
    return pc.if_else(pc.equal(ours, theirs), is_earlier, pc.less(ours, theirs)).fill_null(False)


def without_forgotten(rows: pa.Table) -> pa.Table:
    """An input that is gone is remembered only for as long as its document stays."""
    is_forgotten = pc.and_(_is(rows, GONE), rows["output_sha256"].is_null())
    return rows.filter(pc.invert(is_forgotten)) if pc.any(is_forgotten).as_py() else rows


def _settled(rows: pa.Table, is_unfinished: pa.Array) -> pa.Table:
    since = _null_where(pc.invert(_is(rows, *FAILING)), rows["failing_since"])
    return _with(rows, {"failing_since": since, "unfinished": is_unfinished})


def _is(rows: pa.Table, *statuses: str) -> pa.ChunkedArray:
    return pc.is_in(rows["status"], pa.array(statuses))


def _either(both: pa.Table, from_first: pa.ChunkedArray) -> pa.Table:
    """Of a table's two halves, each row from the first or else from the second."""
    half = len(both) // 2
    return both.take(pc.if_else(from_first, pa.arange(0, half), pa.arange(half, 2 * half)))


def _null_where(condition: pa.ChunkedArray, column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(condition, pa.scalar(None, column.type), column)


def _with(rows: pa.Table, columns: Mapping[str, Any]) -> pa.Table:
    return conformed(columns_of(rows) | dict(columns), _SCHEMA, len(rows))
