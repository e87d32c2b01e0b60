"""Comparing the crawls of each article, for `--newest-per-url`."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.documents import read_document
from article_md.archive.entry import IS_LIVE
from article_md.archive.newest import contest
from article_md.archive.protection import body_in, state_of
from article_md.archive.rows import Row, from_storable
from article_md.archive.schema import has_warning, joined_column, repeated_in, rows_of
from article_md.archive.signature import signature_of

SHARED_ADDRESS = "shared_address"

_COMPARED = [
    *("input_name", "input_path", "output_path", "article_id", "title", "warnings", "word_count"),
    *("text_signature", "crawled_at", "modified_at", "output_fingerprint", "superseded_by"),
    *("first_seen_at", "first_seen_sequence", "first_seen_line"),
]
_ROWS_AT_ONCE, _ARTICLES_AT_ONCE = 5_000, 20_000
_NO_FINGERPRINT = (storage.ABSENT, storage.UNKNOWN)


class Crawls(NamedTuple):
    """By input name: the path of the crawl that it loses to, and any change in `shared_address`."""

    winners: dict[str, str]
    shares_address: dict[str, bool]


def compare_crawls(catalog: Catalog, dry_run: bool) -> Crawls:
    repeated = repeated_in(catalog.entries.where(IS_LIVE, ["article_id"])["article_id"])
    winners, sharing = dict[str, str](), set[str]()
    for start in range(0, len(repeated), _ARTICLES_AT_ONCE):
        is_contested = pc.field("article_id").isin(repeated.slice(start, _ARTICLES_AT_ONCE))
        _sign_older_documents(catalog, is_contested & IS_LIVE)
        takes_part = is_contested & (IS_LIVE | pc.field("superseded_by").is_valid())
        contested = catalog.entries.where(takes_part, _COMPARED).sort_by("article_id")
        for _, crawls in groupby(_on_disk(contested, dry_run), itemgetter("article_id")):
            found = contest(crawls)
            winners |= {loser["input_name"]: best["input_path"] for loser, best in found.losers}
            if len(found.winners) > 1:
                sharing.update(winner["input_name"] for winner in found.winners)
    changes = sorted(sharing ^ _named_as_sharing(catalog))
    return Crawls(winners, {name: name in sharing for name in changes})


def _on_disk(contested: pa.Table, dry_run: bool) -> Iterator[Row]:
    """The crawls, less those whose document is missing or empty. A dry run has written none."""
    for start in range(0, len(contested), _ROWS_AT_ONCE):
        crawls = rows_of(contested.slice(start, _ROWS_AT_ONCE))
        live = [] if dry_run else [crawl for crawl in crawls if not crawl["superseded_by"]]
        found = storage.fingerprints([from_storable(crawl["output_path"]) for crawl in live])
        lacking = {
            c["input_name"] for c, seen in zip(live, found, strict=True) if not _has_text(c, seen)
        }
        yield from (crawl for crawl in crawls if crawl["input_name"] not in lacking)


def _has_text(crawl: Row, fingerprint: int) -> bool:
    """Whether its document has any. It is read only if it has changed since the catalog saw it."""
    if fingerprint == crawl["output_fingerprint"] and fingerprint not in _NO_FINGERPRINT:
        return True
    return state_of(read_document(from_storable(crawl["output_path"])) or b"", None) != "absent"


def _sign_older_documents(catalog: Catalog, is_contested: pc.Expression) -> None:
    """Give a text signature to documents made without the flag. One that has none is unique."""
    is_unsigned = is_contested & pc.field("text_signature").is_null()
    for entries in catalog.entries.each(catalog.entries.keys(is_unsigned)):
        signed = []
        for entry in entries:
            if content := read_document(catalog.address_of(entry["output_name"])):
                is_ours = state_of(content, entry["output_sha256"]) == "current"
                body = body_in(
                    content, entry["body_start"] if is_ours else None, entry["body_bytes"]
                )
                signed.append(entry | {"text_signature": signature_of(body)})
        catalog.apply(catalog.entries, signed)


def _named_as_sharing(catalog: Catalog) -> set[str]:
    parts = catalog.entries.parts(["input_name", "warnings"])
    sharing = (part.filter(has_warning(part, [SHARED_ADDRESS])) for part in parts)
    return set(joined_column(sharing, "input_name").to_pylist())
