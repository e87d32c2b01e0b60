"""Folders on a disk or in a bucket, read and written alike, without the product's own code."""

import shutil
from contextlib import suppress


class OnDisk:
    env = None

    def __init__(self, home):
        self.home = home

    def address(self, folder):
        return str(self.home / folder)

    def read(self, folder):
        """Its files, by their names below it."""
        top = self.home / folder
        files = (path for path in top.rglob("*") if path.is_file())
        return {path.relative_to(top).as_posix(): path.read_bytes() for path in files}

    def write(self, folder, name, data):
        """None deletes the file, and a subfolder that it leaves empty."""
        path = self.home / folder / name
        if data is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            return
        path.unlink(missing_ok=True)
        if "/" in name:
            with suppress(OSError):
                path.parent.rmdir()

    def delete(self, folder):
        shutil.rmtree(self.home / folder, ignore_errors=True)

    def free_locks(self, folder):
        """They end with their holder."""


class InBucket:
    def __init__(self, bucket):
        self._bucket, self.env = bucket, bucket.settings

    def address(self, folder):
        return f"{self._bucket.url}/{folder}"

    def read(self, folder):
        return self._bucket.read(folder)

    def write(self, folder, name, data):
        if data is None:
            self._bucket.delete([name], folder)
        else:
            self._bucket.upload({name: data}, folder)

    def delete(self, folder):
        if names := list(self.read(folder)):
            self._bucket.delete(names, folder)

    def free_locks(self, folder):
        """In place of waiting for a killed run's lease to end."""
        locks = (name for name in self.read(folder) if name.startswith(".lock-"))
        self._bucket.upload(dict.fromkeys(locks, b""), folder)
