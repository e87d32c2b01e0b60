"""A converted body as a row of top-level blocks, as a real parser sees them."""

import html
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from article_md.editing.curate.witness import fingerprint
from article_md.editing.curate.wording import ends_sentence, words
from article_md.gfm.render import render_with_positions, text_of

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
_POSITION = re.compile(r' data-sourcepos="[-\d:]*"')
_LINK = re.compile(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)
_PICTURE = re.compile(r'<img [^>]*?src="([^"]*)"')
_SENTENCE = 50  # bytes of letters, of which a word has about five
_PARAGRAPH = 150


@dataclass(eq=False)
class Block:
    """One block. Its `key` is what is looked for in the other extractions."""

    extractor: str
    tag: str
    kind: Kind
    markdown: str
    page: str  # its rendering
    text: str
    key: bytes
    size: int  # of the key
    links: list[tuple[str, str]]  # each one's address and text
    link_share: float  # of the text
    pictures: list[str]

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)

    @cached_property
    def is_prose(self) -> bool:
        if self.kind not in ("paragraph", "quote", "list") or self.link_share > 0.6:
            return False
        return self.size >= _PARAGRAPH or (self.size >= _SENTENCE and ends_sentence(self.text))

    @property
    def is_bold(self) -> bool:
        """Many pages write their subheadings so."""
        return self.markdown.startswith("**") and self.markdown.endswith("**")


def split_blocks(markdown: str, extractor: str) -> list[Block]:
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

    lines = markdown.split("\n")
    ends = [*starts[1:], ("", len(lines), len(page))]
    return [
        _block(extractor, tag, "\n".join(lines[line:end_line]).strip("\n"), page[at:end])
        for (tag, line, at), (_, end_line, end) in zip(starts, ends, strict=False)
    ]


def without_positions(page: str) -> str:
    return _POSITION.sub("", page)


def _block(extractor: str, tag: str, markdown: str, page: str) -> Block:
    text = text_of(page).strip()
    key = fingerprint(text)
    links: list[tuple[str, str]] = []
    pictures: list[str] = []
    link_share = 0.0
    if "<a " in page:
        links = [(address, text_of(label)) for address, label in _LINK.findall(page)]
        link_share = len(fingerprint("".join(label for _, label in links))) / max(len(key), 1)
    if "<img " in page:
        pictures = [html.unescape(address) for address in _PICTURE.findall(page)]
    kind = "picture" if pictures and not key else _KINDS.get(tag, "heading")
    return Block(
        extractor, tag, kind, markdown, page, text, key, len(key), links, link_share, pictures
    )
