"""An article as the passages that a `drop` rule can reach."""

import re
from typing import NamedTuple

from article_md.editing.blocks import Block, split_blocks
from article_md.editing.drop import Unit, placed_units
from article_md.model.addresses import host_of
from article_md.model.text import count_words, one_line, title_key

_ALL_BOLD = re.compile(r"<p><strong>(?:(?!</strong>).)*</strong>:?</p>\s*", re.DOTALL)
_LABEL = re.compile(r"[^:：]{3,30}[:：]")
_HEADING_WORDS, _HEADLINE_WORDS = 6, 4


class Passage(NamedTuple):
    unit: Unit
    key: str  # the same for every spelling that `drop` takes as the same
    words: int
    block: int
    is_heading: bool
    holds: frozenset[str]  # the keys of the pictures and inner items that would go with it


class Article(NamedTuple):
    id: str
    address: str
    title: str
    passages: list[Passage]
    other_words: int  # in tables, code and long quotations, which no rule reaches


def read_article(article_id: str, address: str, title: str, markdown: str) -> Article:
    passages: list[Passage] = []
    other_words = 0
    for number, block in enumerate(split_blocks(markdown)):
        found = _passages(block, number, host_of(address))
        passages += found
        if not any(passage.words for passage in found):
            other_words += count_words(block.text)
    return Article(article_id, address, title, passages, other_words)


def _passages(block: Block, number: int, host: str | None) -> list[Passage]:
    parts = list(placed_units(block))
    if label := _teaser_label(block, host):
        parts[0] = parts[0]._replace(unit=Unit("paragraph", label))
    keys = [unit.text if unit.kind == "picture" else title_key(unit.text) for unit, _, _ in parts]
    passages = []
    for at, (unit, _, end) in enumerate(parts):
        after = at + 1
        while after < len(parts) and parts[after].start < end:
            after += 1
        words = 0 if unit.kind == "picture" else count_words(unit.text)
        is_bold_line = (
            not label and 0 < words <= _HEADING_WORDS and bool(_ALL_BOLD.fullmatch(block.page))
        )
        is_heading = unit.kind == "heading" or is_bold_line
        holds = frozenset(keys[at + 1 : after])
        passages.append(Passage(unit, keys[at], words, number, is_heading, holds))
    return passages


def _teaser_label(block: Block, host: str | None) -> str | None:
    """The "Read also:" before a link to another of the site's headlines, which alone recurs."""
    if block.kind != "paragraph" or len(block.links) != 1:
        return None
    [(address, headline)] = block.links
    before, _, after = block.text.rpartition(headline) if headline else ("", "", "")
    is_teaser = host_of(address) == host and count_words(headline) >= _HEADLINE_WORDS
    label = one_line(before)
    return label if is_teaser and _LABEL.fullmatch(label) and not after.strip(". ") else None
