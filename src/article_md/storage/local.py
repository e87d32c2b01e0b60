"""Storage on a local or mounted file system."""

import errno
import fcntl
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import BinaryIO

from article_md.storage import fingerprint
from article_md.storage.faults import is_transient
from article_md.storage.local_lock import FileLock

_TEMPORARY = re.compile(r"\..+\.(?:(?:md|parquet)\.[^.]+|json\.[0-9a-f]{12})\.tmp", re.DOTALL)
# With the dots, the unique part and the endings, a temporary name still fits in 255 bytes.
_MAX_STEM_BYTES = 200
# A name here, such as /dev/stdout, is a stream even when it leads to a regular file.
_STREAM_FOLDERS = {"/dev", "/dev/fd", "/proc/self/fd"}


def absolute(path: str, base: str | None) -> str:
    path = os.path.join(base or os.getcwd(), os.path.expanduser(path) if path[:1] == "~" else path)
    if "/../" in path and "\0" not in path:
        # After a symbolic link, `..` does not lead back to where the link stands.
        head, _, tail = path.rpartition("/../")
        real = os.path.realpath(f"{head}/..")
        if real != os.path.realpath(os.path.normpath(f"{head}/..")):
            path = f"{real}/{tail}"
    return "/" + os.path.normpath(path).lstrip("/")


def read(address: str, limit: int | None = None) -> bytes:
    if "\0" in address:
        raise OSError(errno.EINVAL, "The path holds a NUL character")
    status = os.stat(address)
    _require_regular(status)
    if limit is not None and status.st_size > limit:
        raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
    with open(address, "rb", buffering=0) as file:
        return file.read()


