"""Every run in a report folder, in the order in which they ran, and each one's rows."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, cast

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.rows import SCHEMA_VERSION, STATUSES, RunRow, parameters_of
from article_md.archive.schema import SCHEMAS, table_of, with_column
from article_md.archive.store import DamagedFileError, ReportStore, Warn, encoded
from article_md.model.errors import RunError

# A copy of the finished runs' rows, so that a year of them is one read. It may be deleted.
_INDEX = ".runs-index"
_MOST_UNINDEXED = 20
_RUNS_SUGGESTED = 3
_MOST_ROWS = 10_000  # at a time, though a stopped run writes far larger parts

_MAPS = ("library_versions", "errors", "warnings", "worse_sites")
_IS_REVIEW = pc.field("is_review").is_valid()
# An editor's day makes hundreds of small runs, which would bury the nights.
IS_IN_TREND = ~pc.field("dry_run") & ~_IS_REVIEW


class History:
    """A report folder's runs, as read once. A damaged file is left out, and named to `warn`."""

    def __init__(self, store: ReportStore, warn: Warn, without: Collection[str] = ()) -> None:
        """`without` are the ids of archives whose runs it leaves out."""
        self.store = store
        self.warn = warn
        self._parts: dict[str, dict[str, list[str]]] = {}
        table = self._read_runs().sort_by("run_id")
        # A run that never got the lock has no sequence, and stands where the clock puts it.
        sequences = pc.fill_null_forward(table["sequence"]).fill_null(0)
        self._table = with_column(table, "sequence", sequences).sort_by("sequence")
        if without:
            self._table = self._table.filter(~pc.field("archive_id").isin(list(without)))

    def runs(self, condition: pc.Expression | None = None, last: int | None = None) -> list[RunRow]:
        """The runs that meet a condition, or the last few of them, oldest first."""
        table = self._table
        if condition is not None:
            table = table.filter(condition)
        if last is not None:
            table = table.slice(max(len(table) - last, 0))
        return [_without_gaps(row) for row in table.to_pylist()]

    def latest_first(self, condition: pc.Expression) -> Iterator[RunRow]:
        """The runs that meet a condition, one at a time, for a search that soon ends."""
        table = self._table.filter(condition)
        for position in reversed(range(len(table))):
            yield _without_gaps(table.slice(position, 1).to_pylist()[0])

    def next_sequence(self) -> int:
        return max(int(pc.max(self._table["sequence"]).as_py() or 0), 0) + 1

    def find(self, wanted: str | None) -> RunRow:
        """A run by its id, Prefect's name or id for it, or a part of its id. Else the latest."""
        if not len(self._table):
            raise RunError(
                f"There is no report in {self.store.folder}. "
                "Give the folder that `article-md run` had as --report-dir, or run again."
            )
        if not wanted:
            return (self.runs(~_IS_REVIEW, 1) or self.runs(last=1))[0]
        names = (pc.field(name) == wanted for name in ("run_id", "flow_run_name", "flow_run_id"))
        found = [run for is_named in names for run in self.runs(is_named)]
        found = found or self.runs(pc.match_substring(pc.field("run_id"), wanted))
        if len(found) == 1:
            return found[0]
        latest = (found or self.runs(last=_RUNS_SUGGESTED))[::-1][:_RUNS_SUGGESTED]
        problem = f"{len(found):,} runs match" if found else "No run matches"
        raise RunError(
            f"{problem} {wanted!r} in {self.store.folder}. "
            f"Give one run's id, such as {', '.join(run['run_id'] for run in latest)}."
        )

    def rows(
        self,
        run: RunRow,
        table: str = "files",
        columns: list[str] | None = None,
        folder: str | None = None,
    ) -> Iterator[pa.Table]:
        """A run's rows, a part at a time, from the table's own folder or from another."""
        parts = self._parts_of(folder or table)
        for name in [*parts.get(run["run_id"], ()), *parts.get("", ())]:
            try:
                wanted = columns and list(dict.fromkeys(["run_id", *columns]))
                rows = self.store.load(name).read(table, wanted)
            except DamagedFileError as damage:
                self.warn(f"{damage}, so its rows are left out")
                continue
            is_own = pc.equal(rows["run_id"], run["run_id"])
            rows = rows if pc.all(is_own).as_py() else rows.filter(is_own)
            for start in range(0, len(rows), _MOST_ROWS):
                yield rows.slice(start, _MOST_ROWS)

    def with_counts(self, run: RunRow) -> RunRow:
        """The run with its counts, which are taken from its rows until it has ended."""
        if run["finished_at"]:
            return run
        parts = self.rows(run, columns=["status"])
        counts = Counter(status for part in parts for status in part["status"].to_pylist())
        return run | cast(RunRow, {status: counts[status] for status in STATUSES})

    def _parts_of(self, table: str) -> dict[str, list[str]]:
        """A table's files by run id.

        Files with other names, which may hold any run, are under "".
        """
        if table not in self._parts:
            parts = self._parts[table] = defaultdict(list)
            for name in self.store.names(table):
                run_id = name.rpartition("/")[2].rpartition("-")[0]
                parts[run_id if run_id in self._run_files else ""].append(name)
        return self._parts[table]

    @cached_property
    def _run_files(self) -> dict[str, str]:
        names = self.store.names("runs")
        return {name.rpartition("/")[2].removesuffix(".parquet"): name for name in names}

    def _read_runs(self) -> pa.Table:
        indexed = self._read_index()
        indexed = indexed.filter(
            pc.is_in(indexed["run_id"], pa.array(self._run_files, pa.string()))
        )
        fresh: list[RunRow] = []
        for run_id in sorted(self._run_files.keys() - indexed["run_id"].to_pylist()):
            try:
                fresh += self.store.load(self._run_files[run_id]).read("runs").to_pylist()
            except DamagedFileError as damage:
                self.warn(f"{damage}, so that run is left out")
        table = pa.concat_tables([indexed, table_of(fresh, SCHEMAS["runs"])])
        if sum(bool(run["finished_at"]) for run in fresh) > _MOST_UNINDEXED:
            with suppress(RunError):  # a reader may have no right to write
                self.store.save(_INDEX, encoded(table.filter(table["finished_at"].is_valid())))
        return table

    def _read_index(self) -> pa.Table:
        if len(self._run_files) > _MOST_UNINDEXED:
            with suppress(DamagedFileError):  # it is absent, or is about to be made again
                index = self.store.load(_INDEX)
                if index.has_checksum and index.format == SCHEMA_VERSION:
                    return index.read("runs")
        return SCHEMAS["runs"].empty_table()


