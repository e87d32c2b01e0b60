"""Which fields documents lack, and where the others came from. Arrow is quicker here than SQL."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from article_md.model.codes import FIELD_NAMES

# Each has a bit in `missing`. A document cannot lack the others.
OPTIONAL_FIELDS = [name for name in FIELD_NAMES if name not in ("title", "original_url")]


def bit_of(field: str) -> int:
    return 1 << OPTIONAL_FIELDS.index(field)


def missing_fields(sources: pa.MapArray) -> pa.Array:
    """For each row of `field_sources`, the bits of the fields that it lacks."""
    bits = [bit_of(field) for field in OPTIONAL_FIELDS]
    found = pa.array(bits).take(pc.index_in(sources.keys, pa.array(OPTIONAL_FIELDS))).fill_null(0)
    # A map has each key once, so a row's bits are what it adds to the running total.
    totals = pa.concat_arrays([pa.array([0]), pc.cumulative_sum(found)]).take(sources.offsets)
    return pc.subtract(sum(bits), pc.subtract(totals[1:], totals[:-1]))


def count_sources(sources: pa.MapArray) -> Counter[tuple[str, str]]:
    """How many of the rows took each (field, source)."""
    pairs = pa.table({"field": sources.keys, "source": sources.items})
    counts = pairs.group_by(pairs.column_names, use_threads=False).aggregate([([], "count_all")])
    return Counter({(n["field"], n["source"]): n["count_all"] for n in counts.to_pylist()})
