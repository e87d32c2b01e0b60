"""Telling the archive what became of some inputs, whether a worker says so or a pending file."""

from hashlib import sha256
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive import input_state, versions
from article_md.archive.catalog import Catalog
from article_md.archive.protection import digest_of, with_our_line_ends
from article_md.archive.rows import DONE, ON_REQUEST, Row, RunRow
from article_md.document.layout import source_in
from article_md.document.reading import read_document_text
from article_md.model.addresses import address_id, host_of
from article_md.model.document import VERSION_LENGTH

_OF_A_DOCUMENT = (
    *("output_name", "output_sha256", "input_name", "input_path"),
    *("article_id", "page_id", "version", "crawled_at", "story_id"),
)


class Outcome(NamedTuple):
    """A worker's row, and its input's row in the catalog before and after it."""

    row: Row
    before: Row | None
    after: Row


class Candidates:
    """Marks the new crawls of pages that already have a document, under --newest-per-url.

    It waits as a candidate for the end of the run, so no feed is sent a crawl that then loses.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._live_pages: list[pa.Array] | None = None

    def mark(self, outcomes: list[Outcome]) -> None:
        newcomers = [
            (before, after)
            for row, before, after in outcomes
            if row["status"] in DONE and after["text_signature"] and not _was_live(before, after)
        ]
        if not newcomers:
            return
        if self._live_pages is None:
            live_rows = self._catalog.inputs.where(input_state.IS_LIVE, ["page_id"])
            self._live_pages = live_rows["page_id"].chunks
        pages = pa.array([after["page_id"] for _, after in newcomers], pa.string())
        live = pa.chunked_array(self._live_pages, pa.string())
        taken = set(live.filter(pc.is_in(live, pages)).to_pylist())
        for before, after in newcomers:
            if after["page_id"] in taken:
                after |= {"withdrawn": True, "is_candidate": True}
                after["added_sequence"] = _added_sequence(before)
            taken.add(after["page_id"])
        self._live_pages.append(pages)


def record(catalog: Catalog, outcomes: list[Outcome], run: RunRow) -> None:
    """Keep what was replaced, remember its digest, and only then change the inputs' rows."""
    owners = catalog.inputs.get(filter(None, (row.get("previous_owner") for row, *_ in outcomes)))
    replaced = [(row, owners.get(row.get("previous_owner", ""), old)) for row, old, _ in outcomes]
    keep_versions(catalog, replaced, run)
    past = [
        past_document(owner, "replaced", run) for owner in filter(_has_document, owners.values())
    ]
    for _, before, after in outcomes:
        if before is None or not _has_document(before):
            continue
        if before["output_name"] != after["output_name"]:
            past.append(past_document(before, "renamed", run) | {"is_pending": True})
        elif before["output_sha256"] != after["output_sha256"]:
            past.append(past_document(before, "replaced", run))
        elif before["article_id"] != after["article_id"]:
            past.append(former_id(before, run))
    remember(catalog, past)
    inputs = [input_state.without_document(owner, run) for owner in owners.values()]
    inputs += (after for _, before, after in outcomes if input_state.is_news(before, after))
    catalog.apply(catalog.inputs, inputs)


def keep_versions(catalog: Catalog, rows: list[tuple[Row, Row | None]], run: RunRow) -> None:
    """Keep the documents that workers sent back. Each comes with the catalog's row for it."""
    sent = [(row, known) for row, known in rows if "to_keep" in row]
    keys = [document_key(row["output_name"], digest_of(row["to_keep"])) for row, _ in sent]
    earlier = catalog.past.get(keys)
    found = [_version(*pair, earlier.get(key)) for pair, key in zip(sent, keys, strict=True)]
    pairs = zip(found, sent, strict=True)
    if catalog.head.cleared and any(v and v["page_id"] != r["page_id"] for v, (r, _) in pairs):
        catalog.head.cleared = []  # another article's document may be one that is taken down
        catalog.commit()
    held = (_held_back(row, known) for row, known in rows if "held_back" in row)
    versions.keep(catalog, [*filter(None, found), *held], run)


