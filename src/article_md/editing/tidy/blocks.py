"""Finished Markdown as the pieces between its blank lines.

No raw HTML block survives conversion, so outside code a blank line ends every paragraph,
and a piece that starts at the margin starts a block of the document itself.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Literal

from article_md.editing.folding import plain_words
from article_md.gfm.edits import events

Kind = Literal["paragraph", "heading", "list", "other"]

GAP = "\n\n"
_HEADING = re.compile(r"#{1,6} [^\n]*|[^\s>|][^\n]*\n(?:=+|-+)")
_BULLETS = re.compile(r"(?:[-+*] [^\n]*+\n?)++")
_OPENS_BLOCK = re.compile(r"[-+*] |\d+[.)] |#{1,6} |[>|]|[-=_*: |]{3,}$", re.MULTILINE)
_TARGET = r"\((?:[^()]++|\([^()]*+\))*+\)"
_LABEL = r"\[((?:[^\[\]\\]++|\\.)*+)\]"
PICTURE = re.compile(rf"!{_LABEL}{_TARGET}")
LINK = re.compile(rf"{_LABEL}({_TARGET})")
_MARKUP = re.compile(r"[\\*~]|^#+ |</?\w+>|\n[=-]+$")
# Longer pieces are prose, which is compared but never read.
_MAX_READ = 2000


@dataclass(eq=False)
class Block:
    markdown: str
    in_code: bool = False

    @cached_property
    def kind(self) -> Kind:
        markdown = self.markdown
        if self.in_code or markdown[:1].isspace():
            return "other"
        if _HEADING.fullmatch(markdown):
            return "heading"
        if _BULLETS.fullmatch(markdown):
            return "list"
        return "other" if any(map(_OPENS_BLOCK.match, markdown.split("\n"))) else "paragraph"

    @property
    def has_picture(self) -> bool:
        return "![" in self.markdown

    @property
    def is_long(self) -> bool:
        return len(self.markdown) > _MAX_READ

    def outruns(self, characters: int) -> bool:
        """Whether it has more than that much text before its first link, or after its last."""
        markdown = self.markdown
        if len(markdown) <= characters:
            return False
        return markdown.find("[", 0, characters) < 0 or markdown.find(")", -characters) < 0

    @cached_property
    def text(self) -> str:
        """About what a reader sees: good for matching, not for showing."""
        text = self.markdown
        if self.is_long:
            return text
        if "](" in text:
            text = LINK.sub(itemgetter(1), PICTURE.sub("", text))
        return _MARKUP.sub("", text).strip()

    @cached_property
    def words(self) -> str:
        return plain_words(self.text)


def split_blocks(markdown: str) -> list[Block]:
    blocks = [Block(piece) for piece in markdown.split(GAP)]
    if "```" in markdown or "~~~" in markdown:
        _mark_code(blocks, markdown.encode())
    return blocks


def _mark_code(blocks: list[Block], data: bytes) -> None:
    starts = [0, *(gap.end() for gap in re.finditer(GAP.encode(), data))]
    for event, span in events(data):
        if event == {"End": "CodeBlock"}:
            first, last = (bisect_right(starts, at) for at in (span["start"], span["end"] - 1))
            for block in blocks[first - 1 : last]:
                block.in_code = True
