"""Finding the live documents that are copies of one another, without comparing every pair.

Documents that share one of their smallest clause hashes stand in a row, and each is compared only
with its nearest neighbours there. So a story of thousands of copies costs no more for each.
"""

from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.clauses import SAMPLE_SIZE, hashes_of
from article_md.archive.entry import IS_LIVE
from article_md.archive.rows import Row
from article_md.archive.schema import mask, rows_of
from article_md.model.text import title_key

_KEYS, _NEIGHBOURS = 10, 2
_SHARES = 16  # of the keys, sorted one after another to save memory
_AT_ONCE = 5_000
# What copies have in common: a number of clauses, and a share of the shorter and the longer text.
_FEWEST_SHARED, _OF_THE_SHORTER, _OF_THE_LONGER = 4, 0.5, 0.25
_OF_THE_SHORTER_ON_ONE_SITE = 0.8  # under another headline, since a site's own lines count
_COLUMNS = [
    *("article_id", "host", "title", "clause_sample"),
    *("output_name", "output_sha256", "body_start", "body_bytes"),
]
_IS_SAMPLED = IS_LIVE & pc.field("clause_sample").is_valid() & pc.field("article_id").is_valid()


class Sampled(NamedTuple):
    row: Row
    host: str
    headline: str
    hashes: frozenset[int]
    limit: int  # up to this hash, the sample has all that the text has


def copies_of(catalog: Catalog, is_wanted: pc.Expression) -> Iterator[tuple[Sampled, Sampled]]:
    """Each wanted document with some of its copies, enough to connect it with them all."""
    pairs = _neighbours(*_keys(catalog, is_wanted))
    if not len(pairs):
        return
    numbers = pa.chunked_array([*pairs["one"].chunks, *pairs["other"].chunks]).unique().sort()
    rows = _rows_at(catalog, numbers)
    ids = (rows["article_id"].take(pc.index_in(side, numbers)) for side in pairs.columns)
    pairs = pairs.filter(pc.not_equal(*ids))  # the crawls of one article are one story already
    near = pairs.group_by("one", use_threads=False).aggregate([("other", "distinct")])
    for batch in near.sort_by("one").to_batches(_AT_ONCE):
        needed = pa.concat_arrays([batch["one"], batch["other_distinct"].flatten()]).unique()
        found = rows_of(rows.take(pc.index_in(needed, numbers)))
        known = dict(zip(needed.to_pylist(), map(_sampled, found), strict=True))
        for number, others in zip(*batch.to_pydict().values(), strict=True):
            one, neighbours = known[number], [known[other] for other in others]
            boilerplate = _boilerplate(one, neighbours)
            yield from ((one, each) for each in neighbours if _is_copy(one, each, boilerplate))


def _is_copy(one: Sampled, other: Sampled, boilerplate: set[int]) -> bool:
    shared = len((one.hashes & other.hashes) - boilerplate)
    if shared < _FEWEST_SHARED:
        return False
    limit = min(one.limit, other.limit)
    shorter, longer = sorted(
        sum(value <= limit for value in each.hashes - boilerplate) for each in (one, other)
    )
    is_suspect = one.host == other.host and one.headline != other.headline
    needed = _OF_THE_SHORTER_ON_ONE_SITE if is_suspect else _OF_THE_SHORTER
    return shared >= max(needed * shorter, _OF_THE_LONGER * longer)


def _boilerplate(one: Sampled, neighbours: list[Sampled]) -> set[int]:
    """The clauses that one site prints under three headlines."""
    by_headline: dict[tuple[str, str], set[int]] = {}
    for each in (one, *neighbours):
        by_headline.setdefault((each.host, each.headline), set()).update(each.hashes)
    found = set[int]()
    for _, group in groupby(sorted(by_headline), itemgetter(0)):
        if len(headlines := list(group)) >= 3:
            counts = Counter(value for each in headlines for value in by_headline[each])
            found.update(value for value, count in counts.items() if count >= 3)
    return found


def _keys(catalog: Catalog, is_wanted: pc.Expression) -> tuple[pa.Table, pa.Array]:
    """The keys of the documents, which are numbered, and for each document whether it is wanted."""
    keys, ends, wanted = array("I"), array("i", [0]), []
    for part in catalog.entries.parts(
        ["clause_sample", "story_id", "document_sequence"], _IS_SAMPLED
    ):
        wanted.append(mask(part, is_wanted))
        for sample in part["clause_sample"].to_pylist():
            keys.frombytes(hashes_of(sample)[:_KEYS].tobytes())
            ends.append(len(keys))
    values = pa.Array.from_buffers(pa.uint32(), len(keys), [None, pa.py_buffer(keys)])
    numbers = pc.list_parent_indices(pa.ListArray.from_arrays(ends, values)).cast(pa.int32())
    flags = pa.chunked_array(wanted, pa.bool_()).combine_chunks()
    return pa.table({"key": values, "number": numbers}), flags


def _neighbours(keys: pa.Table, is_wanted: pa.Array) -> pa.Table:
    """The numbers of each wanted document and of another that stands near it under some key."""
    if 2 * is_wanted.true_count < len(is_wanted):  # a night has few, so little is left to sort
        own = keys["key"].filter(is_wanted.take(keys["number"]))
        keys = keys.filter(pc.is_in(keys["key"], own))
    shares, pairs = pc.bit_wise_and(keys["key"], pa.scalar(_SHARES - 1, pa.uint32())), []
    for share in range(_SHARES):
        key, number = keys.filter(pc.equal(shares, share)).sort_by("key").columns
        for step in range(1, _NEIGHBOURS + 1):
            is_shared = pc.equal(key[step:], key[:-step])
            ends = number[step:].filter(is_shared), number[:-step].filter(is_shared)
            for one, other in (ends, ends[::-1]):
                pairs.append(pa.table({"one": one, "other": other}).filter(is_wanted.take(one)))
    return pa.concat_tables(pairs)


def _rows_at(catalog: Catalog, numbers: pa.Array) -> pa.Table:
    found, start = [], 0
    for part in catalog.entries.parts(_COLUMNS, _IS_SAMPLED):
        is_here = (pc.field(0) >= start) & (pc.field(0) < start + len(part))
        found.append(part.take(pc.subtract(pa.table([numbers], ["n"]).filter(is_here)[0], start)))
        start += len(part)
    return pa.concat_tables(found).combine_chunks()


def _sampled(row: Row) -> Sampled:
    hashes = hashes_of(row["clause_sample"])
    limit = hashes[-1] if len(hashes) == SAMPLE_SIZE else 2**32
    return Sampled(row, row["host"] or "", title_key(row["title"] or ""), frozenset(hashes), limit)
