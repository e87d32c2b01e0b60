"""Telling the archive what became of some inputs, whether a worker says so or a pending part."""

from hashlib import sha256
from typing import NamedTuple

from article_md.archive import entry, versions
from article_md.archive.catalog import Catalog
from article_md.archive.protection import digest_of, with_our_line_ends
from article_md.archive.rows import ON_REQUEST, Row, RunRow
from article_md.document.layout import source_in
from article_md.document.reading import read_document_text
from article_md.model.addresses import address_id, host_of
from article_md.model.document import VERSION_LENGTH

_OF_A_DOCUMENT = (
    *("output_name", "output_sha256", "input_name", "input_path"),
    *("article_id", "version", "crawled_at"),
)


class Outcome(NamedTuple):
    """A worker's row, and its input's entry before and after it."""

    row: Row
    before: Row | None
    after: Row


def record(catalog: Catalog, outcomes: list[Outcome], run: RunRow) -> None:
    """Keep what was replaced, remember its digest, and only then change the entries."""
    owners = catalog.entries.get(filter(None, (row.get("previous_owner") for row, *_ in outcomes)))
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
    catalog.apply(catalog.past, past)
    entries = [entry.without_document(owner, run) for owner in owners.values()]
    entries += (after for _, before, after in outcomes if entry.is_news(before, after))
    catalog.apply(catalog.entries, entries)


def keep_versions(catalog: Catalog, rows: list[tuple[Row, Row | None]], run: RunRow) -> None:
    """Keep the documents that workers sent back. Each row comes with its name's last entry."""
    sent = [(row, known) for row, known in rows if "to_keep" in row]
    keys = [document_key(row["output_name"], digest_of(row["to_keep"])) for row, _ in sent]
    earlier = catalog.past.get(keys)
    found = [_version(*pair, earlier.get(key)) for pair, key in zip(sent, keys, strict=True)]
    pairs = zip(found, sent, strict=True)
    if catalog.head.cleared and any(
        v and v["article_id"] != r["article_id"] for v, (r, _) in pairs
    ):
        catalog.head.cleared = []  # another article's document may be one that is taken down
        catalog.commit()
    held = (
        row | row["held_back"] | {"reason": "held_back"} for row, _ in rows if "held_back" in row
    )
    versions.keep(catalog, [*filter(None, found), *held], run)


def past_document(known: Row, reason: str, run: RunRow) -> Row:
    """The row of `past` for an entry's document, which is going."""
    row = {name: known.get(name) for name in _OF_A_DOCUMENT}
    row["key"] = document_key(known["output_name"], known["output_sha256"])
    return row | {"reason": reason, "run_id": run["run_id"], "sequence": run["sequence"]}


def document_key(output_name: str, digest: str) -> str:
    return sha256(f"{digest} {output_name}".encode()).hexdigest()[:20]


def _has_document(known: Row) -> bool:
    return bool(known["output_sha256"])


def _version(row: Row, known: Row | None, earlier: Row | None) -> Row | None:
    """None if the document that takes its place says the same, or if it was deleted on request."""
    content, reason = row["to_keep"], row["keep_reason"]
    digest, place = digest_of(content), {"output_name": row["output_name"]}
    if known and known["output_sha256"] == digest:
        is_same = versions.reads_the_same(known, row) and known["article_id"] == row["article_id"]
        return None if is_same else versions.version_from(known, content, reason)
    if earlier and (earlier["version"] == row["version"] or earlier["reason"] in ON_REQUEST):
        return None
    # An edit, a restored document or an unknown file, which only its own header describes.
    is_known = bool(known and _has_document(known))
    article = known if known and is_known else row if reason == "taken_over" else {}
    return version_of_file(content, reason, article, earlier) | place


def version_of_file(content: bytes, reason: str, article: Row, earlier: Row | None) -> Row:
    """It is that article's, unless it names another source."""
    text, digest = with_our_line_ends(content).decode(errors="replace"), digest_of(content)
    crawl = {name: article.get(name) for name in (*entry.IDENTITY, "original_url", "input_name")}
    source = source_in(text)
    if source and (own := address_id(source)) not in (crawl["article_id"], crawl["address_id"]):
        crawl |= {"article_id": own, "address_id": own, "original_url": source}
        crawl |= {"host": host_of(source), "canonical_host": None}
    crawl["title"] = read_document_text(text).header.get("title")
    crawl["crawled_at"] = article.get("crawled_at")
    crawl["version"] = digest[:VERSION_LENGTH]
    if earlier and earlier["version"]:
        crawl |= {name: earlier[name] for name in ("article_id", "version", "crawled_at")}
    return versions.version_from(crawl, content, reason)
