"""The files of one archive's catalog: shards of entries, and a head that has none.

An entry stays in its shard, so a reader never sees it twice, and a run rewrites only the shards
that it changed. The head is written last, and says which runs the shards hold for certain.
"""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any

import pyarrow as pa

from article_md import storage
from article_md.archive.lock import LOCK_LOST
from article_md.archive.rows import SCHEMA_VERSION
from article_md.archive.schema import SCHEMAS
from article_md.archive.store import DamagedFileError, ReportStore, StoredFile, encoded
from article_md.model.errors import RunError

EMPTY = SCHEMAS["catalog"].empty_table()
BEFORE_ANY_RUN = -(2**63)

_NOTE = "article-md.head"
_MOST_CACHED_BYTES, _MOST_DOWNLOADED_BYTES = 4 << 20, 48 << 20


@dataclass
class Head:
    """An archive's identity, and how far its catalog has got."""

    output_dir: str = ""
    output_folder: str | None = None  # its device and inode, which outlast a rename
    report_dir: str = ""
    input_root: str = ""  # the first that it had
    sequence: int = BEFORE_ANY_RUN  # of the last run that the shards hold
    recovered: int = 0  # the journals of runs up to this sequence have been read
    shards: int = 0
    is_being_rebuilt: bool = False
    format: int = SCHEMA_VERSION


class Shards:
    """Reads and writes those files. Without the lock's `claim`, changes are kept in memory."""

    def __init__(self, store: ReportStore, archive_id: str, stored_names: list[str]) -> None:
        self.claim: storage.Claim | None = None
        self._store = store
        self._stem = f"catalog/{archive_id}"
        self._unwritten: dict[str, bytes] = {}
        self._cached: dict[str, StoredFile] = {}
        numbers = (name.removeprefix(f"{self._stem}-").partition(".")[0] for name in stored_names)
        self.count = max((int(number) + 1 for number in numbers if number.isdecimal()), default=0)
        self.is_stored = self.count > 0 or f"{self._stem}.parquet" in stored_names

    def read_head(self) -> Head:
        stored: dict[str, Any] = {"format": 2} | self.read_head_note()
        stored.setdefault("input_root", next(iter(stored.get("input_roots", ())), ""))
        head = Head(**{key.name: stored[key.name] for key in fields(Head) if key.name in stored})
        self.count = max(self.count, head.shards)
        return head

    def read_head_note(self) -> dict[str, Any]:
        note = self._load(f"{self._stem}.parquet").note(_NOTE)
        return dict(json.loads(note)) if note else {"is_being_rebuilt": True}

    def write_head(self, head: Head) -> None:
        head.shards = self.count
        self._save(f"{self._stem}.parquet", encoded(EMPTY, {_NOTE: json.dumps(asdict(head))}))
        self.is_stored = True

    def read(self, number: int, columns: list[str] | None = None) -> pa.Table:
        return self._load(self._name(number)).read("catalog", columns)

    def format_of(self, number: int) -> int:
        return self._load(self._name(number)).format

    def write(self, number: int, rows: pa.Table) -> None:
        if not self.is_stored:  # or a stop would leave shards with no head
            self.write_head(Head(is_being_rebuilt=True))
        self._save(self._name(number), encoded(rows))
        self.count = max(self.count, number + 1)

    def _name(self, number: int) -> str:
        return f"{self._stem}-{number:05d}.parquet"

    def _load(self, name: str) -> StoredFile:
        if name in self._unwritten:
            return StoredFile(name, self._unwritten[name])
        file = self._cached.get(name) or self._store.load(name)
        if not file.has_checksum:
            raise DamagedFileError(file.address, "it has no checksum")
        room = _MOST_DOWNLOADED_BYTES if storage.is_remote(file.address) else _MOST_CACHED_BYTES
        if sum(each.size for each in self._cached.values()) < room:
            self._cached[name] = file  # a run reads each shard several times
        return file

    def _save(self, name: str, data: bytes) -> None:
        self._cached.pop(name, None)
        if self.claim is None:
            self._unwritten[name] = data
        elif self.claim.is_held():
            self._store.save(name, data)
            self._unwritten.pop(name, None)
        else:
            raise RunError(LOCK_LOST)
