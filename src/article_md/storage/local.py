"""Storage on a local or mounted file system."""

import errno
import os
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import repeat
from typing import BinaryIO

from article_md.storage import fingerprint
from article_md.storage.faults import is_transient, require_regular
from article_md.storage.local_lock import FileLock
from article_md.storage.local_writes import check_writable as check_writable
from article_md.storage.local_writes import create as create
from article_md.storage.local_writes import delete_together as delete_together
from article_md.storage.local_writes import sweep as sweep
from article_md.storage.local_writes import write as write
from article_md.storage.local_writes import write_and_remove
from article_md.storage.local_writes import write_dated as write_dated
from article_md.storage.local_writes import write_together as write_together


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
    return read_dated(address, limit)[0]


def read_dated(address: str, limit: int | None = None) -> tuple[bytes, datetime]:
    try:
        status = os.stat(address)
    except UnicodeEncodeError:
        raise OSError(errno.EINVAL, "This locale cannot spell the path. Use a UTF-8 one") from None
    except ValueError:
        raise OSError(errno.EINVAL, "The path holds a NUL character") from None
    require_regular(status)
    if limit is not None and status.st_size > limit:
        raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
    with open(address, "rb", buffering=0) as file:
        return file.read(), _modified(status)


def modified_times(addresses: list[str]) -> list[datetime | None]:
    return [_modified(os.stat(path)) if os.path.exists(path) else None for path in addresses]


def _modified(status: os.stat_result) -> datetime:
    try:
        return datetime.fromtimestamp(status.st_mtime, UTC)
    except (OverflowError, ValueError):  # a time that no calendar has
        return datetime.now(UTC)


def open_stream(address: str) -> BinaryIO:
    return open(address, "rb")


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


def is_readable_file(address: str) -> bool:
    return os.path.isfile(address) and os.access(address, os.R_OK)


def is_folder(address: str) -> bool:
    return os.path.isdir(address)


def walk(folder: str, unreadable: list[str] | None = None) -> Iterator[str]:
    return _walk(folder.rstrip("/"), unreadable, frozenset())


def listing(folder: str, unreadable: list[str] | None = None) -> Iterator[tuple[str, int]]:
    return zip(walk(folder, unreadable), repeat(fingerprint.UNKNOWN))


def _walk(folder: str, unreadable: list[str] | None, above: frozenset[str]) -> Iterator[str]:
    real = os.path.realpath(folder + "/")
    if real in above:
        return  # a symbolic link back up the tree
    try:
        with os.scandir(folder + "/") as entries:
            # The slash makes the order that of whole paths, as in a bucket's listing.
            found = [e.name + "/" * _is_folder(e) for e in entries if e.name[0] != "."]
    except OSError:
        if unreadable is None or not above:
            raise
        unreadable.append(folder)
        return
    for name in sorted(found):
        if name.endswith("/"):
            yield from _walk(f"{folder}/{name[:-1]}", unreadable, above | {real})
        else:
            yield f"{folder}/{name}"


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself, which is then reported like any unreadable file
        return False


def probe(address: str, writing: bool) -> None:
    folder = os.path.dirname(address)
    try:
        if writing:
            write_and_remove(_nearest_existing(folder))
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
