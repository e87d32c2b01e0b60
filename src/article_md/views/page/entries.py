"""The database that the page is counted from, and the report's parts as its tables.

DuckDB is handed one part at a time, and never opens a file.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.history import History
from article_md.archive.rows import RunRow
from article_md.archive.summary import is_whole
from article_md.inputs.naming import input_namer

KEY = "hash(archive_id, input_name)"
_BATCH_ROWS = 50_000


@dataclass
class Entries:
    database: duckdb.DuckDBPyConnection
    history: History
    catalogs: list[Catalog]
    run: RunRow
    # How many live documents took each (field, source).
    sources: Counter[tuple[str, str]]

    def query(self, sql: str, **parameters: object) -> list[dict[str, Any]]:
        cursor = self.database.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def seen_by(self, run: RunRow, what: Literal["inputs", "documents"]) -> int:
        """How many of today's inputs or documents the archive knew when that run ended."""
        return sum(
            row[what]
            for row in self._arrivals
            if row["archive"] == run["archive_id"] and row["first_seen"] <= microseconds(run)
        )

    @cached_property
    def _arrivals(self) -> list[dict[str, Any]]:
        return self.query("""
            SELECT archive, first_seen, count(*) AS inputs,
                   count(*) FILTER (kind != 'failing') AS documents FROM known GROUP BY ALL""")

    def over(self, part: pa.Table, sql: str, **parameters: object) -> list[dict[str, Any]]:
        """A query in which this is the table `part`."""
        self.database.register("part", part)
        return self.query(sql, **parameters)

    def catalog_parts(self, columns: list[str]) -> Iterator[pa.Table]:
        """With `position`, which numbers the rows of all catalogs."""
        start = 0
        for catalog in self.catalogs:
            for part in _read_ahead(_batched(catalog.shards(columns))):
                yield part.append_column("position", pa.arange(start, start + len(part)))
                start += len(part)

    def run_parts(
        self, run: RunRow, columns: list[str], statuses: Sequence[str] = ()
    ) -> Iterator[pa.Table]:
        """With the columns of KEY. If `statuses` are given, only the rows that have one."""
        parts = self.history.rows(run, columns=["input_path", "status", *columns])
        for part in _read_ahead(_batched(parts)):
            if statuses:
                part = part.filter(pc.is_in(part["status"], pa.array(statuses)))
            archive_ids = pa.repeat(pa.scalar(run["archive_id"], pa.string()), len(part))
            names = _input_names(part["input_path"], run["input_root"] or "")
            yield part.append_column("archive_id", archive_ids).append_column("input_name", names)


def _batched(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Fewer and larger parts, because each query has a cost of its own."""
    held: list[pa.Table] = []
    for part in parts:
        held.append(part)
        if sum(map(len, held)) >= _BATCH_ROWS:
            yield pa.concat_tables(held)
            held = []
    if held:
        yield pa.concat_tables(held)


def _read_ahead(parts: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """The next part is read while the last one is counted."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = reader.submit(next, parts, None)
            yield part


def _input_names(paths: pa.ChunkedArray, root: str) -> pa.Array | pa.ChunkedArray:
    is_packed = pc.equal(pc.ascii_lower(pc.utf8_slice_codeunits(paths, -3)), ".gz")
    is_plain = pc.and_not(pc.starts_with(paths, f"{root}/"), is_packed)
    if root and pc.all(is_plain).as_py():  # the usual case, and quick
        return pc.binary_replace_slice(paths, 0, len(root.encode()) + 1, "")
    return pa.array(map(input_namer(root), paths.to_pylist()), pa.string())


def connect() -> duckdb.DuckDBPyConnection:
    """A database that downloads nothing, writes nothing and prints nothing."""
    config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
    database = duckdb.connect(config=config | {"threads": 1})  # more cost more, on parts so small
    return database.execute("SET enable_progress_bar = false")


def microseconds(run: RunRow) -> int:
    """A run's start, by which the catalog names it."""
    return round(run["started_at"].timestamp() * 1e6)


def covers_archive(entries: Entries, run: RunRow) -> bool:
    """Whether it took every input known by then, and was not given only that night's new ones."""
    return is_whole(run) and run["files"] >= entries.seen_by(run, "inputs")
