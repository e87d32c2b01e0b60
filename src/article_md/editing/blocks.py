"""A converted body as a row of top-level blocks, as a real parser sees them.

Tidying, curating and site rules all keep or drop these.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from article_md.editing.folding import words
from article_md.gfm.render import render, render_with_positions, text_of
from article_md.model.body import Converted
from article_md.model.text import count_words

Kind = Literal["paragraph", "heading", "list", "table", "code", "quote", "rule", "picture"]

_KINDS: dict[str, Kind] = {
    "p": "paragraph",
    "ul": "list",
    "ol": "list",
    "table": "table",
    "pre": "code",
    "blockquote": "quote",
    "hr": "rule",
}
_HOLDERS = ("ul", "ol", "blockquote")
_BLOCK_TAG = re.compile(
    r'<(?:(p|h[1-6r]|[uo]l|table|pre|blockquote) [^>]*?data-sourcepos="(\d+)'
    r"|/(?:[uo]l|blockquote)>)"
)
_POSITION = re.compile(r' data-sourcepos="[^"]*+"')
_LINK = re.compile(r'<a href="([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)
_PICTURE = re.compile(r'<img src="([^"]*)"')
_MARKDOWN_PICTURE = re.compile(r"!\[(?:[^\[\]\\]++|\\.)*+\]\((?:[^()]++|\([^()]*+\))*+\)")
_FIRST_MARKER = re.compile(r" {0,3}\d*([-+*.)])")
_ITEM_MARKER = re.compile(r"(?m)^( ?\d{0,9})([-+*.)])(?=[ \t]|$)")
_OTHER_MARKER = {"-": "*", "*": "-", "+": "-", ".": ")", ")": "."}


@dataclass(eq=False, slots=True)
class Block:
    """One block, with its rendering as `page`, and the `text` that this shows."""

    tag: str
    kind: Kind
    markdown: str
    page: str
    text: str
    links: list[tuple[str, str]]  # each one's address and text
    pictures: list[str]
    _words: list[str] | None = None

    @property
    def words(self) -> list[str]:
        if self._words is None:  # cached_property is several times slower before Python 3.12
            self._words = words(self.text)
        return self._words

    @property
    def label(self) -> str:
        """What stands for the block in a list of changes."""
        return self.text or " ".join(self.pictures) or self.markdown


def split_blocks(markdown: str) -> list[Block]:
    page = render_with_positions(markdown)
    starts: list[tuple[str, int, int]] = []  # the tag, its line and its place in the page
    depth = 0
    for match in _BLOCK_TAG.finditer(page):
        tag = match[1]
        if tag is None:
            depth -= 1
            continue
        if depth == 0:
            starts.append((tag, int(match[2]) - 1 if starts else 0, match.start()))
        if tag in _HOLDERS:
            depth += 1

    if not starts:
        return []
    lines = markdown.split("\n")
    spans = list(pairwise([*starts, ("", len(lines), len(page))]))
    # One pass over all the blocks is quicker than one for each. No rendering has a NUL.
    joined = _POSITION.sub("", "\0".join(page[start[2] : end[2]] for start, end in spans))
    parts = zip(spans, joined.split("\0"), text_of(joined).split("\0"), strict=True)
    return [
        _block(start[0], "\n".join(lines[start[1] : end[1]]).strip("\n"), rendering, text.strip())
        for (start, end), rendering, text in parts
    ]


def _block(tag: str, markdown: str, page: str, text: str) -> Block:
    links, pictures = [], []
    if "<a " in page:
        links = [(html.unescape(address), text_of(label)) for address, label in _LINK.findall(page)]
    if "<img " in page:
        pictures = [html.unescape(address) for address in _PICTURE.findall(page)]
    kind = "picture" if pictures and not text else _KINDS.get(tag, "heading")
    return Block(tag, kind, markdown, page, text, links, pictures)


def pictures_of(block: Block) -> list[Block]:
    """What is left of a block whose text goes."""
    if not block.pictures:
        return []
    return split_blocks(" ".join(_MARKDOWN_PICTURE.findall(block.markdown)))


def with_blocks(converted: Converted, blocks: list[Block]) -> tuple[Converted, bool]:
    """The body with these blocks for its own, and whether each still shows what it did."""
    markdown = "\n\n".join(_kept_apart(blocks))
    expected = "".join(block.page for block in blocks)
    # Each block was checked when it was converted, and only these can reach into a neighbour.
    may_join = "]:" in markdown or any(b.kind == "code" or b.markdown[:1].isspace() for b in blocks)
    may_join |= any(a.kind == b.kind == "list" for a, b in pairwise(blocks))
    page = render(markdown) if may_join else expected
    text = text_of(page)
    pictures = sum(len(block.pictures) for block in blocks)
    edited = replace(
        converted,
        markdown=markdown,
        text=text,
        word_count=count_words(text),
        images_kept=pictures,
        images_dropped=converted.images_dropped + max(converted.images_kept - pictures, 0),
    )
    return edited, page == expected


def _kept_apart(blocks: list[Block]) -> Iterator[str]:
    """Each block's Markdown. Two lists in a row would be one, unless their markers differ."""
    last_marker = None
    for block in blocks:
        markdown = block.markdown
        first = _FIRST_MARKER.match(markdown) if block.tag in ("ul", "ol") else None
        marker = first[1] if first else None
        if marker and marker == last_marker:
            marker = _OTHER_MARKER[marker]
            markdown = _ITEM_MARKER.sub(rf"\g<1>{marker}", markdown)
        last_marker = marker
        yield markdown
