"""A lock on a folder or a file, which the kernel frees when its holder ends."""

import errno
import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto

_TOKEN_BYTES = 32
_PATIENCE_SECONDS = 60
_BUSY = {errno.EAGAIN, errno.EACCES}  # SMB says EACCES
_UNSUPPORTED = {errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL}


class _Attempt(Enum):
    LOCKED = auto()
    BUSY = auto()
    UNSUPPORTED = auto()


@dataclass(frozen=True)
class FileClaim:
    """Proof of a lock on disk, by the token that its holder wrote. A folder can hold no token.

    Only the holder's own machine is sure to see its lock, and so to notice that it has died. On
    another, the claim lasts until somebody else takes the lock.
    """

    path: str
    inode: int
    token: bytes | None
    mount: tuple[str, int] | None  # None if the file system has no locks

    def is_held(self) -> bool:
        try:
            descriptor = os.open(self.path, os.O_RDONLY)  # unlike stat, this passes NFS's cache
            try:
                return self._matches(descriptor)
            finally:
                os.close(descriptor)
        except OSError:
            return False

    def _matches(self, descriptor: int) -> bool:
        token = _read_token(descriptor)
        if token is not None and token != self.token:
            return False
        if _mount_of(descriptor) != self.mount:
            return True
        is_same_file = os.fstat(descriptor).st_ino == self.inode
        return is_same_file and _try_to_lock(descriptor, fcntl.LOCK_SH) is _Attempt.BUSY


class FileLock:
    def __init__(self, path: str) -> None:
        self._path = path
        self._held: tuple[int, FileClaim] | None = None

    def acquire(self) -> bool:
        if self._held:
            return True
        descriptor = self._open()
        try:
            attempt = _try_to_lock(descriptor, fcntl.LOCK_EX)
            # A holder removes the file as it leaves, so ours may no longer be the one at the path.
            if attempt is not _Attempt.BUSY and self._is_at_path(descriptor):
                self._held = descriptor, self._sign(descriptor, attempt)
        finally:
            if not self._held:
                os.close(descriptor)
        return self._held is not None

    def claim(self) -> FileClaim:
        if not self._held:
            raise RuntimeError(f"{self._path} is not locked")
        return self._held[1]

    def release(self) -> None:
        if not self._held:
            return
        (descriptor, claim), self._held = self._held, None
        with suppress(OSError):
            is_ours = self._is_at_path(descriptor) and _read_token(descriptor) == claim.token
            if is_ours and not os.path.isdir(self._path):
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

    def _sign(self, descriptor: int, attempt: _Attempt) -> FileClaim:
        """Write a new token. On a mount with no locks, this is what stops an earlier holder."""
        with suppress(OSError):  # a folder, another user's file, or a full disk
            os.pwrite(descriptor, os.urandom(_TOKEN_BYTES // 2).hex().encode(), 0)
            os.fsync(descriptor)
        mount = _mount_of(descriptor) if attempt is _Attempt.LOCKED else None
        return FileClaim(self._path, os.fstat(descriptor).st_ino, _read_token(descriptor), mount)

    def _is_at_path(self, descriptor: int) -> bool:
        try:
            return os.path.samestat(os.fstat(descriptor), os.stat(self._path))
        except FileNotFoundError:
            return False


@contextmanager
def holding(path: str) -> Iterator[None]:
    """Wait for a lock on an existing file, which is left as it is. The holder may replace it."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        # NFS locks need write access.
        descriptor = os.open(path, os.O_RDWR if os.access(path, os.W_OK) else os.O_RDONLY)
        try:
            is_free = _try_to_lock(descriptor, fcntl.LOCK_EX) is not _Attempt.BUSY
            if is_free and os.path.samestat(os.fstat(descriptor), os.stat(path)):
                yield
                return
        finally:
            os.close(descriptor)
        time.sleep(0.01)
    raise OSError(errno.EBUSY, "Another process keeps it locked")


def _mount_of(descriptor: int) -> tuple[str, int]:
    return os.uname().nodename, os.fstat(descriptor).st_dev


def _read_token(descriptor: int) -> bytes | None:
    try:
        return os.pread(descriptor, _TOKEN_BYTES, 0)
    except (IsADirectoryError, PermissionError):  # on SMB, only its holder can read a locked file
        return None


def _try_to_lock(descriptor: int, kind: int) -> _Attempt:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in _BUSY:
            return _Attempt.BUSY
        if error.errno in _UNSUPPORTED:  # a mount with no locks must not bar every run
            return _Attempt.UNSUPPORTED
        if error.errno != errno.EBADF:
            raise
        # NFS gives an exclusive lock only to a writer, which a folder never has.
        if os.path.isdir(descriptor):
            return _Attempt.UNSUPPORTED
        if kind == fcntl.LOCK_EX and _try_to_lock(descriptor, fcntl.LOCK_SH) is _Attempt.BUSY:
            return _Attempt.BUSY
        cause = "Another user's run left this file. Delete it, or make it writable"
        raise PermissionError(errno.EACCES, cause) from None
    return _Attempt.LOCKED
