"""Comparing the crawls of each article, for `--newest-per-url`."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.entry import IS_LIVE
from article_md.archive.newest import contest
from article_md.archive.protection import body_in, state_of
from article_md.archive.rows import Row, from_storable
from article_md.archive.schema import rows_of
from article_md.archive.signature import signature_of

SHARED_ADDRESS = "shared_address"

_LIVENESS = ["output_sha256", "withdrawn"]
_COMPARED = [
    *("input_name", "input_path", "output_path", "article_id", "title", "warnings", "word_count"),
    *("text_signature", "crawled_at", "modified_at", "output_fingerprint"),
    *("first_seen_at", "first_seen_sequence", "first_seen_line"),
]
_ROWS_AT_ONCE = 5_000


class Crawls(NamedTuple):
    """By input name: the path of the crawl that it loses to, and any change in `shared_address`."""

    winners: dict[str, str]
    shares_address: dict[str, bool]


def compare_crawls(catalog: Catalog, dry_run: bool) -> Crawls:
    ids = catalog.where(IS_LIVE, ["article_id"], _LIVENESS)["article_id"].drop_null().value_counts()
    repeated = ids.field("values").filter(pc.greater(ids.field("counts"), 1))
    del ids
    is_contested = IS_LIVE & pc.field("article_id").isin(repeated)
    _sign_older_documents(catalog, is_contested)
    winners, sharing = dict[str, str](), set[str]()
    contested = catalog.where(is_contested, _COMPARED, _LIVENESS).sort_by("article_id")
    for _, crawls in groupby(_on_disk(contested, dry_run), itemgetter("article_id")):
        found = contest(crawls)
        winners |= {loser["input_name"]: best["input_path"] for loser, best in found.losers}
        if len(found.winners) > 1:
            sharing.update(winner["input_name"] for winner in found.winners)
    before = _named_as_sharing(catalog)
    return Crawls(winners, {name: name in sharing for name in sharing ^ before})


def _on_disk(contested: pa.Table, dry_run: bool) -> Iterator[Row]:
    """No document gives way to one that is missing or empty. A dry run has written none."""
    for start in range(0, len(contested), _ROWS_AT_ONCE):
        crawls = rows_of(contested.slice(start, _ROWS_AT_ONCE))
        found = storage.fingerprints([from_storable(crawl["output_path"]) for crawl in crawls])
        for crawl, fingerprint in zip(crawls, found, strict=True):
            if dry_run or _has_text(crawl, fingerprint):
                yield crawl


def _has_text(crawl: Row, fingerprint: int) -> bool:
    """Only a file that has changed since the catalog saw it is read."""
    if fingerprint == storage.ABSENT:
        return False
    if fingerprint == crawl["output_fingerprint"] != storage.UNKNOWN:
        return True
    address = from_storable(crawl["output_path"])
    try:
        return state_of(storage.at(address).read(address), None) != "absent"
    except OSError:
        return False


def _sign_older_documents(catalog: Catalog, is_contested: pc.Expression) -> None:
    """Those that were made without the flag are read, once."""
    is_unsigned = is_contested & pc.field("text_signature").is_null()
    names = catalog.where(is_unsigned, ["input_name"], [*_LIVENESS, "article_id", "text_signature"])
    for entries in catalog.each(names["input_name"]):
        for entry in entries:
            address = from_storable(entry["output_path"])
            with suppress(OSError):  # with no signature, it is another text, and stays
                content = storage.at(address).read(address)
                is_ours = state_of(content, entry["output_sha256"]) == "ours"
                body = body_in(
                    content, entry["body_start"] if is_ours else None, entry["body_bytes"]
                )
                catalog.put([entry | {"text_signature": signature_of(body)}])


def _named_as_sharing(catalog: Catalog) -> set[str]:
    names = set[str]()
    for entries in catalog.shards(["input_name", "warnings"]):
        is_it = pc.equal(pc.list_flatten(entries["warnings"]), SHARED_ADDRESS)
        rows = pc.list_parent_indices(entries["warnings"]).filter(is_it)
        names.update(entries["input_name"].take(rows).to_pylist())
    return names
