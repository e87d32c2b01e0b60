"""A converted body as a row of top-level blocks, as a real parser sees them."""

import html
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from article_md.editing.curate.witness import fingerprint, fingerprints
from article_md.editing.curate.wording import ends_sentence
from article_md.editing.folding import words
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
_POSITION = re.compile(r' data-sourcepos="[^"]*+"')
_LINK = re.compile(r'<a href="([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)
_PICTURE = re.compile(r'<img src="([^"]*)"')
_SENTENCE = 50  # bytes of letters, of which a word has about five
_PARAGRAPH = 150
_ITEM = 15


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
        if self.kind == "list" and self.text.count("\n") * _ITEM > self.size:
            return False  # a menu, as likely as not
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

    if not starts:
        return []
    lines = markdown.split("\n")
    spans = list(pairwise([*starts, ("", len(lines), len(page))]))
    sources = ["\n".join(lines[start[1] : end[1]]).strip("\n") for start, end in spans]
    # One pass over all the blocks is quicker than one for each. No rendering has a NUL.
    joined = _POSITION.sub("", "\0".join(page[start[2] : end[2]] for start, end in spans))
    texts = [text.strip() for text in text_of(joined).split("\0")]
    parts = zip(starts, sources, joined.split("\0"), texts, fingerprints(texts), strict=True)
    return [
        _block(extractor, tag, source, rendering, text, key)
        for (tag, _, _), source, rendering, text, key in parts
    ]


def _block(extractor: str, tag: str, markdown: str, page: str, text: str, key: bytes) -> Block:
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
