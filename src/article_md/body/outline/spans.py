"""Elements placed by the letters and digits before them, which no change of markup moves."""

import html
import re
import string
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from urllib.parse import unquote

from article_md.gfm.render import text_of

CUT = "\0"  # no parser lets it through
# In UTF-8, a character is counted by its first byte. C2 and E2 start spaces, signs and controls.
_NOT_LETTERS = string.punctuation.encode() + bytes((*range(1, 0x21), *range(0x7F, 0xC3), 0xE2))
_OTHER_SPACES = [space.encode() for space in "\u1680\u3000\ufeff"]
_NUMBER = re.compile(r"\s*\+?0*([0-9]{1,18})")
_TAG = re.compile(
    r"""<(/?(?:a|strong|em|img|[uo]l|li|table|t[rdh]))(?:\ (href|src|start)="([^"]*)"|(?=[ >]))
        [^>]*>""",
    re.VERBOSE,
)

Stretch = tuple[int, int]


@dataclass(slots=True, eq=False)
class Span:
    """An element. A list of them is in document order."""

    tag: str
    start: int
    end: int
    attributes: Mapping[str, str | None]
    parent: "Span | None"
    opening_text: str = ""  # in a rendering, up to the next element

    def number(self, attribute: str) -> int | None:
        value = self.attributes.get(attribute)
        return int(digits[1]) if value and (digits := _NUMBER.match(value)) else None


def letters_between_cuts(text: str) -> list[bytes]:
    """For each piece, a byte for each of its letters and digits."""
    data = text.encode(errors="replace")
    for space in _OTHER_SPACES:
        if space[0] in data:
            data = data.replace(space, b"")
    return data.translate(None, _NOT_LETTERS).split(CUT.encode())


def is_own_address(href: str, text: str) -> bool:
    """Whether a rendered link only spells out where it leads, as a bare address does."""
    target, address = unquote(html.unescape(href)), unquote(html.unescape(text))
    return target in (address, f"http://{address}", f"mailto:{address}")


def rendered_spans(page: str) -> list[Span]:
    """The links, emphasis, images, lists and tables in the Markdown renderer's output."""
    parts = _TAG.split(page)
    if len(parts) == 1:
        return []
    before_each_tag = text_of(CUT.join(parts[:-1:4]))
    places = accumulate(map(len, letters_between_cuts(before_each_tag)))
    spans = []
    unclosed: dict[str, list[Span]] = defaultdict(list)
    parent = None
    columns = parts[1::4], parts[2::4], parts[3::4], parts[4::4]
    for tag, name, value, text, at in zip(*columns, places, strict=True):
        if tag[0] != "/":
            span = Span(tag, at, at, {name: html.unescape(value)} if name else {}, parent, text)
            spans.append(span)
            if tag != "img":
                unclosed[tag].append(span)
                parent = span
        elif opened := unclosed[tag[1:]]:
            span = opened.pop()
            span.end, parent = at, span.parent
    return spans


class Gaps:
    """Stretches of text to leave out of a comparison."""

    def __init__(self, stretches: Iterable[Stretch]) -> None:
        self._starts, self._ends = [0], [0]
        for start, end in sorted(stretches):
            if start > self._ends[-1]:
                self._starts.append(start)
                self._ends.append(end)
            else:
                self._ends[-1] = max(end, self._ends[-1])
        lengths = (end - start for start, end in zip(self._starts, self._ends, strict=True))
        self._skipped = list(accumulate(lengths))

    def place(self, at: int) -> int:
        """The position once the gaps are closed."""
        gap = bisect_right(self._starts, at) - 1
        return max(at, self._ends[gap]) - self._skipped[gap]

    def cover(self, start: int, end: int) -> bool:
        return self.place(start) == self.place(end)

    def touch(self, start: int, end: int) -> bool:
        return self.place(end) - self.place(start) < end - start

    def close(self, spans: list[Span]) -> None:
        """Move the spans to where they stand without the gaps."""
        if self._skipped[-1]:
            for span in spans:
                span.start, span.end = self.place(span.start), self.place(span.end)
