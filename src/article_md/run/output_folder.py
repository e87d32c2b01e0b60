"""The one listing that a whole run makes of its output folder."""

from contextlib import suppress
from functools import cached_property
from itertools import islice, repeat

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.input_state import HAS_DOCUMENT
from article_md.archive.rows import storable
from article_md.storage import local

_FILES_AT_ONCE = 50_000
_LISTING = pa.schema([("name", pa.string()), ("fingerprint", pa.int64())])


class OutputFolder:
    """The output folder's files.

    A bucket is listed as the run is planned, and a disk at its end.
    """

    def __init__(self, address: str, is_whole_run: bool, may_write: bool) -> None:
        self.was_swept = False
        self._address = address
        self._start = len(address.rstrip("/")) + 1
        self._has_fingerprints = is_whole_run and storage.is_remote(address)
        self._may_write = may_write

    def fingerprints(self, addresses: list[str]) -> list[int]:
        if not self._has_fingerprints or self._listing is None:
            return storage.fingerprints(addresses)
        names = pa.array([address[self._start :] for address in addresses], pa.string())
        listed = self._listing.filter(pc.is_in(self._listing["name"], names))
        found = listed["fingerprint"].take(pc.index_in(names, listed["name"]))
        return list(found.fill_null(storage.ABSENT).to_pylist())

    def strays(self, catalog: Catalog) -> list[str]:
        """The names of the Markdown files that are no entry's document."""
        if self._listing is None:
            return []
        names = self._listing["name"].combine_chunks()
        del self._listing
        for known in catalog.inputs.scan(["output_name"], HAS_DOCUMENT):
            names = names.filter(pc.invert(pc.is_in(names, known[0])))
        return sorted(names.to_pylist())

    @cached_property
    def _listing(self) -> pa.Table | None:
        """On disk, the same walk clears the temporary files of writers that died."""
        self.was_swept = self._may_write and not storage.is_remote(self._address)
        with (
            storage.trying_to(f"list {self._address}"),
            suppress(FileNotFoundError, PermissionError),
        ):
            files = storage.at(self._address).listing(self._address, unreadable=[])
            if self.was_swept:
                files = zip(local.sweep(self._address), repeat(storage.UNKNOWN))
            rows = ((storable(p[self._start :]), seen) for p, seen in files if p.endswith(".md"))
            parts = [_LISTING.empty_table()]
            while found := list(islice(rows, _FILES_AT_ONCE)):
                parts.append(pa.table(list(zip(*found, strict=True)), schema=_LISTING))
            return pa.concat_tables(parts)
        return None
