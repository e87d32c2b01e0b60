"""Decoded shards of the catalog, kept between runs by a process that makes many small ones."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from article_md import storage
from article_md.archive.schema import SCHEMAS
from article_md.archive.store import ReportStore, StoredFile

_MOST_SHARDS = 40  # each takes about 15 MB


class _DecodedFile(StoredFile):
    """It decodes each column once, unless whole rows are read."""

    def __init__(self, address: str, data: bytes) -> None:
        super().__init__(address, data)
        self._columns: dict[str, pa.ChunkedArray] = {}
        self._decoding = threading.Lock()

    def read(self, table: str, names: list[str] | None = None) -> pa.Table:
        with self._decoding:
            if not names or len(names) == len(SCHEMAS[table]):
                return super().read(table, names)
            if new := [name for name in names if name not in self._columns]:
                self._columns |= zip(new, super().read(table, new).columns, strict=True)
        schema = pa.schema(map(SCHEMAS[table].field, names))
        return pa.table([self._columns[name] for name in names], schema=schema)


_kept: dict[str, tuple[int, StoredFile]] | None = None  # by address, with its fingerprint


@contextmanager
def remembering_shards() -> Iterator[None]:
    global _kept
    _kept = {}
    try:
        yield
    finally:
        _kept = None


def load_shard(store: ReportStore, name: str) -> StoredFile:
    if (kept := _kept) is None or not store.is_on_disk(name):
        return store.load(name)
    address = f"{store.folder}/{name}"
    [fingerprint] = storage.fingerprints([address])  # first, so that a later change shows
    if address in kept and kept[address][0] == fingerprint != storage.UNKNOWN:
        return kept[address][1]
    file = _DecodedFile(address, store.read(name))
    if address in kept or len(kept) < _MOST_SHARDS:
        kept[address] = fingerprint, file
    return file
