"""Editing Markdown by position: a parser's events say where, in UTF-8 byte offsets."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any

import pyromark

_GFM = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH

# Replace the bytes from start to end.
Edit = tuple[int, int, bytes]


def events(data: bytes) -> Any:
    """Each event of the parser, with the range that it covers."""
    return pyromark.events_with_range(data.decode(), options=_GFM, merge_text=True)


def apply_edits(data: bytes, edits: Iterable[Edit]) -> bytes:
    """An edit that starts inside an earlier one is left out."""
    parts: list[bytes] = []
    at = 0
    for start, end, replacement in sorted(edits, key=itemgetter(0)):
        if start >= at:
            parts += (data[at:start], replacement)
            at = end
    return b"".join([*parts, data[at:]])
