"""The documents that a page lists: those to review, or any that have some words or an address."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.input_state import IS_LIVE
from article_md.archive.rows import Row
from article_md.archive.schema import has_warning
from article_md.model.addresses import address_id, host_key, web_address
from article_md.model.codes import DOUBTS
from article_md.model.rules import host_keys
from article_md.model.text import title_key
from article_md.review.desk import Reading
from article_md.views.export.documents import BODY_COLUMNS, UnusableError

NEEDS_REVIEW = IS_LIVE & (pc.field("verdict") == "review")
PAGE_SIZE = 50

_ORDER = ["first_seen_sequence", "input_name"]
_NEWEST_FIRST = [("first_seen_sequence", "descending"), ("input_name", "ascending")]
_SEARCHED = ("title", "subtitle", "original_url", "input_name")
_SECONDS_OF_READING = 1.0


class Filter(NamedTuple):
    """Which documents the editor is working through. `all` takes in the ready ones too."""

    site: str = ""
    reason: str = ""
    all: str = ""


class Found(NamedTuple):
    """A page of results: some `names` of the `total`. The next page would start at `rest`."""

    names: list[str]
    total: int
    rest: int | None


class Listing:
    def __init__(self, reading: Reading, chosen: Filter) -> None:
        self._reading, self._chosen = reading, chosen
        wanted = IS_LIVE if chosen.all else NEEDS_REVIEW
        self._rows = reading.catalog.inputs.where(wanted, [*_ORDER, "host", "warnings"])

    def sites(self) -> list[tuple[str, int]]:
        return _counted(self._of_reason(self._rows)["host"])

    def reasons(self) -> list[tuple[str, int]]:
        codes = pc.list_flatten(self._of_site(self._rows)["warnings"])
        return [(code, count) for code, count in _counted(codes) if code in DOUBTS]

    def page(self, start: int) -> Found:
        return _page_of(self._in_order()["input_name"], start)

    def beside(self, known: Row, is_after: bool) -> str | None:
        """The next or the previous document's name, also once this one has left the list."""
        sequence, name = map(pc.field, _ORDER)
        own_sequence, own_name = (known[column] for column in _ORDER)
        is_later = (sequence < own_sequence) | ((sequence == own_sequence) & (name > own_name))
        others = self._in_order().filter(name != own_name)
        found = others.filter(is_later if is_after else ~is_later)["input_name"]
        return found[0 if is_after else -1].as_py() if len(found) else None

    def _in_order(self) -> pa.Table:
        return self._of_site(self._of_reason(self._rows)).sort_by(_NEWEST_FIRST)

    def _of_site(self, rows: pa.Table) -> pa.Table:
        return rows.filter(pc.field("host") == self._chosen.site) if self._chosen.site else rows

    def _of_reason(self, rows: pa.Table) -> pa.Table:
        reason = self._chosen.reason
        return rows.filter(has_warning(rows, [reason])) if reason else rows


def search_headers(reading: Reading, query: str, start: int) -> Found:
    """The documents that are at this address, or have all the words in their header."""
    key = address_id(address) if (address := web_address(query)) else query
    ids = ("article_id", "page_id", "address_id", "version")
    found = [pa.schema([(_ORDER[0], pa.int64()), (_ORDER[1], pa.string())]).empty_table()]
    for shard in reading.catalog.inputs.scan([_ORDER[0], *_SEARCHED, "authors", *ids], IS_LIVE):
        texts = [*shard.select(_SEARCHED).columns, pc.binary_join(shard["authors"], " ")]
        header = pc.binary_join_element_wise(*texts, " ", null_handling="replace")
        fits = pa.repeat(True, len(shard))
        for word in query.split():
            fits = pc.and_(fits, pc.match_substring(header, word, ignore_case=True))
        for column in ids:
            fits = pc.or_kleene(fits, pc.equal(shard[column], key))
        found.append(shard.filter(fits).select(_ORDER))
    return _page_of(pa.concat_tables(found).sort_by(_NEWEST_FIRST)["input_name"], start)


def search_bodies(reading: Reading, query: str, start: int) -> Found:
    """Those with all the words in their body, among as many as can be read in a moment."""
    words, scan = list(filter(None, map(title_key, query.split()))), Scan(reading, IS_LIVE, start)
    names = []
    for known, body in scan if words else ():
        if all(map(title_key(body).__contains__, words)):
            names.append(known["input_name"])
        if len(names) == PAGE_SIZE:
            break
    return Found(names, scan.total, scan.done if words and scan.done < scan.total else None)


class Scan:
    """Catalog rows with their bodies, the newest first, until time is up. `done` counts them."""

    def __init__(self, reading: Reading, condition: pc.Expression, start: int = 0) -> None:
        self._reading = reading
        rows = reading.catalog.inputs.where(condition, _ORDER)
        self._names = rows.sort_by(_NEWEST_FIRST)["input_name"].combine_chunks()
        self.done, self.total = start, len(rows)

    def __iter__(self) -> Iterator[tuple[Row, str]]:
        until, inputs = time.monotonic() + _SECONDS_OF_READING, self._reading.catalog.inputs
        while names := self._names.slice(self.done, 20 * PAGE_SIZE).to_pylist():
            rows = inputs.get(names, [*BODY_COLUMNS, "article_id"])
            for name in names:
                self.done += 1
                with suppress(UnusableError, KeyError):  # a run may have deleted it meanwhile
                    yield rows[name], self._reading.documents.text_of(rows[name]).body
                if time.monotonic() > until:
                    return


def is_on_site(reading: Reading, site: str) -> pc.Expression:
    """Whether the site's table of rules reaches an input, as it does those of its subdomains."""
    hosts = reading.catalog.inputs.where(IS_LIVE, ["host"])[0].unique().drop_null().to_pylist()
    own = [host for host in hosts if host_key(site) in host_keys(host)]
    return pc.field("host").isin(pa.array(own, pa.string()))


def _page_of(names: pa.ChunkedArray, start: int) -> Found:
    end = start + PAGE_SIZE
    return Found(names[start:end].to_pylist(), len(names), end if end < len(names) else None)


def _counted(values: pa.ChunkedArray) -> list[tuple[str, int]]:
    counts = values.drop_null().value_counts().to_pylist()
    return Counter({each["values"]: each["counts"] for each in counts}).most_common()
