"""The database that the page is counted from, and the report's parts as its tables.

DuckDB is handed one part at a time, and never opens a file.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.naming import input_namer
from article_md.packing import PACKED_ARTICLE
from article_md.report.codes import FIELD_NAMES
from article_md.report.history import History
from article_md.report.rows import RunRow
from article_md.report.summary import is_whole

# Each has a bit in `missing`. A document cannot lack the others.
OPTIONAL_FIELDS = [name for name in FIELD_NAMES if name not in ("title", "original_url")]
KEY = "hash(archive_id, input_name)"


def bit_of(field: str) -> int:
    return 1 << OPTIONAL_FIELDS.index(field)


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

    def catalog_parts(self, columns: list[str]) -> Iterator[None]:
        """Each in turn is the table `part`."""
        for catalog in self.catalogs:
            for part in catalog.shards(["archive_id", "input_name", *columns]):
                self.database.register("part", part)
                yield

    def run_parts(self, run: RunRow, columns: list[str]) -> Iterator[None]:
        """Each in turn is the table `part`."""
        for part in self.history.rows(run, columns=["input_path", *columns]):
            archive_ids = pa.repeat(pa.scalar(run["archive_id"], pa.string()), len(part))
            names = _input_names(part["input_path"], run["input_root"] or "")
            part = part.append_column("archive_id", archive_ids).append_column("input_name", names)
            self.database.register("part", part)
            yield


def _input_names(paths: pa.ChunkedArray, root: str) -> pa.Array | pa.ChunkedArray:
    is_packed = pc.ends_with(pc.ascii_lower(paths), PACKED_ARTICLE)
    is_plain = pc.and_not(pc.starts_with(paths, f"{root}/"), is_packed)
    if root and pc.all(is_plain).as_py():  # the usual case, and quick
        return pc.utf8_slice_codeunits(paths, len(root) + 1)
    return pa.array(map(input_namer(root), paths.to_pylist()), pa.string())


def connect() -> duckdb.DuckDBPyConnection:
    """A database that downloads nothing, writes nothing and prints nothing."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
    return database.execute("SET enable_progress_bar = false")


def microseconds(run: RunRow) -> int:
    """A run's start, by which the catalog names it."""
    return round(run["started_at"].timestamp() * 1e6)


def covers_archive(entries: Entries, run: RunRow) -> bool:
    """Whether it took every input known by then, and was not given only that night's new ones."""
    return is_whole(run) and run["files"] >= entries.seen_by(run, "inputs")
