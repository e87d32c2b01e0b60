"""Writing records to their files, a group at a time."""

from concurrent.futures import ThreadPoolExecutor

from article_md import storage
from article_md.inputs.split.records import Record
from article_md.model.errors import RunError
from article_md.storage import local

# Each file of a group is open at once, and macOS allows a process 256.
_GROUP_FILES, _GROUP_BYTES = 128, 16 << 20
_REQUESTS_AT_ONCE = 8


class Output:
    """A folder of article files. One that is already there is left as it is."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.written = self.present = 0
        self._backend = storage.at(folder)
        self._held: dict[str, bytes] = {}
        self._held_bytes = 0
        try:
            self._backend.check_writable(folder)
        except OSError as error:
            raise self._cannot_write(error) from None
        self._backend.clear_abandoned(folder)

    def add(self, record: Record) -> None:
        address = f"{self.folder.rstrip('/')}/{record.name}"
        if address in self._held:
            self.present += 1
            return
        self._held[address] = record.data
        self._held_bytes += len(record.data)
        if len(self._held) >= _GROUP_FILES or self._held_bytes >= _GROUP_BYTES:
            self.flush()

    def flush(self) -> None:
        files, self._held, self._held_bytes = self._held, {}, 0
        write = self._write_to_bucket if storage.is_remote(self.folder) else self._write_to_disk
        try:
            written = write(files)
        except OSError as error:
            raise self._cannot_write(error) from None
        self.written += written
        self.present += len(files) - written

    def _write_to_disk(self, files: dict[str, bytes]) -> int:
        new = {path: data for path, data in files.items() if not local.is_readable_file(path)}
        for end in local.write_together(new, self.folder, lambda _: None).values():
            if isinstance(end, OSError):
                raise end
        return len(new)

    def _write_to_bucket(self, files: dict[str, bytes]) -> int:
        def write_if_new(address: str) -> bool:
            if self._backend.is_readable_file(address):
                return False
            self._backend.write(address, files[address], self.folder)
            return True

        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
            return sum(threads.map(write_if_new, files))

    def _cannot_write(self, error: OSError) -> RunError:
        fault = storage.folder_fault(error, "--output-dir")
        return RunError(f"Cannot write in {self.folder}: {fault}")
