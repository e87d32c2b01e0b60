"""Where a report's Parquet files live, and reading and writing one of them.

Reads keep off Arrow's threads. One that lets go of a Python buffer while the interpreter exits
aborts the process.
"""

from collections.abc import Iterator
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq

from article_md import storage
from article_md.errors import RunError
from article_md.report.schema import SCHEMAS

_PARTITION = "run_date="


class ReportStore:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._storage = storage.at(folder)

    def write(self, table: str, day: date, name: str, rows: pa.Table) -> None:
        buffer = pa.BufferOutputStream()
        pq.write_table(rows, buffer, compression="zstd")
        address = f"{self.folder}/{table}/{_PARTITION}{day}/{name}.parquet"
        try:
            self._storage.write(address, buffer.getvalue().to_pybytes())
        except OSError as error:
            fault = storage.folder_fault(error, "--report-dir")
            raise RunError(f"Cannot write the report in {self.folder}: {fault}") from None

    def newest_first(self, table: str) -> Iterator[str]:
        """The table's files. A day's folder is listed only when the reader gets that far."""
        days = (name for name in self._names(table) if name.startswith(_PARTITION))
        for day in sorted(days, reverse=True):
            for name in sorted(self._names(f"{table}/{day}"), reverse=True):
                if name.endswith(".parquet") and not name.startswith("."):
                    yield f"{self.folder}/{table}/{day}/{name}"

    def open(self, address: str) -> pq.ParquetFile:
        try:
            return pq.ParquetFile(pa.BufferReader(self._storage.read(address)), pre_buffer=False)
        except (OSError, pa.ArrowException) as error:
            raise RunError(f"Cannot read the report file {address}: {error}") from None

    def _names(self, folder: str) -> list[str]:
        try:
            return self._storage.names(f"{self.folder}/{folder}")
        except OSError as error:
            raise RunError(f"Cannot list {self.folder}: {storage.reason(error)}.") from None


def read_columns(file: pq.ParquetFile, table: str, names: list[str] | None = None) -> pa.Table:
    """Today's columns from a file of any release. One that it lacks is null."""
    schema = SCHEMAS[table]
    names = names or schema.names
    present = set(file.schema_arrow.names)
    stored = file.read([name for name in names if name in present], use_threads=False)
    return pa.table(
        {
            name: stored[name]
            if name in present
            else pa.nulls(len(stored), schema.field(name).type)
            for name in names
        }
    )
