"""Comparing texts by their words or letters, whatever their case, accents and punctuation."""

import re
import unicodedata
from functools import lru_cache

_ACCENTS = re.compile(r"[\u0300-\u036f]")
# Quotation marks, dashes and the like, without which most Latin text is ASCII.
_TYPOGRAPHY = re.compile(r"[¡«·»¿\u2010-\u2027]")
_FOLDED_ASCII = bytes(
    byte if byte < 0x80 and chr(byte).isalnum() else 0x20 for byte in range(256)
).lower()
_WORD = re.compile(r"[^\W_]+")
# Short words say little of a topic. Where a script has no spaces, each pair of characters counts.
_LONG = 4
_LONG_WORD = re.compile(rf"[^\W_\u3040-\u9fff]{{{_LONG},}}")
_CHARACTER_PAIR = re.compile(r"(?=([\u3040-\u9fff]{2}))")


def words(text: str) -> list[str]:
    """The words alone, in lower case and without accents."""
    if not text.isascii():
        text = _TYPOGRAPHY.sub(" ", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    if text.isascii():  # the same result, but quicker
        return text.encode().translate(_FOLDED_ASCII).decode().split()
    return _WORD.findall(unicodedata.normalize("NFC", text).casefold())


def plain_words(text: str) -> str:
    return " ".join(words(text))


@lru_cache(maxsize=32)  # a title or a name is compared many times
def letters(text: str) -> str:
    return "".join(words(text))


def topic_words(text: str) -> set[str]:
    plain = plain_words(text)
    if plain.isascii():
        return {word for word in plain.split() if len(word) >= _LONG}
    return {*_LONG_WORD.findall(plain), *_CHARACTER_PAIR.findall(plain)}


def word_set(text: str) -> frozenset[str]:
    """A word list, from words with spaces between them."""
    return frozenset(words(text))


def phrase_set(lines: str) -> frozenset[str]:
    """A list of phrases, from phrases with commas or line ends between them."""
    return frozenset(map(plain_words, re.split(r"[,\n]", lines))) - {""}
