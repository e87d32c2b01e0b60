"""Which documents give way to a newer crawl of the same address."""

import re
from collections import defaultdict
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog, Row
from article_md.model.tracking import without_tracking

_PARTS = re.compile(r"(?i)https?://(?:www\.)?([^/?#]*)([^?#]*)([^#]*)")
_DOUBTS = {"short_body", "doubtful_body"}
_COLUMNS = [
    *("input_name", "input_path", "output_path", "output_sha256"),
    *("original_url", "status", "warnings"),
    *("first_seen_sequence", "first_seen_at", "first_seen_line"),
]


def page_key(address: str) -> str:
    """An address without its scheme, `www.`, fragment, final slash and tracking parameters."""
    parts = _PARTS.match(without_tracking(address))
    return f"{parts[1].lower()}{parts[2].rstrip('/')}{parts[3].rstrip('?')}" if parts else address


def superseded(catalog: Catalog, leaving: set[str]) -> list[tuple[Row, Row]]:
    """Each input that gives way, with the one that it gives way to.

    The inputs named in `leaving` are gone and keep no document, so they take no part.
    """
    takes_part = pc.field("output_sha256").is_valid() | (pc.field("status") == "superseded")
    seen: set[int] = set()
    repeated: set[int] = set()
    for part in catalog.shards(["original_url", "output_sha256", "status"]):
        for key in _keys(part.filter(takes_part)):
            (repeated if key in seen else seen).add(key)
    crawls: dict[str, list[Row]] = defaultdict(list)
    for part in catalog.shards(_COLUMNS) if repeated else ():
        part = part.filter(takes_part)
        is_repeated = pa.array([key in repeated for key in _keys(part)], pa.bool_())
        for row in part.filter(is_repeated).to_pylist():
            if row["input_name"] not in leaving and row["original_url"]:
                crawls[page_key(row["original_url"])].append(row)
    return [pair for rows in crawls.values() for pair in _losers_among(rows)]


def _losers_among(crawls: list[Row]) -> list[tuple[Row, Row]]:
    """A file that was run under two input roots has two rows, and the earlier dates it."""
    ages: dict[str, tuple[Any, ...]] = {}
    for row in sorted(crawls, key=_age):
        ages.setdefault(row["input_path"], _age(row))
    winner = max(crawls, key=lambda row: (_is_sound(row), ages[row["input_path"]]))
    return [(row, winner) for row in crawls if row["input_path"] != winner["input_path"]]


def _keys(rows: pa.Table) -> list[int]:
    return [hash(page_key(address or "")) for address in rows["original_url"].to_pylist()]


def _is_sound(row: Row) -> bool:
    return _DOUBTS.isdisjoint(row["warnings"] or ())


def _age(row: Row) -> tuple[Any, ...]:
    sequence = row["first_seen_sequence"]
    return -1 if sequence is None else sequence, row["first_seen_at"], row["first_seen_line"] or 0
