"""Planning a run: which entries need work, and in which chunks. It changes nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, islice, repeat, takewhile

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive import pending
from article_md.archive.catalog import Catalog
from article_md.archive.folders import folders_above
from article_md.archive.history import History
from article_md.archive.input_state import IS_LIVE
from article_md.archive.rows import Row, WrittenRow
from article_md.archive.schema import release_memory
from article_md.engine.jobs import Chunk, JobSettings
from article_md.engine.workers import Workers
from article_md.run.parameters import TaskMode
from article_md.run.rerun import Rerun
from article_md.run.state import Run

# A chunk of this size takes seconds, against the milliseconds that a server spends on its task.
_LARGEST_CHUNK = 2000
# A server records about 25 task runs a second, and each file takes six.
_MOST_PER_FILE = 50


@dataclass(frozen=True)
class Plan:
    """What a run must do. Entries are named by their index."""

    settings: JobSettings
    chunks: list[Chunk]
    is_per_file: bool  # then each chunk is one file
    standing: pa.Array  # entries whose outcome is the catalog's
    settled: list[WrittenRow]  # of those that the manifest alone decides
    absent: pa.Array  # entries whose file is not there
    folders: list[Row]  # that hold the inputs to convert
    documents_by_root: Counter[str]  # as the run begins, if it prunes or may find a move


def plan_run(run: Run, workers: Workers, task_mode: TaskMode = "chunked") -> Plan:
    entries, catalog = run.entries, run.catalog
    settled = entries.settled_rows(run.selected)
    indexes = pa.array(run.selected, pa.int64())
    indexes = indexes.filter(pc.invert(pc.is_in(indexes, pa.array(settled, pa.int64()))))
    release_memory()
    rerun = Rerun(run.parameters, entries, catalog, run.output.fingerprints, _already_forced(run))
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
    jobs, settings = rerun.jobs(comparison), _settings(run)
    may_need_roots = run.parameters.prune or len(comparison.with_document)
    return Plan(
        settings=settings,
        chunks=[Chunk(list(islice(jobs, size)), settings) for size in sizes],
        is_per_file=is_per_file,
        standing=comparison.standing,
        settled=_with_repeats_marked(run, settled, comparison.standing),
        absent=absent,
        folders=folders_above(entries.inputs[index] for index in map(int, present)),
        documents_by_root=_documents_by_root(catalog) if may_need_roots else Counter(),
    )


def chunk_sizes(count: int, lanes: int, smallest: int) -> Iterator[int]:
    """The size of each chunk. They shrink towards the end, so that the lanes finish together."""
    smallest, remaining = min(smallest, -(-count // lanes)), count
    while remaining:
        size = min(max(2 * remaining // (3 * lanes), smallest), remaining, _LARGEST_CHUNK)
        remaining -= size
        yield size


def _already_forced(run: Run) -> list[pa.Array]:
    """The inputs that a forced run took before it was suspended. Prefect resumes it by its id."""
    row = run.report.row
    if not (run.parameters.force and row.get("flow_run_id")):
        return []
    history = History(run.report.store, run.report.warn)
    is_ours = pc.field("flow_run_id") == row["flow_run_id"]
    earlier = history.latest_first(is_ours & (pc.field("run_id") != row["run_id"]))
    return [
        rows.filter(pc.field("status") != "cancelled")["input_name"].combine_chunks()
        for stopped in takewhile(lambda one: one["state"] == "Cancelled", earlier)
        for rows in history.rows(stopped, columns=["input_name", "status"])
    ]


def _settings(run: Run) -> JobSettings:
    parameters, catalog = run.parameters, run.catalog
    # Dask workers need not see a local report folder, but they must see the output folder.
    sees_reports = not parameters.dask_address or storage.is_remote(catalog.store.folder)
    folder = f"{catalog.store.folder}/{catalog.log.folder}"
    if not sees_reports:
        folder = catalog.address_of(pending.AMONG_DOCUMENTS)
    return JobSettings(
        output_dir=run.archive.output_dir,
        options=parameters.options,
        shared_columns=run.report.shared_columns,
        retries=parameters.retries,
        file_timeout=parameters.file_timeout,
        overwrite=parameters.overwrite,
        stores_text_signature=parameters.newest_per_url,
        is_remote=run.entries.is_remote(),
        sequence=catalog.sequence,
        pending_folder=None if parameters.dry_run else folder,
        claim=run.archive.claim if sees_reports else None,
    )


def _with_repeats_marked(
    run: Run, settled: dict[int, WrittenRow], standing: pa.Array
) -> list[WrittenRow]:
    """A duplicate is the same as last time if its input is, and the last run had as many."""
    duplicates = [index for index, row in settled.items() if row["status"] == "duplicate"]
    if duplicates and run.catalog.head.last_whole_run.get("duplicate") == len(duplicates):
        names = run.entries.names
        stands = pc.is_in(names.take(duplicates), names.take(standing))
        for index in compress(duplicates, stands.to_pylist()):
            settled[index]["change"] = "same"
    return list(settled.values())


def _documents_by_root(catalog: Catalog) -> Counter[str]:
    """The live documents, by the input root that each came from."""
    counts = Counter[str]()
    for shard in catalog.inputs.scan(["source_root"], IS_LIVE):
        roots = shard["source_root"].value_counts().to_pylist()
        counts.update({root["values"]: root["counts"] for root in roots})
    return counts
