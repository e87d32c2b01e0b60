"""Where a report's Parquet files live, and reading and writing one of them.

Reads keep off Arrow's threads. One that lets go of a Python buffer while the interpreter exits
aborts the process.
"""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from article_md import storage
from article_md.archive.schema import SCHEMAS
from article_md.model.errors import RunError

# Page checksums leave the footer unguarded. So a checksum of the whole file stands before the
# footer, where readers ignore it, and where a program that rewrites the file drops it.
_CHECKSUM_LABEL = b"article-md crc32"
_CHECKSUM_SIZE = len(_CHECKSUM_LABEL) + 4


class DamagedFileError(Exception):
    """A stored file cannot be trusted. The message names it."""

    def __init__(self, address: str, cause: object) -> None:
        first_line = str(cause).partition("\n")[0].rstrip(". ")
        super().__init__(f"{address} is damaged ({first_line:.120})")


class ReportStore:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._storage = storage.at(folder)

    def save(self, name: str, data: bytes) -> None:
        with storage.writing_in(self.folder, "--report-dir"):
            # Polars refuses a table's folder that holds a temporary file.
            self._storage.write(f"{self.folder}/{name}", data, temporary_in=self.folder)

    def load(self, name: str) -> "StoredFile":
        address = f"{self.folder}/{name}"
        try:
            return StoredFile(address, self._storage.read(address))
        except FileNotFoundError as error:
            raise DamagedFileError(address, storage.reason(error)) from None
        except OSError as error:  # it may be sound, so nothing may take its place
            raise RunError(f"Cannot read {address}: {storage.reason(error)}.") from None

    def names(self, table: str) -> list[str]:
        """The table's files, as paths below the report folder."""
        found = storage.files_below(f"{self.folder}/{table}")
        return [path[len(self.folder) + 1 :] for path in found if path.endswith(".parquet")]


def encoded(rows: pa.Table, notes: Mapping[str, str] | None = None) -> bytes:
    """A Parquet file with its checksum, and the notes in its footer."""
    buffer = pa.BufferOutputStream()
    with pq.ParquetWriter(
        buffer, rows.schema, compression="zstd", write_page_checksum=True
    ) as writer:
        writer.write_table(rows)
        if notes:
            writer.add_key_value_metadata(notes)
    data = buffer.getvalue().to_pybytes()
    footer = _footer_start(data)
    return b"".join((data[:footer], _CHECKSUM_LABEL, zlib.crc32(data).to_bytes(4), data[footer:]))


def _footer_start(data: bytes) -> int:
    return len(data) - 8 - int.from_bytes(data[-8:-4], "little")


class StoredFile:
    """A Parquet file of any release. Any fault in it is a DamagedFileError."""

    def __init__(self, address: str, data: bytes) -> None:
        self.address = address
        self.size = len(data)
        footer = _footer_start(data)
        label = footer - _CHECKSUM_SIZE
        self.has_checksum = label > 0 and data.startswith(_CHECKSUM_LABEL, label)
        if self.has_checksum:
            checksum = zlib.crc32(data[footer:], zlib.crc32(memoryview(data)[:label]))
            if checksum.to_bytes(4) != data[footer - 4 : footer]:
                raise DamagedFileError(address, "its checksum is wrong")
        with self._naming_damage():
            self._file = pq.ParquetFile(pa.BufferReader(data), pre_buffer=False)
            self._schema = self._file.schema_arrow  # which is built anew each time it is asked for

    @property
    def format(self) -> int:
        """The `schema_version` of its columns."""
        with self._naming_damage():
            return int((self._schema.metadata or {}).get(b"schema_version", 0))

    def note(self, key: str) -> bytes | None:
        note: bytes | None = (self._file.metadata.metadata or {}).get(key.encode())
        return note

    def read(self, table: str, names: list[str] | None = None) -> pa.Table:
        """Today's columns. One that the file lacks is null."""
        schema = SCHEMAS[table]
        if names:
            schema = pa.schema(map(schema.field, names))
        with self._naming_damage():
            present = set(self._schema.names)
            stored = self._file.read([n for n in schema.names if n in present], use_threads=False)
            columns = [
                stored[field.name] if field.name in present else pa.nulls(len(stored), field.type)
                for field in schema
            ]
            rows = pa.table(columns, schema=schema)
            if not self.has_checksum:
                _check_values(rows)
        return rows

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, OverflowError, KeyError, pa.ArrowException) as error:
            raise DamagedFileError(self.address, error) from None


def _check_values(rows: pa.Table) -> None:
    """What can be checked in a file with no checksum."""
    rows.validate(full=True)
    for field, column in zip(rows.schema, rows.columns, strict=True):
        if field.name in ("run_id", "started_at", "input_path", "status") and column.null_count:
            raise ValueError(f"it has no {field.name}")
        if pa.types.is_temporal(field.type):
            pc.min_max(column).as_py()  # raises for a time that no calendar has
