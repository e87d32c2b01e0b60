"""The files of one archive's catalog: shards of rows, and a head that has none.

A row stays in its shard, so a reader never sees it twice, and a run rewrites only the shards that
it changed. The head is written last, and says which runs the shards hold for certain.
"""

import json
from dataclasses import asdict, dataclass, field

import pyarrow as pa

from article_md.archive.schema import SCHEMAS
from article_md.archive.store import DamagedFileError, ReportStore, StoredFile, encoded

_NOTE = "article-md.head"
EMPTY = SCHEMAS["catalog"].empty_table()


@dataclass
class Head:
    output_dir: str = ""
    report_dir: str = ""
    input_roots: list[str] = field(default_factory=list)  # the archive's own is the first
    # The last run that the shards hold, and the last of format version 1, which has no sequence.
    sequence: int = 0
    first_format_run: str = ""
    shards: int = 0
    # Mount points above or among the inputs. Without one, its inputs are not taken for gone.
    mounts: list[str] = field(default_factory=list)
    is_being_rebuilt: bool = False


class Shards:
    """With `may_write` off, changes are kept in memory."""

    def __init__(self, store: ReportStore, archive_id: str, stored_names: list[str]) -> None:
        self.may_write = False
        self._store = store
        self._stem = f"catalog/{archive_id}"
        self._unwritten: dict[str, bytes] = {}
        numbers = (name.removeprefix(f"{self._stem}-").partition(".")[0] for name in stored_names)
        self.count = max((int(number) + 1 for number in numbers if number.isdecimal()), default=0)
        self.is_stored = self.count > 0 or f"{self._stem}.parquet" in stored_names

    def read_head(self) -> Head:
        file = self._load(f"{self._stem}.parquet")
        head = Head(**json.loads(file.note(_NOTE) or '{"is_being_rebuilt": true}'))
        self.count = max(self.count, head.shards)
        return head

    def write_head(self, head: Head) -> None:
        head.shards = self.count
        self._save(f"{self._stem}.parquet", encoded(EMPTY, {_NOTE: json.dumps(asdict(head))}))

    def read(self, number: int, columns: list[str] | None = None) -> pa.Table:
        return self._load(self._name(number)).read("catalog", columns)

    def write(self, number: int, rows: pa.Table) -> None:
        if not self.count and not self.is_stored:  # or a stop would leave shards with no head
            self.write_head(Head(is_being_rebuilt=True))
        self._save(self._name(number), encoded(rows))
        self.count = max(self.count, number + 1)

    def _name(self, number: int) -> str:
        return f"{self._stem}-{number:05d}.parquet"

    def _load(self, name: str) -> StoredFile:
        if name in self._unwritten:
            return StoredFile(name, self._unwritten[name])
        file = self._store.load(name)
        if not file.is_sealed:
            raise DamagedFileError(file.address, "it has no checksum")
        return file

    def _save(self, name: str, data: bytes) -> None:
        if self.may_write:
            self._store.save(name, data)
            self._unwritten.pop(name, None)
        else:
            self._unwritten[name] = data
