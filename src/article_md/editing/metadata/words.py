"""Comparing names and headlines by their letters and words."""

import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")
_ACCENTS = re.compile(r"[\u0300-\u036f]+")
# Short words say little of a topic. Where a script has no spaces, each pair of characters counts.
_LONG_WORD = re.compile(r"[^\W_\u3040-\u9fff]{4,}")
_CHARACTER_PAIR = re.compile(r"(?=([\u3040-\u9fff]{2}))")


def folded(text: str) -> str:
    """The text without case or accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def letters(text: str) -> str:
    """The letters and digits alone, without case or accents."""
    return "".join(words(text))


def words(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def topic_words(text: str) -> set[str]:
    plain = folded(text)
    pairs = [] if plain.isascii() else _CHARACTER_PAIR.findall(plain)
    return {*_LONG_WORD.findall(plain), *pairs}


def word_set(text: str) -> frozenset[str]:
    """A word list, from words with spaces between them."""
    return frozenset(words(text))
