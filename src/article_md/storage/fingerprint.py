"""A number that changes whenever a file does, and that is had without opening it."""

import os
from hashlib import blake2b

UNKNOWN = 0  # nothing may be concluded from it
ABSENT = -1

_SECOND = 10**9
# How long a file's times can stay the same: a kernel tick, or two seconds on the oldest systems.
_FINE_TICK, _COARSE_TICK = _SECOND // 50, 2 * _SECOND


def of_status(status: os.stat_result, now_ns: int | None) -> int:
    """A file's fingerprint. UNKNOWN within a tick of `now_ns`, when it could change again unseen.

    `now_ns` is None for a file that we have just made, and that nobody else has had open.
    """
    changed = status.st_ctime_ns
    tick = _FINE_TICK if changed % _SECOND else _COARSE_TICK
    is_recent = tick == _COARSE_TICK if now_ns is None else now_ns - changed < tick
    if is_recent:
        return UNKNOWN
    return hash((status.st_size, status.st_mtime_ns, changed, status.st_ino))


def of_etag(etag: str | None) -> int:
    if not etag:
        return UNKNOWN
    return int.from_bytes(blake2b(etag.strip('"').encode(), digest_size=8).digest(), signed=True)
