"""Comparing texts by their words or letters, whatever their case, accents and punctuation."""

import re
import unicodedata

_ACCENTS = re.compile(r"[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")
# Short words say little of a topic. Where a script has no spaces, each pair of characters counts.
_LONG_WORD = re.compile(r"[^\W_\u3040-\u9fff]{4,}")
_CHARACTER_PAIR = re.compile(r"(?=([\u3040-\u9fff]{2}))")


def words(text: str) -> list[str]:
    """The words alone, in lower case and without accents."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return _WORD.findall(text.casefold())


def plain_words(text: str) -> str:
    return " ".join(words(text))


def letters(text: str) -> str:
    return "".join(words(text))


def topic_words(text: str) -> set[str]:
    plain = plain_words(text)
    pairs = [] if plain.isascii() else _CHARACTER_PAIR.findall(plain)
    return {*_LONG_WORD.findall(plain), *pairs}


def word_set(text: str) -> frozenset[str]:
    """A word list, from words with spaces between them."""
    return frozenset(words(text))


def phrase_set(lines: str) -> frozenset[str]:
    """A list of phrases, from phrases with commas or line ends between them."""
    return frozenset(map(plain_words, re.split(r"[,\n]", lines))) - {""}
