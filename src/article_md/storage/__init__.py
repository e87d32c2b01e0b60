"""All file access, for local paths and s3:// addresses alike. Every failure is an OSError."""

import os
import re
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import BinaryIO, Protocol

from article_md.model.errors import RunError, needing_extra
from article_md.storage import local
from article_md.storage.faults import has_bad_credentials as has_bad_credentials
from article_md.storage.faults import is_transient as is_transient
from article_md.storage.faults import is_unavailable as is_unavailable
from article_md.storage.faults import reason as reason
from article_md.storage.faults import trying_to as trying_to
from article_md.storage.faults import writing_in as writing_in
from article_md.storage.fingerprint import ABSENT as ABSENT
from article_md.storage.fingerprint import UNKNOWN as UNKNOWN
from article_md.storage.parallel import map_requests as map_requests

_S3 = "s3://"
_USER_INFO = re.compile(r"(?<=://)[^/@]*(?::[^@]*)?@")


class Claim(Protocol):
    """One holder's right to a lock. It pickles, and any process that reaches the lock can ask."""

    def is_held(self) -> bool:
        """Whether that holder is known to have the lock still. This is cheap, and never raises."""


class Lock(Protocol):
    """Held by one process at a time. It frees itself if the holder or its machine dies."""

    def acquire(self) -> bool:
        """Whether it is now held. This never waits for the holder, so ask again until it is."""

    def claim(self) -> Claim:
        """The proof for workers, once the lock is held."""

    def release(self) -> None:
        """Give it up, if it is held. This never raises."""


class Backend(Protocol):
    def read(self, address: str, limit: int | None = None) -> bytes:
        """The content of a regular file. Past the limit, the error is EFBIG."""

    def read_dated(self, address: str, limit: int | None = None) -> tuple[bytes, datetime]:
        """The content and its modification time in UTC, at the cost of `read`."""

    def open_stream(self, address: str) -> BinaryIO: ...

    def write(
        self, address: str, data: bytes, root: str | None = None, temporary_in: str | None = None
    ) -> int:
        """Write whole or not at all, and return the fingerprint. A replaced file keeps its mode.

        Below `root`, no symbolic link is followed, and a pipe or device is refused. With no
        `root`, a pipe or device is written into. On disk, the temporary file stands beside the
        target, or in the folder `temporary_in`.
        """

    def create(self, address: str, data: bytes) -> None:
        """Write a new file. If the name is taken, the error is FileExistsError."""

    def write_dated(self, files: Mapping[str, tuple[bytes, datetime]], root: str) -> None:
        """Write a group of files, and give each the modification time that comes with it."""

    def modified_times(self, addresses: list[str]) -> list[datetime | None]:
        """Each file's modification time, or None if it is not there. No file is opened."""

    def is_readable_file(self, address: str) -> bool:
        """Whether it is a file that may be read. It is not opened."""

    def is_folder(self, address: str) -> bool: ...

    def fingerprints(self, addresses: list[str]) -> list[int]:
        """Found out without opening any. One may be ABSENT or UNKNOWN."""

    def is_absent(self, address: str) -> bool:
        """Whether there is certainly no such file."""

    def delete_together(self, addresses: list[str], root: str) -> dict[str, OSError]:
        """Remove files, and the folders below `root` that this empties. Returns any errors."""

    def walk(self, folder: str, unreadable: list[str] | None = None) -> Iterator[str]:
        """Every file below a folder, sorted, but for hidden ones.

        A subfolder that cannot be listed is added to `unreadable`, or raises if there is no list.
        """

    def listing(
        self, folder: str, unreadable: list[str] | None = None
    ) -> Iterator[tuple[str, int]]:
        """`walk`, with each file's fingerprint if that costs nothing more, as in a bucket."""

    def probe(self, address: str, writing: bool) -> None:
        """Raise if the storage around a file is down, by trying a neighbouring name."""

    def lock(self, address: str) -> Lock:
        """A lock that is not yet held. On disk, the address may be an existing folder."""

    def check_writable(self, folder: str) -> None: ...


def at(address: str) -> Backend:
    if not is_remote(address):
        return local
    with needing_extra("An s3:// address", "s3"):
        from article_md.storage import s3
    return s3


def fingerprints(addresses: list[str]) -> list[int]:
    """For addresses of either kind, in any order. Raises RunError if the storage does not answer.

    A bucket is listed in the order of its keys, so cut a long list into batches after sorting it.
    """
    remote = [address for address in addresses if address.startswith(_S3)]
    if not remote:
        return local.fingerprints(addresses)
    with trying_to(f"list the folder of {remote[0]}"):
        listed = dict(zip(remote, at(_S3).fingerprints(remote), strict=True))
    return [listed[a] if a in listed else local.fingerprints([a])[0] for a in addresses]


def fingerprints_below(folder: str) -> dict[str, int]:
    """The fingerprint of each file below a folder. Raises RunError if it cannot be listed."""
    with trying_to(f"list {folder}"), suppress(FileNotFoundError, NotADirectoryError):
        if is_remote(folder):
            return dict(at(folder).listing(folder))
        paths = list(local.walk(folder))
        return dict(zip(paths, local.fingerprints(paths), strict=True))
    return {}


def clear_abandoned(folder: str) -> None:
    """Remove the temporary files of writers that died. A bucket has none."""
    if not is_remote(folder):
        deque(local.sweep(folder), maxlen=0)


def is_remote(address: str) -> bool:
    return address.startswith(_S3)


def absolute(address: str, base: str | None = None) -> str:
    """The one spelling of an address. A relative one starts at `base`, or else here."""
    if address[:5].lower() == _S3:
        return _S3 + _resolve_dots(without_credentials(address)[5:])
    if "://" in address:
        return without_credentials(address)
    if base and is_remote(base) and not os.path.isabs(address):
        return absolute(f"{base}/{address}")
    return local.absolute(address, base)


def place(address: str) -> str:
    """`absolute` for a folder or manifest given to a command, where a doubled slash is a slip."""
    address = absolute(address)
    return _S3 + re.sub("/+", "/", address[len(_S3) :]) if is_remote(address) else address


def _resolve_dots(path: str) -> str:
    """A bucket and key without `.`, `..` or a final slash. A doubled slash is part of the key."""
    parts: list[str] = []
    for part in path.split("/"):
        if part == "..":
            parts = parts[:-1]
        elif part != ".":
            parts.append(part)
    return "/".join(parts).strip("/")


def without_credentials(address: str) -> str:
    return _USER_INFO.sub("", address, count=1) if "@" in address else address


def check_address(address: str) -> None:
    """Refuse an address given for a run, without repeating any secret in it."""
    if re.match(r"(?i)s3:/?[^/]", address):
        raise RunError("An S3 address starts with s3:// and the bucket's name.")
    if "://" not in address:
        return
    if address != without_credentials(address):
        raise RunError(
            "An address holds credentials, which would be stored with the run. "
            "Remove them, and use the usual AWS environment variables or a profile."
        )
    if not is_remote(address.lower()):
        raise RunError(f"{address.split('://')[0]}:// is not supported. Use a path or s3://.")
