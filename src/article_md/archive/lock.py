"""The locks that keep two runs from changing one archive at once.

A lock ends with its holder, so a crash or a reboot leaves nothing to clear.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from article_md import storage
from article_md.model.errors import RunError

LOCK_LOST = (
    "This run lost the archive's lock, so it stopped writing. Another run may have it now. "
    "Run again."
)


def lock_file(report_dir: str, name: str) -> str:
    return f"{report_dir}/.lock-{name}"


@contextmanager
def locked(address: str, wait: Callable[[], None]) -> Iterator[storage.Claim]:
    """Hold a lock. `wait` is called for as long as somebody else has it."""
    lock = storage.at(address).lock(address)
    try:
        with storage.trying_to(f"lock {address}"):
            while not lock.acquire():
                wait()
        yield lock.claim()
    finally:
        lock.release()


@contextmanager
def locked_if_free(address: str) -> Iterator[storage.Claim | None]:
    """Hold a lock if nobody has it, and if we may write there."""
    lock = storage.at(address).lock(address)
    try:
        is_held = lock.acquire()
    except OSError:
        is_held = False
    try:
        yield lock.claim() if is_held else None
    finally:
        lock.release()


def check_held(claim: storage.Claim) -> None:
    if not claim.is_held():
        raise RunError(LOCK_LOST)
