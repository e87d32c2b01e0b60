"""Writing records to their files, a group at a time."""

from contextlib import AbstractContextManager
from datetime import datetime
from typing import NamedTuple

from article_md import storage
from article_md.inputs.split.dating import BatchDate
from article_md.inputs.split.records import Record

# Each file of a group is open at once, and macOS allows a process 256.
_GROUP_FILES, _GROUP_BYTES = 128, 16 << 20


class _Waiting(NamedTuple):
    address: str
    data: bytes
    batch: BatchDate
    moment: datetime


class Output:
    """A folder of article files. One that is already there keeps its content."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.written = self.present = 0
        self._backend = storage.at(folder)
        self._group: list[_Waiting] = []
        self._group_bytes = 0
        with self.writing():
            self._backend.check_writable(folder)
        storage.clear_abandoned(folder)

    def add(self, record: Record, batch: BatchDate, number: int) -> None:
        address = f"{self.folder.rstrip('/')}/{record.name}"
        self._group.append(_Waiting(address, record.data, batch, batch.of_record(number)))
        self._group_bytes += len(record.data)
        if len(self._group) >= _GROUP_FILES or self._group_bytes >= _GROUP_BYTES:
            self.flush()

    def flush(self) -> None:
        group, self._group, self._group_bytes = self._group, [], 0
        with self.writing():
            self._write(group)

    def _write(self, group: list[_Waiting]) -> None:
        files: dict[str, tuple[bytes, datetime]] = {}
        stored = self._backend.modified_times([waiting.address for waiting in group])
        for (address, data, batch, moment), stored_at in zip(group, stored, strict=True):
            known_data, known_at = files.get(address, (None, stored_at))
            if not known_at:
                self.written += 1
                files[address] = data, moment
                continue
            self.present += 1
            if known_at < moment and batch.may_redate(known_at):
                files[address] = known_data or self._backend.read(address), moment
        self._backend.write_dated(files, self.folder)

    def writing(self) -> AbstractContextManager[None]:
        return storage.writing_in(self.folder, "--output-dir")
