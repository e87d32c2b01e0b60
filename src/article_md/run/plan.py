"""Planning a run: which entries need work, and in which chunks. It changes nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, islice, repeat

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.entry import IS_LIVE
from article_md.archive.folders import folders_above
from article_md.archive.history import real_runs_of
from article_md.archive.rows import FileRow, FolderRow, Row
from article_md.archive.schema import release_memory
from article_md.engine.jobs import Chunk
from article_md.engine.workers import Workers
from article_md.run.parameters import TaskMode
from article_md.run.rerun import Rerun
from article_md.run.start import Run

# A chunk of this size takes seconds, against the milliseconds that a server spends on its task.
_LARGEST_CHUNK = 2000
# A server records about 25 task runs a second, and each file takes six.
_MOST_PER_FILE = 50


@dataclass(frozen=True)
class Plan:
    """What a run must do. Entries are named by their index."""

    chunks: list[Chunk]
    is_per_file: bool  # then each chunk is one file
    standing: pa.Array  # entries whose outcome is the catalog's
    settled: list[FileRow]  # of those that the manifest alone decides
    absent: pa.Array  # entries whose file is not there
    folders: list[FolderRow]  # that hold the inputs to convert
    documents_by_root: Counter[str]  # as the run begins, if it prunes or may find a move
    renamed: list[Row]  # catalog entries whose document the template now names otherwise
    outdated: int  # documents that other options or rules made


def plan_run(run: Run, workers: Workers, task_mode: TaskMode = "chunked") -> Plan:
    entries, catalog = run.entries, run.archive.catalog
    settled = entries.settled_rows(run.selected)
    indexes = pa.array(run.selected, pa.int64())
    indexes = indexes.filter(pc.invert(pc.is_in(indexes, pa.array(settled, pa.int64()))))
    release_memory()
    rerun = Rerun(run.parameters, entries, catalog)
    comparison = rerun.compare(indexes)
    absent = rerun.absent(comparison.to_do)
    present = comparison.to_do.filter(pc.invert(pc.is_in(comparison.to_do, absent)))

    release_memory()

    count = len(comparison.to_do)
    is_small = count <= _MOST_PER_FILE and not run.parameters.dask_address
    is_per_file = task_mode == "per-file" or (task_mode == "auto" and is_small)
    sizes = chunk_sizes(count, workers.lanes(), workers.smallest_chunk)
    if is_per_file:
        sizes = repeat(1, count)
    jobs = rerun.jobs(comparison)
    may_need_roots = run.parameters.prune or len(comparison.with_document)
    return Plan(
        chunks=[Chunk(list(islice(jobs, size)), run.settings) for size in sizes],
        is_per_file=is_per_file,
        standing=comparison.standing,
        settled=_with_repeats_marked(run, settled, comparison.standing),
        absent=absent,
        folders=folders_above(entries.inputs[index] for index in map(int, present)),
        documents_by_root=_documents_by_root(catalog) if may_need_roots else Counter(),
        renamed=list(catalog.get(rerun.renamed).values()),
        outdated=comparison.outdated,
    )


def chunk_sizes(count: int, lanes: int, smallest: int) -> Iterator[int]:
    """Chunks shrink towards the end, so that the lanes finish together."""
    smallest, remaining = min(smallest, -(-count // lanes)), count
    while remaining:
        size = min(max(2 * remaining // (3 * lanes), smallest), remaining, _LARGEST_CHUNK)
        remaining -= size
        yield size


def _with_repeats_marked(
    run: Run, settled: dict[int, FileRow], standing: pa.Array
) -> list[FileRow]:
    """A duplicate is the same as last time if its input is, and the last run had as many."""
    duplicates = [index for index, row in settled.items() if row["status"] == "duplicate"]
    last = run.archive.history.runs(real_runs_of(run.archive.catalog.archive_id), last=1)
    if duplicates and last and last[0]["duplicate"] == len(duplicates):
        names = run.entries.names
        stands = pc.is_in(names.take(duplicates), names.take(standing))
        for index in compress(duplicates, stands.to_pylist()):
            settled[index]["change"] = "same"
    return list(settled.values())


def _documents_by_root(catalog: Catalog) -> Counter[str]:
    """The live documents, by the input root that each came from."""
    counts = Counter[str]()
    for entries in catalog.shards(["source_root"], IS_LIVE):
        roots = entries["source_root"].value_counts().to_pylist()
        counts.update({root["values"]: root["counts"] for root in roots})
    return counts
