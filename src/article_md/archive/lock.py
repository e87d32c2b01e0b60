"""The lock that keeps two runs from writing one output folder at once.

It ends with its holder, so a crash or a reboot leaves nothing to clear.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256

from article_md import storage
from article_md.archive.rows import storable

LOCK_LOST = (
    "This run lost the archive's lock, so it stopped writing. Another run may have it now. "
    "Run again."
)


@contextmanager
def locked(
    output_dir: str, report_dir: str, wait: Callable[[], None], only_reports: bool = False
) -> Iterator[storage.Claim]:
    """Hold the lock. `wait` is called for as long as another run has it."""
    # The folder's own lock also keeps out a run with other reports, but only on this machine.
    folders = [output_dir] if os.path.isdir(output_dir) and not only_reports else []
    with ExitStack() as held:
        for address in (*folders, _lock_file(output_dir, report_dir)):
            lock = storage.at(address).lock(address)
            held.callback(lock.release)
            with storage.trying_to(f"lock {address}"):
                while not lock.acquire():
                    wait()
        yield lock.claim()


@contextmanager
def locked_if_free(output_dir: str, report_dir: str) -> Iterator[storage.Claim | None]:
    """Hold the lock if nobody has it, for a reader that would like to save the catalog."""
    address = _lock_file(output_dir, report_dir)
    lock = storage.at(address).lock(address)
    try:
        is_held = lock.acquire()
    except OSError:
        is_held = False
    try:
        yield lock.claim() if is_held else None
    finally:
        lock.release()


def _lock_file(output_dir: str, report_dir: str) -> str:
    return f"{report_dir}/.lock-{sha256(storable(output_dir).encode()).hexdigest()[:16]}"
