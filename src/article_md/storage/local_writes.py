"""Writing and deleting on disk: whole or not at all, and proof against a power cut once done."""

import errno
import fcntl
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import BinaryIO

from article_md.storage import fingerprint
from article_md.storage.faults import require_regular

_TEMPORARY = re.compile(r"\..*\.article-md-[0-9a-f]{12}\.tmp", re.DOTALL)
# With the dots, the unique part and the ending, a temporary name still fits in 255 bytes.
_MAX_NAME_BYTES = 200
# A name here, such as /dev/stdout, is a stream even when it leads to a regular file.
_STREAM_FOLDERS = {"/dev", "/dev/fd", "/proc/self/fd"}
# A folder that may not be read, or whose file system has no such call.
_CANNOT_SYNC = {errno.EACCES, errno.EPERM, errno.EBADF, errno.EINVAL, errno.ENOSYS, errno.ENOTSUP}


def write(
    address: str, data: bytes, root: str | None = None, temporary_in: str | None = None
) -> int:
    if root is None and _is_stream(address):
        with open(address, "wb") as stream:
            stream.write(data)
        return fingerprint.UNKNOWN
    try:
        *_, written = _write_in_steps(address, data, root, temporary_in)
    except OSError as error:
        if error.errno != errno.EXDEV or temporary_in is None:
            raise
        return write(address, data, root)  # the two folders are on different mounts
    sync_folder(os.path.dirname(address))
    return written or fingerprint.UNKNOWN


def create(address: str, data: bytes) -> None:
    make_folder(os.path.dirname(address))
    open(address, "xb").close()  # takes the name
    try:
        write(address, data)
    except BaseException:
        with suppress(OSError):
            os.unlink(address)
        raise


def _is_stream(address: str) -> bool:
    if not os.path.exists(address):
        return False
    return not os.path.isfile(address) or os.path.dirname(address) in _STREAM_FOLDERS


def write_together(
    files: Mapping[str, bytes], root: str | None, before_step: Callable[[str], object]
) -> dict[str, int | OSError]:
    """Take each step for all the files before the next, so that they wait for the disk once.

    `before_step` is told whose step is next. Returns each file's fingerprint, or its error.
    """
    writes = {address: _write_in_steps(address, data, root) for address, data in files.items()}
    return _step_together(writes, before_step)


def write_dated(files: Mapping[str, tuple[bytes, datetime]], root: str) -> None:
    writes = {
        address: _write_in_steps(address, data, root, modified=modified)
        for address, (data, modified) in files.items()
    }
    for end in _step_together(writes, lambda _: None).values():
        if isinstance(end, OSError):
            raise end


def _step_together(
    writes: dict[str, Iterator[int | None]], before_step: Callable[[str], object]
) -> dict[str, int | OSError]:
    ends: dict[str, int | OSError] = {}
    changed = defaultdict(list)
    while writes:
        for address, steps in list(writes.items()):
            before_step(address)
            try:
                if (written := next(steps)) is None:
                    continue
                ends[address] = written
                changed[os.path.dirname(address)].append(address)
            except OSError as error:
                ends[address] = error
            del writes[address]
    return ends | _sync_folders(changed)


def _write_in_steps(
    address: str,
    data: bytes,
    root: str | None,
    temporary_in: str | None = None,
    modified: datetime | None = None,
) -> Iterator[int | None]:
    """Yields None between the steps, and at last the fingerprint."""
    folder, name = os.path.split(address)
    if root is not None:
        _refuse_links(folder, root)
    mode = _mode_to_keep(address)
    make_folder(folder)
    if temporary_in:
        make_folder(temporary_in)
    with temporary(temporary_in or folder, name) as (path, file):
        if mode is not None:
            with suppress(OSError):  # some mounts have no modes
                os.fchmod(file.fileno(), mode)
        file.write(data)
        file.flush()
        if modified:
            nanoseconds = round(modified.timestamp() * 10**6) * 1000
            os.utime(file.fileno(), ns=(nanoseconds, nanoseconds))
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
    require_regular(status)
    return status.st_mode & 0o777


def _refuse_links(folder: str, root: str) -> None:
    while len(folder) > len(root):
        if os.path.islink(folder):
            raise OSError(errno.ELOOP, f"{folder} is a symbolic link, which may lead elsewhere")
        folder = os.path.dirname(folder)


def delete_together(addresses: list[str], root: str) -> dict[str, OSError]:
    errors, changed = {}, defaultdict(list)
    for address in addresses:
        try:
            changed[_unlink(address, root)].append(address)
        except OSError as error:
            errors[address] = error
    return errors | _sync_folders(changed)


def _unlink(address: str, root: str) -> str:
    """Remove a file and the folders that this empties. Returns the nearest one that is left."""
    folder = os.path.dirname(address)
    _refuse_links(folder, root)
    os.unlink(address)
    with suppress(OSError):
        while len(folder) > len(root):
            os.rmdir(folder)
            folder = os.path.dirname(folder)
    return folder


def make_folder(folder: str) -> None:
    """Make a folder and its missing parents, and sync each one's name."""
    parents = []
    above = folder
    while above and not os.path.isdir(above):
        above = os.path.dirname(above)
        parents.append(above)
    if parents:
        os.makedirs(folder, exist_ok=True)
        for parent in parents:
            sync_folder(parent)


def sync_folder(folder: str) -> None:
    """Wait until a folder's names are on the disk. Syncing a file does not see to its name."""
    try:
        descriptor = os.open(folder or ".", os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise


def _sync_folders(changed: Mapping[str, list[str]]) -> dict[str, OSError]:
    """Takes the changed files by folder. A folder's error is that of each file in it."""
    errors: dict[str, OSError] = {}
    for folder, addresses in changed.items():
        try:
            with suppress(FileNotFoundError):  # emptied and removed, so its parent is synced
                sync_folder(folder)
        except OSError as error:
            errors |= dict.fromkeys(addresses, error)
    return errors


@contextmanager
def temporary(folder: str, name: str) -> Iterator[tuple[str, BinaryIO]]:
    """A hidden file that is locked while its writer lives, and removed on any error."""
    name = os.fsencode(name)[:_MAX_NAME_BYTES].decode(errors="ignore")
    path = os.path.join(folder, f".{name}.article-md-{os.urandom(6).hex()}.tmp")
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


def sweep(folder: str) -> Iterator[str]:
    """The files below a folder that are not hidden. Abandoned temporary ones go on the way."""
    for holder, _, names in os.walk(folder):
        is_hidden = "/." in holder[len(folder) :]
        for name in names:
            path = f"{holder}/{name}"
            if name[0] != "." and not is_hidden:
                yield path
            elif _TEMPORARY.fullmatch(name):
                with suppress(OSError), open(path, "r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    os.unlink(path)


def check_writable(folder: str) -> None:
    make_folder(folder)
    write_and_remove(folder)


def write_and_remove(folder: str) -> None:
    with temporary(folder, "probe.md") as (path, file):
        file.write(b"\n")
        file.flush()
        os.fsync(file.fileno())
        os.unlink(path)
