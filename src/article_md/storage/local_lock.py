"""A lock on a folder or a file, which the kernel frees when its holder ends."""

import fcntl
import os
from contextlib import suppress


class FileLock:
    def __init__(self, path: str) -> None:
        self._path = path
        self._descriptor: int | None = None

    def acquire(self) -> bool:
        if self._descriptor is not None:
            return True
        descriptor = self._open()
        try:
            # A holder removes the file as it leaves, so ours may no longer be the one at the path.
            if _try_to_lock(descriptor) and self._is_at_path(descriptor):
                self._descriptor = descriptor
        finally:
            if self._descriptor is None:
                os.close(descriptor)
        return self._descriptor is not None

    def release(self) -> None:
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is None:
            return
        with suppress(OSError):
            if not os.path.isdir(self._path) and self._is_at_path(descriptor):
                os.unlink(self._path)
        with suppress(OSError):
            os.close(descriptor)

    def _open(self) -> int:
        if os.path.isdir(self._path):
            return os.open(self._path, os.O_RDONLY)
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        try:
            return os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)  # NFS locks need write access
        except PermissionError:  # another user's file
            return os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o666)

    def _is_at_path(self, descriptor: int) -> bool:
        try:
            return os.path.samestat(os.fstat(descriptor), os.stat(self._path))
        except FileNotFoundError:
            return False


def _try_to_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:  # a mount with no locks must not bar every run
        return True
    return True
