"""Comparing names and headlines by their letters and words."""

import re

from article_md.editing.words import plain_words

# Short words say little of a topic. Where a script has no spaces, each pair of characters counts.
_LONG_WORD = re.compile(r"[^\W_\u3040-\u9fff]{4,}")
_CHARACTER_PAIR = re.compile(r"(?=([\u3040-\u9fff]{2}))")


def letters(text: str) -> str:
    """The letters and digits alone, without case or accents."""
    return plain_words(text).replace(" ", "")


def words(text: str) -> list[str]:
    return plain_words(text).split()


def topic_words(text: str) -> set[str]:
    plain = plain_words(text)
    pairs = [] if plain.isascii() else _CHARACTER_PAIR.findall(plain)
    return {*_LONG_WORD.findall(plain), *pairs}


def word_set(text: str) -> frozenset[str]:
    """A word list, from words with spaces between them."""
    return frozenset(words(text))
