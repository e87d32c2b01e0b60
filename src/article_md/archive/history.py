"""What earlier runs say about this run's entries.

The reports are the only resume state. They are read newest first, and only until every entry
in question is found, so a rerun costs the same however many reports have piled up.
"""

from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from article_md import storage
from article_md.errors import RunError
from article_md.report.carried import CarriedRows
from article_md.report.rows import DONE, FileRow, storable
from article_md.report.store import ReportStore, read_columns
from article_md.run.entries import Entries
from article_md.run.jobs import Job
from article_md.run.stop import Stop
from article_md.stages import PreviousOutput

_KEYS = ["input_path", "output_path", "status", "dry_run"]
_RESUMED_FROM = ("input_sha256", "output_sha256", "warnings")

# Whether a row, given its status and output path, speaks for the entry with this index.
Counts = Callable[[int, str, str | None], bool]


class History:
    def __init__(self, store: ReportStore, plan: Entries, stop: Stop, run_id: str) -> None:
        self._store = store
        self._plan = plan
        self._stop = stop
        self._run_id = run_id

    def last_failed(self) -> tuple[list[int], int]:
        """The entries whose latest row is rejected, failed or cancelled, and how many have none."""
        wanted = self._by_input(range(len(self._plan.inputs))[::-1])
        found = self._latest(wanted, lambda _, status, __: status != "duplicate")
        failed = [index for _, hits in found for _, index, status in hits if status not in DONE]
        return sorted(failed), len(wanted)

    def jobs(self, indexes: Sequence[int], current: FileRow, carried: CarriedRows) -> Iterator[Job]:
        """A job for each entry, with its last outcome if `current` version and options made it."""

        def counts(index: int, status: str, output_path: str | None) -> bool:
            if status in DONE:
                return output_path == storable(self._plan.output_path(index))
            return status not in ("duplicate", "cancelled")

        given = bytearray(len(self._plan.inputs))
        for file, hits in self._latest(self._by_input(self._with_output(indexes)), counts):
            done = {position: index for position, index, status in hits if status in DONE}
            if not done or (stored := _whole_rows(file, list(done))) is None:
                continue
            carried.offer((self._plan.lines[index] for index in done.values()), stored)
            rows = stored.select([*current, *_RESUMED_FROM]).to_pylist()
            for index, row in zip(done.values(), rows, strict=True):
                if current.items() <= row.items():
                    given[index] = True
                    job = self._plan.job(index)
                    read, written, warnings = (row[name] for name in _RESUMED_FROM)
                    yield job._replace(
                        previous=PreviousOutput(read, job.output_path, written, warnings)
                    )
        yield from (self._plan.job(index) for index in indexes if not given[index])

    def _by_input(self, indexes: Sequence[int]) -> dict[str, int]:
        return {storable(self._plan.inputs[index]): index for index in indexes}

    def _with_output(self, indexes: Sequence[int]) -> list[int]:
        """A new entry has no output, and must not send the search through all of history."""
        if not indexes or next(self._parts(), None) is None:
            return []
        by_output = {}
        first = last = self._plan.output_path(indexes[0])
        for index in self._stop.until_requested(indexes):
            path = self._plan.output_path(index)
            by_output[hash(path)] = index
            first, last = min(first, path), max(last, path)
        folder = _common_folder(first, last)
        try:
            existing = self._stop.until_requested(storage.at(folder).walk(folder, hidden=True))
            return [by_output[key] for key in map(hash, existing) if key in by_output]
        except FileNotFoundError:
            return []
        except OSError:
            return list(indexes)

    def _parts(self) -> Iterator[str]:
        return (part for part in self._store.newest_first("files") if self._run_id not in part)

    def _latest(
        self, wanted: dict[str, int], counts: Counts
    ) -> Iterator[tuple[pq.ParquetFile, list[tuple[int, int, str]]]]:
        """Report files, each with (row position, entry index, status) of the latest rows in it."""
        for address in self._parts():
            if not wanted or self._stop.requested:
                return
            try:
                file = self._store.open(address)
                keys = read_columns(file, "files", _KEYS)
            except (RunError, OSError, pa.ArrowException):
                continue  # its files are converted again, which is always safe
            hits = []
            columns = zip(*keys.to_pydict().values(), strict=True)
            for position, (input_path, output_path, status, dry_run) in enumerate(columns):
                index = wanted.get(input_path)
                if index is not None and not dry_run and counts(index, status, output_path):
                    del wanted[input_path]
                    hits.append((position, index, status))
            yield file, hits


def _common_folder(first: str, last: str) -> str:
    """os.path.commonpath would collapse the slashes of s3://."""
    folder = first.rpartition("/")[0]
    while folder and not last.startswith(folder + "/"):
        folder = folder.rpartition("/")[0]
    return folder


def _whole_rows(file: pq.ParquetFile, positions: list[int]) -> pa.Table | None:
    try:
        return read_columns(file, "files").take(positions)
    except (OSError, pa.ArrowException):
        return None
