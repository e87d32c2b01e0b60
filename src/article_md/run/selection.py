"""Which of the manifest's entries a run takes."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.input_state import IS_FAILING
from article_md.archive.store import Warn
from article_md.model.errors import EXTRACT_ADVICE, SPLIT_ADVICE, some_of
from article_md.run.entries import Entries
from article_md.run.parameters import RunParameters
from article_md.run.rerun import Rerun


def select(
    parameters: RunParameters, entries: Entries, catalog: Catalog, warn: Warn
) -> Sequence[int]:
    """The indexes of the entries to take, with a warning for any that are left out unexpectedly."""
    candidates: Sequence[int] = range(len(entries))
    never_tried = 0
    if parameters.only_failed:
        candidates, never_tried = _failed_last_time(parameters, entries, catalog)
    if folders := entries.unreadable_folders:
        warn(f"{len(folders):,} of the folders could not be read, such as {folders[0]}")
    if batches := entries.batches_passed_over:
        warn(f"batch files were passed over: {some_of(batches)}. To convert them, {SPLIT_ADVICE}")
    if pages := entries.pages_passed_over:
        warn(f"pages were passed over: {some_of(pages)}. To convert them, {EXTRACT_ADVICE}")
    if never_tried:
        warn(
            f"{never_tried:,} of the entries have no earlier row in {catalog.store.folder}, "
            "so they were left out. Run without --only-failed to convert them"
        )
    elif not len(entries):
        warn("the manifest is empty, or is a folder with no .json file below it")
    elif parameters.limit == 0:
        warn("--limit is 0")
    elif not candidates:
        warn("no entry failed last time")
    return candidates[: parameters.limit]


def _failed_last_time(
    parameters: RunParameters, entries: Entries, catalog: Catalog
) -> tuple[list[int], int]:
    """The entries that failed last time, and the number of inputs that no run has taken."""
    names = entries.names
    indexes = pa.arange(0, len(names))
    is_chosen = pc.is_in(names, catalog.inputs.keys(IS_FAILING))
    if catalog.head.is_unfinished:  # what a stopped run left is what still needs work
        to_do = Rerun(parameters, entries, catalog).compare(indexes).to_do
        is_chosen = pc.or_(is_chosen, pc.is_in(indexes, to_do))
    others = pc.unique(names.filter(pc.and_not(pc.not_equal(names, ""), is_chosen)))
    known = sum(len(found) for found, _ in catalog.inputs.matches(others, ["status"]))
    is_chosen = pc.and_(is_chosen, pc.equal(pc.index_in(names, names), indexes))
    return pc.indices_nonzero(is_chosen).to_pylist(), len(others) - known
