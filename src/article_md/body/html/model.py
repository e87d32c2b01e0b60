"""The flat reading of a page: blocks that hold runs, and runs that carry their own marks."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_NUMBER = 999_999_999  # the largest that Markdown reads as a list's number
_NUMBER = re.compile(r"\s*([+-]?)0*([0-9]{1,18})")


def whole_number(value: str) -> int | None:
    """An attribute's number as a browser reads it, ignoring whatever follows the digits."""
    match = _NUMBER.match(value)
    return int(match[1] + match[2]) if match else None


class Mark(NamedTuple):
    """An inline element around a run: strong, em, del, u, sub, sup, code or a link."""

    tag: str
    href: str = ""
    title: str = ""


class Image(NamedTuple):
    src: str
    alt: str
    title: str


Marks = tuple[Mark, ...]
# Text, an image, or None for a line break.
Content = str | Image | None
Run = tuple[Content, Marks]

CODE = Mark("code")
BREAK: Run = (None, ())


@dataclass(slots=True)
class Block:
    """A paragraph or code block has `runs`; any other block has `children`."""

    tag: str
    attributes: dict[str, str | None] = field(default_factory=dict)
    children: list["Block"] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)

    def number(self, attribute: str) -> int | None:
        number = whole_number(self.attributes.get(attribute) or "")
        return number if number is not None and 0 <= number <= MAX_NUMBER else None

    def flattened(self) -> list[Run]:
        """Every run inside, with a break between blocks, for a place that holds one line."""
        if self.tag == "pre":
            return [
                run
                for content, marks in self.runs
                for line in (content.split("\n") if isinstance(content, str) else [content])
                for run in ((line, (CODE,) if isinstance(line, str) else marks), BREAK)
            ]
        if self.tag == "tr":
            cells = (cell.flattened() for cell in self.children)
            return [(" ", ()) if run == BREAK else run for cell in cells for run in cell] + [BREAK]
        inner = [run for child in self.children for run in child.flattened()]
        return [*self.runs, *inner, BREAK]
