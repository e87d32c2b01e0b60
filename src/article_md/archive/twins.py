"""Inputs that have two entries, because they were run under two input roots."""

import pyarrow.compute as pc

from article_md.archive import entry
from article_md.archive.catalog import Catalog
from article_md.archive.rows import GONE, RunRow

_COLUMNS = ["input_name", "input_path", "output_bytes"]


def forget_twins(catalog: Catalog, run: RunRow) -> int:
    """Keep an input's name under this run's root, so that nothing fails twice.

    An entry with a document must stay. Returns how many inputs have two documents.
    """
    is_ours = pc.field("input_root") == run["input_root"]
    others = catalog.where(~is_ours, _COLUMNS)
    if not len(others):
        return 0
    is_twin = is_ours & pc.field("input_path").isin(others["input_path"].combine_chunks())
    ours = catalog.where(is_twin, _COLUMNS)
    twins = others.take(pc.index_in(ours["input_path"], others["input_path"]))
    is_bare = twins["output_bytes"].is_null()
    old_names = twins["input_name"].filter(is_bare).to_pylist()
    new_names = ours["input_name"].filter(is_bare).to_pylist()
    known = catalog.get([*old_names, *new_names])
    for old_name, name in zip(old_names, new_names, strict=True):
        old, heir = known[old_name], known[name]
        if old["failing_since"] and heir["failing_since"]:
            since = min(old["failing_since"], heir["failing_since"])
            catalog.put([heir | {"failing_since": since}])
        catalog.put([entry.changed(old, {"status": GONE}, run)])
    return len(ours["output_bytes"].filter(pc.invert(is_bare)).drop_null())