def _require_regular(status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise OSError(errno.EINVAL, "It is a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        # Like a file that may only be written, it has no content to compare a new one with.
        raise PermissionError(errno.EACCES, "It is a pipe, socket or device, not a file")


def open_stream(address: str) -> BinaryIO:
    return open(address, "rb")


def write(address: str, data: bytes, root: str | None = None) -> int:
    if root is None and _is_stream(address):
        with open(address, "wb") as stream:
            stream.write(data)
        return fingerprint.UNKNOWN
    *_, written = _write_in_steps(address, data, root)
    return written or fingerprint.UNKNOWN


def _is_stream(address: str) -> bool:
    if not os.path.exists(address):
        return False
    return not os.path.isfile(address) or os.path.dirname(address) in _STREAM_FOLDERS


def write_together(
    files: Mapping[str, bytes], root: str | None, before_step: Callable[[str], None]
) -> dict[str, int | OSError]:
    """Take each step for all the files before the next, so that they wait for the disk once.

    `before_step` is told whose step is next. Returns each file's fingerprint, or its error.
    """
    writes = {address: _write_in_steps(address, data, root) for address, data in files.items()}
    ends: dict[str, int | OSError] = {}
    while writes:
        for address, steps in list(writes.items()):
            before_step(address)
            try:
                end: int | OSError | None = next(steps)
            except OSError as error:
                end = error
            if end is not None:
                ends[address] = end
                del writes[address]
    return ends


def _write_in_steps(address: str, data: bytes, root: str | None) -> Iterator[int | None]:
    """Yields None between the steps, and at last the fingerprint."""
    folder, name = os.path.split(address)
    if root is not None:
        _refuse_links(folder, root)
    mode = _mode_to_keep(address)
    _make_folder(folder)
    with temporary(folder, name) as (path, file):
        if mode is not None:
            with suppress(OSError):  # some mounts have no modes
                os.fchmod(file.fileno(), mode)
        file.write(data)
        file.flush()
        yield None
        if sys.platform == "linux":  # this starts the disk writing, and does not wait for it
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        yield None
        os.fsync(file.fileno())
        yield None
        os.replace(path, address)
        status = os.fstat(file.fileno())
    yield fingerprint.of_status(status, None)


def _mode_to_keep(address: str) -> int | None:
    try:
        status = os.stat(address)
    except (FileNotFoundError, PermissionError):
        return None
    _require_regular(status)
    return status.st_mode & 0o777


def _make_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)


@contextmanager
def temporary(folder: str, name: str) -> Iterator[tuple[str, BinaryIO]]:
    """A hidden file that is locked while its writer lives, and removed on any error."""
    stem, ending = os.path.splitext(name)
    stem = os.fsencode(stem)[:_MAX_STEM_BYTES].decode(errors="ignore")
    path = os.path.join(folder, f".{stem}{ending[:20]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(path, "xb") as file:
            with suppress(OSError):  # some network mounts have no locks
                fcntl.flock(file, fcntl.LOCK_EX)
            if os.fstat(file.fileno()).st_nlink == 0:
                raise OSError(errno.EAGAIN, "Another run cleared the file before it was locked")
            yield path, file
    except BaseException:
        with suppress(OSError):
            os.unlink(path)
        raise


def _refuse_links(folder: str, root: str) -> None:
    while len(folder) > len(root):
        if os.path.islink(folder):
            raise OSError(errno.ELOOP, f"{folder} is a symbolic link, which may lead elsewhere")
        folder = os.path.dirname(folder)


def fingerprints(addresses: list[str]) -> list[int]:
    found, now = [], time.time_ns()
    for address in addresses:
        try:
            found.append(fingerprint.of_status(os.stat(address), now))
        except (FileNotFoundError, NotADirectoryError):
            found.append(fingerprint.ABSENT)
        except (OSError, ValueError):
            found.append(fingerprint.UNKNOWN)
    return found


def is_absent(address: str) -> bool:
    """A link that leads nowhere may lead to a disk that is not there, so it proves nothing."""
    try:
        os.lstat(address)
    except (FileNotFoundError, NotADirectoryError):
        folder = os.path.dirname(address)
        return os.path.exists(folder) or is_absent(folder)
    except (OSError, ValueError):
        pass
    return False


def delete(address: str, root: str) -> None:
    folder = os.path.dirname(address)
    _refuse_links(folder, root)
    os.unlink(address)
    with suppress(OSError):
        while len(folder) > len(root):
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def is_readable_file(address: str) -> bool:
    return os.path.isfile(address) and os.access(address, os.R_OK)


def is_folder(address: str) -> bool:
    return os.path.isdir(address)


def walk(folder: str, hidden: bool = False, unreadable: list[str] | None = None) -> Iterator[str]:
    return _walk(folder.rstrip("/"), hidden, unreadable, frozenset())


def _walk(
    folder: str, hidden: bool, unreadable: list[str] | None, above: frozenset[str]
) -> Iterator[str]:
    real = os.path.realpath(folder + "/")
    if real in above:
        return  # a symbolic link back up the tree
    try:
        with os.scandir(folder + "/") as entries:
            # The slash makes the order that of whole paths, as in a bucket's listing.
            found = [e.name + "/" * _is_folder(e) for e in entries if hidden or e.name[0] != "."]
    except OSError:
        if unreadable is None or not above:
            raise
        unreadable.append(folder)
        return
    for name in sorted(found):
        if name.endswith("/"):
            yield from _walk(f"{folder}/{name[:-1]}", hidden, unreadable, above | {real})
        else:
            yield f"{folder}/{name}"


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself, which is then reported like any unreadable file
        return False


def check_writable(folder: str) -> None:
    _make_folder(folder)
    _write_and_remove(folder)


def _write_and_remove(folder: str) -> None:
    with temporary(folder, "probe.md") as (path, file):
        file.write(b"\n")
        file.flush()
        os.fsync(file.fileno())
        os.unlink(path)


def probe(address: str, writing: bool) -> None:
    folder = os.path.dirname(address)
    try:
        if writing:
            _write_and_remove(_nearest_existing(folder))
        else:
            read(os.path.join(folder, ".article-md-probe.json"))
    except OSError as error:
        if is_transient(error):
            raise


def _nearest_existing(folder: str) -> str:
    try:
        os.stat(folder)
    except FileNotFoundError:
        return _nearest_existing(os.path.dirname(folder) or ".")
    return folder


def lock(address: str) -> FileLock:
    return FileLock(address)


def clear_abandoned(folder: str) -> None:
    for holder, _, files in os.walk(folder):
        for name in files:
            if name.endswith(".tmp") and _TEMPORARY.fullmatch(name):
                path = os.path.join(holder, name)
                with suppress(OSError), open(path, "r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    os.unlink(path)
