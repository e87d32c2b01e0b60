"""What each site delivered on each day, counted from the catalog."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from operator import add
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.crawls import UNSOUND
from article_md.archive.schema import has_warning

DAYS_WATCHED = 120

_OF_INPUTS = [
    *("host", "status", "crawled_at", "modified_at", "word_count", "warnings"),
    *("authors", "published_date", "output_bytes"),
]
_OF_REPLACED = ["host", "crawled_at", "word_count", "is_sound", "has_authors", "has_date"]


class Tally(NamedTuple):
    """Of some `crawls`, `texts` gave a text. The last two sum up the logarithms of their words."""

    crawls: int = 0
    bad: int = 0  # rejected or doubtful
    texts: int = 0
    no_authors: int = 0
    no_date: int = 0
    length: float = 0
    squared_length: float = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*map(add, self, other))


Days = dict[date, Tally]  # in order, and only those that have crawls


def tallies_by_site(catalog: Catalog, today: date) -> dict[str, Days]:
    """Each site's tallies by day. A site is a host without its `www.`."""
    day = pc.field("day")
    is_watched = (day <= today + timedelta(1)) & (day > today - timedelta(DAYS_WATCHED))
    is_watched &= pc.field("host").is_valid()
    parts = [_summed(crawls.filter(is_watched)) for crawls in _crawls(catalog)]
    sites = defaultdict[str, Days](dict)
    if parts:
        rows = _summed(pa.concat_tables(parts)).sort_by("day").to_pydict().values()
        for host, day_of_crawl, *counts in zip(*rows, strict=True):
            days = sites[host.removeprefix("www.")]
            days[day_of_crawl] = days.get(day_of_crawl, Tally()).plus(Tally(*counts))
    return sites


def _crawls(catalog: Catalog) -> Iterator[pa.Table]:
    """A file that was rewritten counts for each crawl of it that the archive knows."""
    for inputs in catalog.inputs.scan(_OF_INPUTS):
        is_sound = pc.invert(has_warning(inputs, UNSOUND))
        has_authors = pc.greater(pc.list_value_length(inputs["authors"]), 0)
        texts = inputs.select(["host", "crawled_at", "word_count"])
        texts = texts.append_column("is_sound", is_sound).append_column("has_authors", has_authors)
        yield _of_texts(texts.append_column("has_date", inputs["published_date"].is_valid()))
        if len(rejected := inputs.filter(pc.equal(inputs["status"], "rejected"))):
            has_document = rejected["output_bytes"].is_valid()  # whose time `crawled_at` is
            times = pc.if_else(has_document, rejected["modified_at"], rejected["crawled_at"])
            yield _table(rejected["host"], times, Tally(crawls=1, bad=1)._asdict())
    yield from map(_of_texts, catalog.past.scan(_OF_REPLACED, pc.field("host").is_valid()))


def _of_texts(texts: pa.Table) -> pa.Table:
    texts = texts.filter(texts["word_count"].is_valid())
    length = pc.log1p(texts["word_count"])
    counts = {"crawls": 1, "texts": 1, "length": length, "squared_length": pc.power(length, 2)}
    for name, column in (
        ("bad", "is_sound"),
        ("no_authors", "has_authors"),
        ("no_date", "has_date"),
    ):
        counts[name] = pc.invert(texts[column].fill_null(False))
    return _table(texts["host"], texts["crawled_at"], counts)


def _table(hosts: pa.ChunkedArray, times: pa.ChunkedArray, counts: dict[str, object]) -> pa.Table:
    columns = {"host": hosts, "day": times.cast(pa.timestamp("us")).cast(pa.date32())}
    for name, kind in Tally.__annotations__.items():
        column = (
            pa.repeat(counts[name], len(hosts)) if isinstance(counts[name], int) else counts[name]
        )
        columns[name] = pc.cast(column, pa.int64() if kind is int else pa.float64())
    return pa.table(columns)


def _summed(crawls: pa.Table) -> pa.Table:
    sums = crawls.group_by(["host", "day"], use_threads=False)
    names = ["host", "day", *Tally._fields]
    return sums.aggregate([(name, "sum") for name in Tally._fields]).rename_columns(names)
