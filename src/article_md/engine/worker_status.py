"""A few bytes of memory in which a worker names its files, readable after it hangs or dies."""

import mmap
import struct
from typing import NamedTuple

SLOTS = 32  # one for each thread of a worker
_SLOT = struct.Struct("qd8s")
SIZE = SLOTS * _SLOT.size + 1


class Mark(NamedTuple):
    """A file in a stage. Its try's work began at `started`, on the monotonic clock."""

    line: int
    stage: str
    started: float


class WorkerStatus:
    def __init__(self, descriptor: int) -> None:
        self._memory = mmap.mmap(descriptor, SIZE)

    def mark(self, slot: int, line: int, stage: str, started: float) -> None:
        at = slot * _SLOT.size
        self._memory[at : at + _SLOT.size] = _SLOT.pack(line, started, stage.encode())

    def clear(self, slot: int) -> None:
        self.mark(slot, 0, "", 0.0)

    def reset(self) -> None:
        self._memory[:] = bytes(SIZE)

    def marks(self) -> list[Mark]:
        return [
            Mark(line, stage.rstrip(b"\0").decode(), started)
            for line, started, stage in _SLOT.iter_unpack(self._memory[:-1])
            if started
        ]

    def wind_up(self) -> None:
        """Ask the worker to report what it has finished, and to start no more files."""
        self._memory[-1] = 1

    @property
    def is_winding_up(self) -> bool:
        return bool(self._memory[-1])