def kind_of(parameters: Mapping[str, Any]) -> str:
    """How a run differs from a real one over the whole manifest. Empty if it does not."""
    kinds = {
        "dry run": parameters.get("dry_run"),
        "retry": parameters.get("only_failed"),
        "pasted paths": "".join(parameters.get("paths") or "").strip(),
        f"limited to {parameters.get('limit')}": parameters.get("limit") is not None,
    }
    return ", ".join(kind for kind, applies in kinds.items() if applies)


def is_partial(parameters: Mapping[str, Any]) -> bool:
    """Whether a run with these parameters takes only a part of its manifest."""
    return kind_of(parameters) not in ("", "dry run")


def is_whole(run: RunRow) -> bool:
    """Whether it took a whole manifest that had entries, and finished them all."""
    has_finished = run.get("finished_at") and run["files"] and not run["cancelled"]
    return bool(has_finished) and not is_partial(parameters_of(run))


def counts_of(run: RunRow) -> dict[str, int]:
    return {status: cast(dict[str, int], run)[status] for status in STATUSES}


def whole_run_record(run: RunRow) -> dict[str, Any]:
    """What the archive remembers of a whole run, to compare the next one with."""
    return {"manifest": run.get("manifest"), **counts_of(run)}


def files_in(run: RunRow) -> int:
    """The entries that have an outcome, which in an unfinished run are fewer than its `files`."""
    return sum(counts_of(run).values())


def failing_in(run: RunRow) -> int:
    return run["rejected"] + run["failed"]


def state_of(run: RunRow) -> str:
    """A run's state as it should be shown, since a killed run's row says Running for ever."""
    return run["state"] if run["finished_at"] else "Unfinished"


def seconds_of(run: RunRow) -> float | None:
    return (run["finished_at"] - run["started_at"]).total_seconds() if run["finished_at"] else None


def _without_gaps(row: dict[str, Any]) -> RunRow:
    counts = {status: row[status] or 0 for status in STATUSES}
    maps = {name: dict(row[name] or ()) for name in _MAPS}
    others = {"dry_run": bool(row["dry_run"]), "state": row["state"] or "Finished"}
    return cast(RunRow, row | counts | maps | others)
