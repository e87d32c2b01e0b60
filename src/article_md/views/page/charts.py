"""The geometry of the page's charts, in percent, so that they fit any width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

NO_RUN = "no run"
# What stands in place of a bar, by its label.
MARKS = {
    "retry": "↻",
    "partial run": "◐",
    "cut short": "✕",
    "no files": "○",
    "not recorded": "?",
    NO_RUN: "∅",
}
_MIN_SLOTS = 6
_LABEL_WIDTH = 19
# One failure among a million files must still show.
_MIN_SIZE = 1.5


@dataclass
class Column:
    """A run in a chart. One with no value is marked, and has no bar."""

    started: datetime
    value: float | None
    label: str
    middle: float = 0
    height: float = 0
    date: str = ""
    is_key: bool = False  # its label shows even where there is no room for all


def size_of(part: float, whole: float) -> float:
    return round(max(100 * part / whole, _MIN_SIZE), 2) if part and whole else 0


class Chart:
    def __init__(self, columns: Sequence[Column], unit: str) -> None:
        self.columns = columns
        bars = [column for column in columns if column.value is not None]
        top = _round_up(max((column.value or 0 for column in bars), default=0))
        self.ticks = [f"{top * part:,.10g}{unit}" for part in (1, 0.5, 0)]
        slots = max(len(columns), _MIN_SLOTS)
        self.slot = round(100 / slots, 3)
        for index, column in enumerate(columns):
            column.middle = round((index + 0.5) * 100 / slots, 2)
            column.height = size_of(column.value or 0, top)
        last_day = None
        for column in reversed(_spaced((bars or columns)[::-1])):
            started = column.started
            is_same_day, last_day = started.date() == last_day, started.date()
            column.date = f"{started:%H:%M}" if is_same_day else f"{started.day} {started:%b}"
        if bars:
            for column in _spaced([bars[-1], max(bars, key=lambda bar: bar.height), bars[0]]):
                column.is_key = True


def _spaced(columns: Sequence[Column]) -> list[Column]:
    """Those that have room for a label, the earlier ones having first choice."""
    kept: list[Column] = []
    for column in columns:
        if all(abs(column.middle - other.middle) >= _LABEL_WIDTH for other in kept):
            kept.append(column)
    return kept


def _round_up(value: float) -> float:
    """A round top for the axis, whose half is round too."""
    if not value:
        return 2
    unit = 10.0 ** math.floor(math.log10(value))
    return next(top * unit for top in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10) if top * unit >= value)
