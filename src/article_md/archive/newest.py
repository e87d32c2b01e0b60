"""Which documents give way to a newer crawl of the same address."""

import re
from collections import defaultdict
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.tracking import without_tracking

_PARTS = re.compile(r"(?i)https?://(?:www\.)?([^/?#]*)([^?#]*)([^#]*)")
_DOUBTS = {"short_body", "doubtful_body"}
_AGE = ["first_seen_sequence", "first_seen_at", "first_seen_line"]
_COLUMNS = [
    *("input_name", "input_path", "output_path", "output_sha256"),
    *("original_url", "status", "warnings", *_AGE),
]

Row = dict[str, Any]


def page_key(address: str) -> str:
    """An address without its scheme, `www.`, fragment, final slash and tracking parameters."""
    parts = _PARTS.match(without_tracking(address))
    return f"{parts[1].lower()}{parts[2].rstrip('/')}{parts[3].rstrip('?')}" if parts else address


def superseded(catalog: Catalog, leaving: set[str]) -> list[tuple[Row, Row]]:
    """Each input that gives way, with the one that it gives way to.

    The inputs named in `leaving` are about to be pruned, and take no part.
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
        for row in part.filter(
            pa.array([key in repeated for key in _keys(part)], "bool")
        ).to_pylist():
            if row["input_name"] not in leaving and row["original_url"]:
                crawls[page_key(row["original_url"])].append(row)
    ranked = (sorted(rows, key=_rank, reverse=True) for rows in crawls.values())
    return [(loser, winner) for winner, *losers in ranked for loser in losers]


def _keys(rows: pa.Table) -> list[int]:
    return [hash(page_key(address or "")) for address in rows["original_url"].to_pylist()]


def _rank(row: Row) -> tuple[Any, ...]:
    is_sound = _DOUBTS.isdisjoint(row["warnings"] or ())
    return is_sound, *(row[name] or 0 for name in _AGE)
