"""Whole blocks that an editor would strike: repeats, and the page's furniture."""

import re
from collections import Counter
from dataclasses import replace

from article_md.body.rules import Page
from article_md.editing import words
from article_md.editing.blocks import Block, pictures_of, split_blocks, with_blocks
from article_md.editing.folding import plain_words
from article_md.editing.tidy.header import is_byline
from article_md.editing.tidy.links import untrack_links
from article_md.model.addresses import host_of
from article_md.model.body import Body
from article_md.model.text import count_words, title_key

# In characters of text.
_OPENING = 400
_MAX_LABEL = 80
# In words. A shorter text can come twice by design: a section's name, an answer, a refrain.
_DISTINCT_TITLE = 5
_DISTINCT_PARAGRAPH = 12
_DISTINCT_NEIGHBOUR = 6
_QUOTED = tuple("\"'“‘„«»—–-")
_SPEAKER = re.compile(r"[^\s:]+(?: [^\s:]+){0,2} ?[:：]")


def tidy_body(body: Body, page: Page) -> Body:
    """The body without such blocks, unless no text would be left, and with clean links."""
    blocks = split_blocks(body.converted.markdown)
    strikes = find_strikes(blocks, page)
    if strikes and any(block.text for block in blocks if block not in strikes):
        kept = [one for b in blocks for one in (pictures_of(b) if b in strikes else [b])]
        converted, is_same = with_blocks(body.converted, kept)
        if is_same:
            body = replace(body, converted=converted, warnings=(*body.warnings, *strikes.values()))
    return untrack_links(body)


def find_strikes(blocks: list[Block], page: Page) -> dict[Block, str]:
    """The blocks that go, each with the warning that names why."""
    editor = _Editor(blocks, page)
    for block, below in zip(blocks, [*blocks[1:], None], strict=False):
        editor.read(block, below)
    return editor.strikes


def is_meant_twice(block: Block, above: Block) -> bool:
    """Whether a paragraph that came before is verse, a lead-in or an answer."""
    is_answer = above.text.endswith(("?", "？", ":")) or _SPEAKER.match(block.text) is not None
    is_verse = "<br" in block.page
    return is_verse or block.text.endswith(":") or (is_answer and above.text != block.text)


class _Editor:
    def __init__(self, blocks: list[Block], page: Page) -> None:
        self.strikes: dict[Block, str] = {}
        self._page = page
        self._kept: list[Block] = []
        self._seen: set[str] = set()
        self._counts = Counter(block.markdown for block in blocks)
        self._characters = 0
        self._titles = {plain_words(title) for title in page.titles} - {""}
        self._longest_title = max(map(len, page.titles), default=0) + 5
        self._last_warning: str | None = None

    def read(self, block: Block, below: Block | None) -> None:
        self._last_warning = warning = self._warning(block, below)
        if warning:
            self.strikes[block] = warning
        else:
            self._kept.append(block)
            self._seen.add(block.markdown)
            self._characters += len(block.text)

    def _warning(self, block: Block, below: Block | None) -> str | None:
        if block.kind not in ("paragraph", "heading", "list"):
            return None
        if len(block.text) <= self._longest_title and self._is_headline(block):
            return "tidy_title_heading"
        if block.pictures:
            return None
        if block.markdown in self._seen and self._is_repeat(block):
            return "tidy_repeat"
        if (block.links or not below) and self._is_related(block):
            return "tidy_related_link"
        if len(block.text) > _MAX_LABEL or block.text.startswith(_QUOTED) or "`" in block.markdown:
            return None
        if self._is_label(block, below):
            return "tidy_label"
        return "tidy_byline" if self._is_byline(block, below) else None

    def _is_headline(self, block: Block) -> bool:
        if block.kind == "list" or " ".join(block.words) not in self._titles:
            return False
        if count_words(block.text) >= _DISTINCT_TITLE:
            return True
        is_title = title_key(block.text) in map(title_key, self._page.titles)
        return is_title and self._characters < _OPENING

    def _is_repeat(self, block: Block) -> bool:
        above, size = self._kept[-1], count_words(block.text)
        if block.kind != "paragraph":
            return block.kind == "heading" and above.markdown == block.markdown
        if is_meant_twice(block, above):
            return False
        if above.markdown == block.markdown:
            is_caption = len(self._kept) > 1 and bool(self._kept[-2].pictures)
            return is_caption or size >= _DISTINCT_NEIGHBOUR
        is_refrain = self._counts[block.markdown] > 2
        is_button = any(label == block.text for _, label in block.links)
        # Under another picture or heading, the same words are about something else.
        if is_refrain or is_button or above.pictures or above.kind == "heading":
            return False
        return size >= _DISTINCT_PARAGRAPH

    def _is_label(self, block: Block, below: Block | None) -> bool:
        kind = words.furniture(block.words)
        if kind is None or (self._kept and self._kept[-1].text.endswith(":")):
            return False
        if block.kind == "list":  # a list of networks may be the article's subject
            is_prompt = not words.SHARE.isdisjoint(block.words)
            return kind == "share" and (is_prompt or self._last_warning == "tidy_label")
        if block.kind == "heading" and block.text.isalpha():  # one word may name a real section
            return below is None or below.kind == "heading"
        return True

    def _is_byline(self, block: Block, below: Block | None) -> bool:
        if block.kind != "paragraph" or block.text.endswith(":"):  # as a speaker's turn opens
            return False
        is_signature = below is None and not words.BYLINE.isdisjoint(block.words[:1])
        return (self._characters < _OPENING or is_signature) and is_byline(block.text, self._page)

    def _is_related(self, block: Block) -> bool:
        """Whether the block is one "read also" line that stays on the site, or a bare last one.

        A list of links under such a label stays, as it may be the article's references.
        """
        unlinked = len(block.text) - sum(len(label) for _, label in block.links)
        if block.kind == "list" or unlinked > _MAX_LABEL:
            return False
        label = block.text
        for _, linked in block.links:
            label = label.replace(linked, "", 1)
        if (plain_words(label) or " ".join(block.words)) not in words.READ_MORE:
            return False
        return all(host_of(address) == host_of(self._page.url) for address, _ in block.links)
