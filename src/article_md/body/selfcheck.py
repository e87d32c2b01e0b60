"""Comparing the words of a source with the words that its Markdown shows."""

import re
from collections import Counter
from itertools import zip_longest
from typing import AnyStr, NamedTuple

from article_md.body.outline.spans import is_own_address
from article_md.gfm.autolinks import has_address, shield_labels
from article_md.gfm.render import render, render_as_github, text_of
from article_md.model.text import INVISIBLE, without

_PLAIN_LINK = re.compile(r'<a href="([^"]*)">([^<]*)</a>')


class Reading(NamedTuple):
    """A rendering and its text, with a line for each block. It is GitHub's if that differs."""

    page: str
    text: str
    differs_on_github: bool = False


def read(markdown: str, page: str) -> Reading:
    """What a reader sees. `page` is the rendering without GitHub's autolinks and footnotes."""
    text = text_of(page)
    if has_address(text) or ("^" in markdown and "[^" in markdown):
        github = render_as_github(markdown)
        if not _alike(github, page):
            github = render_as_github(shield_labels(markdown))
            if not _alike(github, page):
                return Reading(github, text_of(github), differs_on_github=True)
    return Reading(page, text)


def shown_text(markdown: str) -> str:
    return read(markdown, render(markdown)).text


def same_words(source: list[str], shown: str) -> bool:
    """Whether the source's blocks and the shown text have the same words in the same order."""
    blocks, lines = _stripped(source), _stripped(shown.split("\n"))
    # Most blocks come through to the letter, which is far quicker to see.
    if blocks == lines:
        return True
    if len(blocks) == len(lines) and all(
        block == line or block.split() == line.split()
        for block, line in zip(blocks, lines, strict=True)
    ):
        return True
    return _visible_words(" ".join(blocks)) == _visible_words(shown)


def retention(source: list[AnyStr], shown: list[AnyStr]) -> float:
    """The share of the source's words that are shown."""
    if source == shown or not source:
        return 1.0
    return 1 - (Counter(source) - Counter(shown)).total() / len(source)


def _alike(github: str, plain: str) -> bool:
    if github == plain:
        return True
    return all(
        one == other or _addresses_as_text(one) == _addresses_as_text(other)
        for one, other in zip_longest(github.split("\n"), plain.split("\n"), fillvalue="")
    )


def _addresses_as_text(page: str) -> str:
    return _PLAIN_LINK.sub(lambda a: a[2] if is_own_address(a[1], a[2]) else a[0], page)


def _stripped(lines: list[str]) -> list[str]:
    return list(filter(None, map(str.strip, lines)))


def _visible_words(text: str) -> list[str]:
    """Zero-width characters may go without a reader seeing it."""
    return without(text, INVISIBLE).split()
