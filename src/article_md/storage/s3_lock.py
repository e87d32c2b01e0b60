"""A lock in S3: an object that its holder keeps rewriting, and empties when it is done.

A waiter times the object's silence on its own clock, so no two clocks need agree. Having taken over
a silent lease, it lets a grace period pass, in which every worker of the old holder finds out.
"""

import errno
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from article_md.storage.s3_client import patient_request

_LEASE_SECONDS = 30.0
_GRACE_PER_LEASE = 0.5
_RENEWALS_PER_LEASE = 5
_CHECKS_PER_GRACE = 5
_RELEASE_SECONDS = 5


class _State(NamedTuple):
    holder: bytes  # empty when the lease is free
    etag: str | None  # None when there is no object


class _Check(NamedTuple):
    """The last answer, when it was asked for, and when the last request ended, answered or not."""

    was_held: bool = False
    asked_at: float = 0
    tried_at: float = 0


_last_checks: dict["LeaseClaim", _Check] = {}
_checking = threading.Lock()


@dataclass(frozen=True)
class LeaseClaim:
    address: str
    holder: bytes
    grace_seconds: float

    def is_held(self) -> bool:
        with _checking:
            check = _last_checks.get(self, _Check())
            if not _is_within(check.tried_at, self.grace_seconds / _CHECKS_PER_GRACE):
                asked_at = time.time()
                with suppress(OSError):  # then the last answer counts, while it is recent
                    check = _Check(_read(self.address).holder == self.holder, asked_at)
                check = _last_checks[self] = check._replace(tried_at=time.time())
        return check.was_held and _is_within(check.asked_at, self.grace_seconds)


def _is_within(moment: float, seconds: float) -> bool:
    """By the wall clock, since the monotonic one stands still while a machine sleeps."""
    return 0 <= time.time() - moment < seconds


class Lease:
    def __init__(self, address: str, seconds: float = _LEASE_SECONDS) -> None:
        self._address = address
        self._seconds = seconds
        self._name = _unique()
        self._last_seen: _State | None = None
        self._unchanged_since = self._grace_ends = 0.0
        self._renewer: threading.Thread | None = None
        self._released = threading.Event()

    def acquire(self) -> bool:
        if self._renewer:
            return True
        state = _read(self._address)
        if state != self._last_seen:
            self._last_seen, self._unchanged_since = state, time.monotonic()
        is_abandoned = time.monotonic() - self._unchanged_since >= self._seconds
        if not state.holder or is_abandoned:
            self._replace(state, self._name)
            if state.holder:
                self._grace_ends = time.monotonic() + self._seconds * _GRACE_PER_LEASE
            # The object says who won, even if a reply was lost or the condition was ignored.
            state = _read(self._address)
        if state.holder != self._name or time.monotonic() < self._grace_ends:
            return False
        self._released = threading.Event()
        self._renewer = threading.Thread(
            target=self._renew, args=[self._name, self._released], daemon=True
        )
        self._renewer.start()
        return True

    def claim(self) -> LeaseClaim:
        if not self._renewer:
            raise RuntimeError(f"{self._address} is not locked")
        return LeaseClaim(self._address, self._name, self._seconds * _GRACE_PER_LEASE)

    def release(self) -> None:
        if not self._renewer:
            return
        self._released.set()
        self._renewer.join(_RELEASE_SECONDS)  # if S3 is down, the lease runs out by itself
        _last_checks.pop(self.claim(), None)
        self._renewer, self._name = None, _unique()

    def _renew(self, name: bytes, released: threading.Event) -> None:
        while not released.wait(self._seconds / _RENEWALS_PER_LEASE):
            self._replace_if_held(name, name + b" " + _unique())  # new bytes give a new ETag
        self._replace_if_held(name, b"")

    def _replace_if_held(self, name: bytes, content: bytes) -> None:
        with suppress(OSError):
            state = _read(self._address)
            if state.holder == name:
                self._replace(state, content)

    def _replace(self, state: _State, content: bytes) -> None:
        """Write the object, unless somebody else has since `state` was read.

        A server that refuses a condition which holds is asked in the next way that there is.
        """
        for condition in _conditions(state.etag):
            try:
                patient_request("put_object", self._address, Body=content, **condition)
                return
            except OSError as error:
                refusals = (errno.EEXIST, errno.ENOENT, errno.ENOTSUP, errno.EINVAL)
                if not condition or error.errno not in refusals:
                    raise
            if _read(self._address) != state:
                return


def _conditions(etag: str | None) -> list[dict[str, str]]:
    """The standard one, then Ceph's, which has no quotes, then none."""
    if etag is None:
        return [{"IfNoneMatch": "*"}, {}]
    return [{"IfMatch": etag}, {"IfMatch": etag.strip('"')}, {}]


def _read(address: str) -> _State:
    try:
        reply = patient_request("get_object", address)
    except FileNotFoundError:
        return _State(b"", None)
    return _State(reply["Body"].partition(b" ")[0], reply["ETag"])


def _unique() -> bytes:
    return os.urandom(16).hex().encode()
