"""A lock in S3: an object that its holder keeps rewriting, and empties when it is done.

A waiter times the object's silence on its own clock, so no two clocks need agree.
"""

import errno
import os
import threading
import time
from contextlib import suppress
from typing import NamedTuple

from article_md.storage.s3_client import request

_LEASE_SECONDS = 45.0
_RENEWALS_PER_LEASE = 5
_RELEASE_SECONDS = 5


class _State(NamedTuple):
    holder: bytes  # empty when the lease is free
    etag: str | None  # None when there is no object


class Lease:
    def __init__(self, address: str, seconds: float = _LEASE_SECONDS) -> None:
        self._address = address
        self._seconds = seconds
        self._name = os.urandom(16).hex().encode()
        self._last_seen: _State | None = None
        self._unchanged_since = 0.0
        self._keeper: threading.Thread | None = None
        self._released = threading.Event()

    def acquire(self) -> bool:
        if self._keeper:
            return True
        state = self._read()
        if state != self._last_seen:
            self._last_seen, self._unchanged_since = state, time.monotonic()
        is_abandoned = time.monotonic() - self._unchanged_since >= self._seconds
        if not state.holder or is_abandoned:
            self._replace(state, self._claim())
            # The object says who won, even if a reply was lost or the condition was ignored.
            state = self._read()
        if state.holder != self._name:
            return False
        self._released = threading.Event()
        self._keeper = threading.Thread(target=self._keep, args=[self._released], daemon=True)
        self._keeper.start()
        return True

    def release(self) -> None:
        keeper, self._keeper = self._keeper, None
        if keeper:
            self._released.set()
            keeper.join(_RELEASE_SECONDS)  # if S3 is down, the lease runs out by itself

    def _keep(self, released: threading.Event) -> None:
        while not released.wait(self._seconds / _RENEWALS_PER_LEASE):
            self._replace_if_held(self._claim())
        self._replace_if_held(b"")

    def _claim(self) -> bytes:
        """The holder's name, and a part that gives each renewal a new ETag."""
        return self._name + b" " + os.urandom(8).hex().encode()

    def _replace_if_held(self, content: bytes) -> None:
        with suppress(OSError):
            state = self._read()
            if state.holder == self._name:
                self._replace(state, content)

    def _read(self) -> _State:
        try:
            reply = request("get_object", self._address)
        except FileNotFoundError:
            return _State(b"", None)
        return _State(reply["Body"].partition(b" ")[0], reply["ETag"])

    def _replace(self, state: _State, content: bytes) -> None:
        """Write the object, unless somebody else has since `state` was read."""
        condition = {"IfMatch": state.etag} if state.etag else {"IfNoneMatch": "*"}
        try:
            request("put_object", self._address, Body=content, **condition)
        except OSError as error:
            was_deleted = error.errno == errno.ENOENT and state.etag
            if error.errno == errno.ENOTSUP:
                request("put_object", self._address, Body=content)
            elif error.errno != errno.EEXIST and not was_deleted:
                raise
