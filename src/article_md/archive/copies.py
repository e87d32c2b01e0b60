"""Finding the live documents that are copies of one another, without comparing every pair.

Documents that share one of their smallest clause hashes stand in a row, and each is compared only
with its nearest neighbours there. So a story of thousands of copies costs no more for each.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby
from operator import itemgetter
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.clauses import SAMPLE_SIZE, hashes_of
from article_md.archive.input_state import IS_LIVE
from article_md.archive.rows import Row
from article_md.archive.schema import mask, release_memory, repeated_in, rows_of
from article_md.model.text import title_key

_KEYS, _NEIGHBOURS = 10, 2
_SHARES = 16  # of the keys, sorted one after another to save memory
_WANTED_AT_ONCE, _COMPARED_AT_ONCE = 20_000, 2_000  # which bound the memory
# What copies have in common: a number of clauses, and a share of the shorter and the longer text.
_FEWEST_SHARED, _OF_THE_SHORTER, _OF_THE_LONGER = 4, 0.5, 0.25
_OF_THE_SHORTER_ON_ONE_SITE = 0.8  # under another headline, since a site's own lines count
_COLUMNS = [
    *("article_id", "host", "title", "clause_sample"),
    *("output_name", "output_sha256", "body_start", "body_bytes"),
]
_NO_KEYS = pa.schema([("key", pa.uint32()), ("number", pa.int32())]).empty_table()
_NO_DOCUMENTS = pa.schema([("article", pa.int64()), ("is_wanted", pa.bool_())]).empty_table()
_IS_SAMPLED = IS_LIVE & pc.field("clause_sample").is_valid() & pc.field("article_id").is_valid()


class Sampled(NamedTuple):
    row: Row
    host: str
    headline: str
    hashes: frozenset[int]
    limit: int  # up to this hash, the sample has all that the text has


def copies_of(catalog: Catalog, is_wanted: pc.Expression) -> Iterator[tuple[Sampled, Sampled]]:
    """Each wanted document with some of its copies, enough to connect it with them all."""
    shares, documents = _keys(catalog, is_wanted)
    for number in range(_SHARES):
        shares[number] = _in_rows(shares[number], documents["is_wanted"])
        release_memory()
    wanted = pc.indices_nonzero(documents["is_wanted"].combine_chunks()).cast(pa.int32())
    for start in range(0, len(wanted), _WANTED_AT_ONCE):
        pairs = _neighbours(shares, documents["article"], wanted.slice(start, _WANTED_AT_ONCE))
        if len(pairs):
            yield from _copies_among(catalog, pairs)


def _copies_among(catalog: Catalog, pairs: pa.Table) -> Iterator[tuple[Sampled, Sampled]]:
    numbers = pa.chunked_array([*pairs["one"].chunks, *pairs["other"].chunks]).unique().sort()
    rows = _rows_at(catalog, numbers)
    near = pairs.group_by("one", use_threads=False).aggregate([("other", "distinct")])
    for batch in near.sort_by("one").to_batches(_COMPARED_AT_ONCE):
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


def _keys(catalog: Catalog, is_wanted: pc.Expression) -> tuple[list[pa.Table], pa.Table]:
    """Each clause's key with its document's number, in slices, and a table of the documents."""
    shares = [[_NO_KEYS] for _ in range(_SHARES)]
    documents, start = [_NO_DOCUMENTS], 0
    columns = ["article_id", "clause_sample", "story_id", "document_sequence"]
    for shard in catalog.inputs.scan(columns, _IS_SAMPLED):
        wanted = mask(shard, is_wanted)
        distinct = _without_repeats(shard, wanted)
        samples = [hashes_of(sample)[:_KEYS] for sample in distinct["clause_sample"].to_pylist()]
        data, ends = b"".join(samples), [0, *accumulate(map(len, samples))]
        values = pa.Array.from_buffers(pa.uint32(), ends[-1], [None, pa.py_buffer(data)])
        owners = pc.list_parent_indices(pa.ListArray.from_arrays(ends, values))
        numbers = pc.add(distinct["place_first"].take(owners), start)
        keys = pa.table([values, numbers], schema=_NO_KEYS.schema)
        share_of = pc.bit_wise_and(values, _SHARES - 1)
        for number, share in enumerate(shares):
            share.append(keys.filter(pc.equal(share_of, number)))
        articles = list(map(hash, shard["article_id"].to_pylist()))
        documents.append(pa.table([articles, wanted], schema=_NO_DOCUMENTS.schema))
        start += len(shard)
    return list(map(pa.concat_tables, shares)), pa.concat_tables(documents).combine_chunks()


def _without_repeats(shard: pa.Table, is_wanted: pa.Array) -> pa.Table:
    """One of an article's identical crawls stands for them all, and a wanted one comes first."""
    text = ["article_id", "clause_sample"]
    rows = shard.select(text).append_column("place", pa.arange(0, len(shard)))
    rows = pa.concat_tables([rows.filter(is_wanted), rows.filter(pc.invert(is_wanted))])
    distinct = rows.group_by(text, use_threads=False).aggregate([("place", "first")])
    return distinct.sort_by("place_first")


def _in_rows(keys: pa.Table, is_wanted: pa.ChunkedArray) -> pa.Table:
    """The keys that a wanted document shares with another, sorted so that equal ones adjoin."""
    own = keys["key"].filter(is_wanted.take(keys["number"]))
    keys = keys.filter(pc.is_in(keys["key"], own))
    return keys.filter(pc.is_in(keys["key"], repeated_in(keys["key"]))).sort_by("key")


def _neighbours(shares: list[pa.Table], articles: pa.ChunkedArray, wanted: pa.Array) -> pa.Table:
    """The numbers of each wanted document and of another article's that stands near it."""
    pairs = []
    for key, number in (share.columns for share in shares):
        is_wanted, article = pc.is_in(number, wanted), articles.take(number)
        for step in range(1, _NEIGHBOURS + 1):
            ends = slice(step, None), slice(None, -step)
            is_pair = pc.and_(
                pc.equal(*(key[end] for end in ends)), pc.not_equal(*(article[end] for end in ends))
            )
            for one, other in (ends, ends[::-1]):
                both = pa.table({"one": number[one], "other": number[other]})
                pairs.append(both.filter(pc.and_(is_pair, is_wanted[one])))
    return pa.concat_tables(pairs)


def _rows_at(catalog: Catalog, numbers: pa.Array) -> pa.Table:
    found, start = [], 0
    for shard in catalog.inputs.scan(_COLUMNS, _IS_SAMPLED):
        is_here = (pc.field(0) >= start) & (pc.field(0) < start + len(shard))
        found.append(shard.take(pc.subtract(pa.table([numbers], ["n"]).filter(is_here)[0], start)))
        start += len(shard)
    return pa.concat_tables(found).combine_chunks()


def _sampled(row: Row) -> Sampled:
    hashes = hashes_of(row["clause_sample"])
    limit = hashes[-1] if len(hashes) == SAMPLE_SIZE else 2**32
    return Sampled(row, row["host"] or "", title_key(row["title"] or ""), frozenset(hashes), limit)
