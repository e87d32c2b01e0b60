"""Runs that write the same output folder take turns: a later one waits for the earlier to end.

A turn is a lock that ends with its holder, so a crash or a reboot leaves nothing to clear.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256

from article_md import storage
from article_md.archive.rows import storable
from article_md.model.errors import RunError


@contextmanager
def turn(output_dir: str, report_dir: str, wait: Callable[[], None]) -> Iterator[None]:
    """`wait` is called for as long as another run has the turn, and may raise to give up."""
    # A folder's lock does not reach other machines, and a bucket has no folders.
    places = [_lock_in_report(output_dir, report_dir)]
    if os.path.isdir(output_dir):
        places.insert(0, output_dir)
    with ExitStack() as held:
        for place in places:
            lock = storage.at(place).lock(place)
            held.callback(lock.release)
            while not _acquire(lock, place):
                wait()
        yield


@contextmanager
def turn_if_free(output_dir: str, report_dir: str) -> Iterator[bool]:
    """For whoever only updates the catalog, and can do without. Yields whether it has the turn."""
    place = _lock_in_report(output_dir, report_dir)
    lock = storage.at(place).lock(place)
    try:
        is_held = lock.acquire()
    except OSError:
        is_held = False
    try:
        yield is_held
    finally:
        lock.release()


def _lock_in_report(output_dir: str, report_dir: str) -> str:
    return f"{report_dir}/.turn-{sha256(storable(output_dir).encode()).hexdigest()[:16]}"


def _acquire(lock: storage.Lock, place: str) -> bool:
    try:
        return lock.acquire()
    except OSError as error:
        raise RunError(f"Cannot lock {place}: {storage.reason(error)}.") from None
