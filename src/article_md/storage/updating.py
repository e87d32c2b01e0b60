"""Changing a file that other processes, and people, may be changing too."""

import errno
import os
from collections.abc import Callable

from article_md import storage
from article_md.storage import local
from article_md.storage.local_lock import holding

_ATTEMPTS = 20


class _ChangedError(Exception):
    """Somebody who takes no lock wrote the file after it was read."""


def update(address: str, change: Callable[[bytes], bytes]) -> None:
    """Replace the content with `change(content)`, which is asked again if the file changes."""
    attempt = _update_object if storage.is_remote(address) else _update_file
    if not any(attempt(address, change) for _ in range(_ATTEMPTS)):
        raise OSError(errno.EBUSY, "Something else keeps changing it")


def _update_object(address: str, change: Callable[[bytes], bytes]) -> bool:
    bucket = storage.at(address)
    old = bucket.read(address)
    if (new := change(old)) != old:
        if bucket.read(address) != old:
            return False
        bucket.write(address, new)
    return True


def _update_file(address: str, change: Callable[[bytes], bytes]) -> bool:
    path = os.path.realpath(address)

    def require_unchanged(_: str) -> None:
        if local.read(path) != old:
            raise _ChangedError

    with holding(path):
        old = local.read(path)
        if (new := change(old)) == old:
            return True
        try:
            # The last check then comes after the wait for the disk, just before the rename.
            end = local.write_together({path: new}, None, require_unchanged)[path]
        except _ChangedError:
            return False
    if isinstance(end, OSError):
        raise end
    return True
