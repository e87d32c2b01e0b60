"""A lock in S3: an object that its holder keeps rewriting, and empties when it is done.

A waiter times the object's silence on its own clock, so no two clocks need agree. Having taken over
a silent lease, it lets a grace period pass, in which every worker of the old holder finds out.

A lease that nobody contends, held for under 3 seconds, costs a read and two conditional writes.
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
_REFUSALS = (errno.EEXIST, errno.ENOENT, errno.ENOTSUP, errno.EINVAL)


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

    def note(self, state: _State, asked_at: float) -> None:
        """Take what a request of the lease's own has shown as the last answer."""
        with _checking:
            _last_checks[self] = _Check(state.holder == self.holder, asked_at, asked_at)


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
        asked_at = time.time()
        state = _read(self._address)
        if state != self._last_seen:
            self._last_seen, self._unchanged_since = state, time.monotonic()
        is_abandoned = time.monotonic() - self._unchanged_since >= self._seconds
        if not state.holder or is_abandoned:
            previous, state = state, self._replace(state, self._name)
            if previous.holder:
                self._grace_ends = time.monotonic() + self._seconds * _GRACE_PER_LEASE
        if state.holder != self._name or time.monotonic() < self._grace_ends:
            return False
        claim = self._claim()
        claim.note(state, asked_at)
        self._released = threading.Event()
        self._renewer = threading.Thread(
            target=self._renew, args=[claim, state, self._released], daemon=True
        )
        self._renewer.start()
        return True

    def claim(self) -> LeaseClaim:
        if not self._renewer:
            raise RuntimeError(f"{self._address} is not locked")
        return self._claim()

    def _claim(self) -> LeaseClaim:
        return LeaseClaim(self._address, self._name, self._seconds * _GRACE_PER_LEASE)

    def release(self) -> None:
        if not self._renewer:
            return
        self._released.set()
        self._renewer.join(_RELEASE_SECONDS)  # if S3 is down, the lease runs out by itself
        _last_checks.pop(self.claim(), None)
        self._renewer, self._name = None, _unique()

    def _renew(self, claim: LeaseClaim, state: _State | None, released: threading.Event) -> None:
        while not released.wait(self._seconds / _RENEWALS_PER_LEASE):
            content = claim.holder + b" " + _unique()  # new bytes give a new ETag
            state = self._replace_if_held(claim, state, content)
        self._replace_if_held(claim, state, b"")

    def _replace_if_held(
        self, claim: LeaseClaim, known: _State | None, content: bytes
    ) -> _State | None:
        """Returns the state for the next write, or None if that must read it first.

        The condition alone would not do, since a server may ignore it.
        """
        if not claim.is_held():
            return None
        asked_at = time.time()
        try:
            state = known or _read(self._address)
            if state.holder == claim.holder:
                state = self._replace(state, content)
        except OSError:  # the write may have arrived all the same
            return None
        claim.note(state, asked_at)
        return state if state.holder == claim.holder else None

    def _replace(self, state: _State, content: bytes) -> _State:
        """Write the object, unless somebody else has since `state`. Returns its state afterwards.

        A server that refuses a condition which holds is asked in the next way that there is.
        """
        for condition in _conditions(state.etag):
            try:
                reply = patient_request("put_object", self._address, Body=content, **condition)
            except OSError as error:
                if error.errno not in _REFUSALS:
                    raise
            else:
                return _state_of(content, reply["ETag"])
            # The object says who won. It may be an earlier try of ours, whose reply was lost.
            if (current := _read(self._address)) != state:
                return current
        patient_request("put_object", self._address, Body=content)
        return _read(self._address)


def _conditions(etag: str | None) -> list[dict[str, str]]:
    """The standard one, then Ceph's, which has no quotes."""
    if etag is None:
        return [{"IfNoneMatch": "*"}]
    return [{"IfMatch": etag}, {"IfMatch": etag.strip('"')}]


def _read(address: str) -> _State:
    try:
        reply = patient_request("get_object", address)
    except FileNotFoundError:
        return _State(b"", None)
    return _state_of(reply["Body"], reply["ETag"])


def _state_of(content: bytes, etag: str) -> _State:
    return _State(content.partition(b" ")[0], etag)


def _unique() -> bytes:
    return os.urandom(16).hex().encode()