def past_document(known: Row, reason: str, run: RunRow) -> Row:
    """The row of `past` for an input's document, which is going."""
    row = {name: known.get(name) for name in _OF_A_DOCUMENT}
    row["key"] = document_key(known["output_name"], known["output_sha256"])
    row["was_candidate"] = input_state.was_never_live(known) or None
    return row | {"reason": reason, "run_id": run["run_id"], "sequence": run["sequence"]}


def remember(catalog: Catalog, past: list[Row]) -> list[Row]:
    """Add rows to `past`. A candidate's row never replaces one that a feed may still need."""
    standing = catalog.past.get(row["key"] for row in past if row["was_candidate"])
    sent = {key for key, row in standing.items() if not row["was_candidate"]}
    past = [
        row | {"key": document_key("candidate", row["key"])} if row["key"] in sent else row
        for row in past
    ]
    catalog.apply(catalog.past, past)
    return past


def former_id(known: Row, run: RunRow) -> Row:
    """The row of `past` that tells `export --by-article` that a document has lost this id."""
    row = past_document(known, "replaced", run) | dict.fromkeys(("output_name", "output_sha256"))
    return row | {"key": document_key(known["output_name"], known["article_id"] or "")}


def document_key(output_name: str, digest: str) -> str:
    return sha256(f"{digest} {output_name}".encode()).hexdigest()[:20]


def _was_live(before: Row | None, after: Row) -> bool:
    if before is None or not input_state.is_live(before):
        return False
    return bool(before["page_id"] == after["page_id"])


def _added_sequence(before: Row | None) -> int | None:
    """The run that added a candidate. None if it has never been live, at any page."""
    if before is None or not _has_document(before) or input_state.was_never_live(before):
        return None
    return before["added_sequence"] or 0


def _has_document(known: Row) -> bool:
    return bool(known["output_sha256"])


def _held_back(row: Row, known: Row | None) -> Row:
    crawl: Row = (
        row | row["held_back"] | {"source_sha256": row["input_sha256"], "reason": "held_back"}
    )
    seen = {name: known and known[name] for name in ("first_seen_sequence", "first_seen_line")}
    return (
        crawl
        | seen
        | {"last_crawled_at": row["crawled_at"], "last_modified_at": row["modified_at"]}
    )


def _version(row: Row, known: Row | None, earlier: Row | None) -> Row | None:
    """The replaced document as a version.

    None if its successor says the same, or if it was deleted on request.
    """
    content, reason = row["to_keep"], row["keep_reason"]
    digest, place = digest_of(content), {"output_name": row["output_name"]}
    if known and known["output_sha256"] == digest:
        is_same = versions.reads_the_same(known, row) and known["article_id"] == row["article_id"]
        return None if is_same else versions.version_from(known, content, reason)
    if earlier and (earlier["version"] == row["version"] or earlier["reason"] in ON_REQUEST):
        return None
    # An edit, a restored document or an unknown file, which only its own header describes.
    article = row if reason == "taken_over" else {}
    if known and _has_document(known):
        article = known
    return version_of_file(content, reason, article, earlier) | place


def version_of_file(content: bytes, reason: str, article: Row, earlier: Row | None) -> Row:
    """A row of `versions` for a file, filed under an article unless it names another source."""
    text, digest = with_our_line_ends(content).decode(errors="replace"), digest_of(content)
    crawl = {
        name: article.get(name) for name in (*input_state.IDENTITY, "original_url", "input_name")
    }
    source = source_in(text)
    if source and (own := address_id(source)) not in (crawl["page_id"], crawl["address_id"]):
        crawl |= {"article_id": own, "page_id": own, "address_id": own, "original_url": source}
        crawl |= {"host": host_of(source), "canonical_host": None}
    crawl["title"] = read_document_text(text).header.get("title")
    crawl["crawled_at"] = article.get("crawled_at")
    crawl["version"] = digest[:VERSION_LENGTH]
    if earlier and earlier["version"]:
        crawl |= {
            name: earlier[name] for name in ("article_id", "page_id", "version", "crawled_at")
        }
    return versions.version_from(crawl, content, reason)
