"""Keeping the catalog's absolute paths true when a folder has moved."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.input_state import HAS_DOCUMENT, changed
from article_md.archive.rows import GONE, RunRow
from article_md.archive.schema import with_column


def follow_output(catalog: Catalog) -> None:
    """Give each document the `output_path` that it has in the folder which the head names."""
    top = f"{catalog.head.output_dir.rstrip('/')}/"
    path = pc.binary_join_element_wise(pc.scalar(top), pc.field("output_name"), pc.scalar(""))

    def moved(inputs: pa.Table) -> pa.Table:
        paths = pc.binary_join_element_wise(top, inputs["output_name"], "")
        return with_column(inputs, "output_path", paths)

    _rewrite(catalog, pc.field("output_path") != path, moved)


def move_inputs(catalog: Catalog, old: str, new: str) -> None:
    """Give the inputs of one root the paths that they have below another."""

    def moved(inputs: pa.Table) -> pa.Table:
        paths = inputs["input_path"]
        is_below = pc.and_(pc.equal(inputs["input_root"], old), pc.starts_with(paths, f"{old}/"))
        paths = pc.if_else(is_below, pc.utf8_replace_slice(paths, 0, len(old), new), paths)
        for name in ("input_root", "source_root"):
            roots = pc.if_else(pc.equal(inputs[name], old), new, inputs[name])
            inputs = with_column(inputs, name, roots)
        return with_column(inputs, "input_path", paths)

    _rewrite(catalog, (pc.field("input_root") == old) | (pc.field("source_root") == old), moved)
    if catalog.head.input_root == old:
        catalog.head.input_root = new


def follow_second_root(catalog: Catalog, run: RunRow) -> int:
    """Match up the inputs that are known under two input roots, and so have two rows.

    One with no document is forgotten, so that nothing fails twice. Returns how many have one.
    """
    inputs, is_here = catalog.inputs, pc.field("input_root") == run["input_root"]
    columns = ["input_name", "input_path", "output_sha256", "failing_since"]
    others = inputs.where(~is_here, columns)
    if not len(others):
        return 0
    is_here &= pc.field("input_path").isin(others["input_path"].combine_chunks())
    ours = inputs.where(is_here, columns)
    others = others.filter(pc.field("input_path").isin(ours["input_path"].combine_chunks()))
    for bare in inputs.each(others.filter(~HAS_DOCUMENT)["input_name"]):
        since = {old["input_path"]: old["failing_since"] for old in bare if old["failing_since"]}
        heirs = ours.filter(pc.field("input_path").isin(pa.array(since, pa.string())))
        news = [
            heir | {"failing_since": min(heir["failing_since"], since[heir["input_path"]])}
            for heir in inputs.get(
                heirs.filter(pc.field("failing_since").is_valid())[0].to_pylist()
            ).values()
        ]
        catalog.apply(inputs, [*news, *(changed(old, {"status": GONE}, run) for old in bare)])
    return len(others.filter(HAS_DOCUMENT))


def _rewrite(
    catalog: Catalog, condition: pc.Expression, change: Callable[[pa.Table], pa.Table]
) -> None:
    for inputs in catalog.inputs.tables(catalog.inputs.keys(condition)):
        catalog.apply(catalog.inputs, change(inputs))
