"""Where a report's Parquet files live, and reading and writing one of them.

Reads keep off Arrow's threads. One that lets go of a Python buffer while the interpreter exits
aborts the process.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from article_md import storage
from article_md.archive.lock import check_held
from article_md.archive.schema import SCHEMAS
from article_md.model.errors import RunError

# Page checksums leave the footer unguarded. So a checksum of the whole file stands before the
# footer, where readers ignore it, and where a program that rewrites the file drops it.
_CHECKSUM_LABEL = b"article-md crc32"
_CHECKSUM_SIZE = len(_CHECKSUM_LABEL) + 4

Warn = Callable[[str], None]


class DamagedFileError(Exception):
    """A stored file cannot be trusted. The message names it."""

    def __init__(self, address: str, cause: object) -> None:
        first_line = str(cause).partition("\n")[0].rstrip(". ")
        super().__init__(f"{address} is damaged ({first_line:.120})")


class MissingFileError(DamagedFileError):
    """A stored file is not there."""


class ReportStore:
    """A report folder. Names are paths below it."""

    is_durable = True

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._storage = storage.at(folder)

    def save(self, name: str, data: bytes) -> int:
        """Returns the file's fingerprint."""
        with storage.writing_in(self.folder, "--report-dir"):
            # Polars refuses a table's folder that holds a temporary file.
            return self._storage.write(f"{self.folder}/{name}", data, temporary_in=self.folder)

    def delete(self, names: Iterable[str]) -> None:
        addresses = [f"{self.folder}/{name}" for name in names]
        for address, error in self._storage.delete_together(addresses, self.folder).items():
            if not isinstance(error, FileNotFoundError):
                raise RunError(f"Cannot delete {address}: {storage.reason(error)}.")

    def read(self, name: str) -> bytes:
        address = f"{self.folder}/{name}"
        try:
            return self._storage.read(address)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise MissingFileError(address, storage.reason(error)) from None
        except OSError as error:  # it may be sound, so nothing may take its place
            raise RunError(f"Cannot read {address}: {storage.reason(error)}.") from None

    def load(self, name: str) -> "StoredFile":
        return StoredFile(f"{self.folder}/{name}", self.read(name))

    def is_on_disk(self, name: str) -> bool:
        """Whether `read` gives the stored file, and not a change that stays in memory."""
        return True

    def listing(self, subfolder: str) -> dict[str, int]:
        """The fingerprint of each file below a subfolder, by name."""
        found = storage.fingerprints_below(f"{self.folder}/{subfolder}")
        return {path[len(self.folder) + 1 :]: seen for path, seen in found.items()}

    def names(self, table: str) -> list[str]:
        return [name for name in self.listing(table) if name.endswith(".parquet")]


class LockedStore(ReportStore):
    """A report folder that is changed only while a lock is held."""

    def __init__(self, folder: str, claim: storage.Claim) -> None:
        super().__init__(folder)
        self._claim = claim

    def save(self, name: str, data: bytes) -> int:
        check_held(self._claim)
        return super().save(name, data)

    def delete(self, names: Iterable[str]) -> None:
        check_held(self._claim)
        super().delete(names)


class ScratchStore(ReportStore):
    """A report folder whose changes stay in memory, for a reader or a dry run."""

    is_durable = False

    def __init__(self, folder: str) -> None:
        super().__init__(folder)
        self._saved: dict[str, bytes] = {}
        self._deleted: set[str] = set()

    def save(self, name: str, data: bytes) -> int:
        self._saved[name] = data
        self._deleted.discard(name)
        return storage.UNKNOWN

    def delete(self, names: Iterable[str]) -> None:
        self._deleted.update(names)

    def read(self, name: str) -> bytes:
        return self._saved.get(name) or super().read(name)

    def is_on_disk(self, name: str) -> bool:
        return name not in self._saved

    def listing(self, subfolder: str) -> dict[str, int]:
        saved = (name for name in self._saved if name.startswith(f"{subfolder}/"))
        found = super().listing(subfolder) | dict.fromkeys(saved, storage.UNKNOWN)
        return {name: found[name] for name in sorted(found.keys() - self._deleted)}


def encoded(rows: pa.Table, notes: Mapping[str, str] | None = None) -> bytes:
    """A Parquet file with its checksum, and the notes in its footer."""
    buffer = pa.BufferOutputStream()
    with pq.ParquetWriter(
        buffer, rows.schema, compression="zstd", use_dictionary=False, write_page_checksum=True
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
        self.data = data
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

    def checked(self) -> Self:
        """The same file, for where only one that we wrote will do."""
        if not self.has_checksum:
            raise DamagedFileError(self.address, "it has no checksum")
        return self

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
