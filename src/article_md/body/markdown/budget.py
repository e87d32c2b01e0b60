"""What one Markdown body may cost. Past that, it is converted as plain text.

Each allowance is a floor plus a share of the body's size, far above what real articles use.
"""

import re

MAX_DEPTH = 64

_BLANK_LINE = re.compile(rb"\n[ \t>]*+\n")
_DELIMITER_ROW = re.compile(rb"\n[ \t>|:]*+-[-|: \t]*+(?![^\n])")
_ITEM_MARGIN = re.compile(rb"\n[ \t>]*+(?:(?:[-+*]|\d++[.)])[ \t][ \t>]*+)++")
_MANY_LINES = 10_000


class TooCostlyError(Exception):
    """The Markdown would swell far beyond its size when parsed, edited or rendered."""


class Budget:
    """The work that a body may still cost, shared by every edited version of it."""

    def __init__(self, size: int) -> None:
        self._max_bytes = 1_000_000 + 3 * size
        self._max_blank_cells = 50_000 + size // 10
        self._max_margins = 10_000_000 + 20 * size
        self._steps = 100_000 + size // 2

    def spend(self, steps: int = 1) -> None:
        """Count some steps, each of which is about the work of reading one node."""
        self._steps -= steps
        if self._steps < 0:
            raise TooCostlyError

    def check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise TooCostlyError

    def check_lists(self, data: bytes) -> None:
        """Refuse very deep lists, since parsers go through every open list at each line."""
        if (lines := data.count(b"\n")) < _MANY_LINES:
            return
        widths = (len(margin.expandtabs(4)) for margin in _ITEM_MARGIN.findall(b"\n" + data))
        if max(widths, default=0) * lines > self._max_margins:
            raise TooCostlyError

    def check_tables(self, data: bytes) -> None:
        """Refuse tables that would swell, since parsers pad each short row to the full width."""
        if b"|" not in data or data.count(b"|") * data.count(b"\n") < self._max_blank_cells:
            return
        if sum(map(_blank_cells, _BLANK_LINE.split(data))) > self._max_blank_cells:
            raise TooCostlyError


def _blank_cells(block: bytes) -> int:
    """An estimate from above, for lines with no blank one among them."""
    width = max((row.count(b"|") for row in _DELIMITER_ROW.findall(block)), default=0)
    return sum(max(width - line.count(b"|"), 0) for line in block.split(b"\n")) if width else 0
