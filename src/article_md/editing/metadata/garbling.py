"""Text that was encoded twice, or read in the wrong encoding."""

import re
from functools import lru_cache

from ftfy import fix_encoding

from article_md.model.addresses import decode_entities
from article_md.model.article import Value

_ENCODED_AGAIN = re.compile(r"&(?:amp;|#0*38;)+(?=#?\w+;)")
# No real value is this long, and what is repaired is also cached.
_LONGEST_REPAIRED = 5000
# Mojibake spells a character with several, unless it is a control or all but its first were lost.
_MAY_BE_MOJIBAKE = re.compile(r"[^\0-\x7f](?:[^\0-\x7f]|(?<=[\x80-\x9fÂÃÅÎÐÙâ√¬ĂВГ]))")
_LOST_CHARACTER = re.compile(r"\ufffd[^\W\d]|[^\W\d]\ufffd")


def repaired(raw: Value) -> Value:
    """A source's value with its entities encoded at most once, and its mojibake undone."""
    if isinstance(raw, str):
        return _repaired_text(raw)
    return list(map(_repaired_text, raw))


def _repaired_text(text: str) -> str:
    if "&" not in text and text.isascii():
        return text
    return _decoded_again(text) if len(text) <= _LONGEST_REPAIRED else text


@lru_cache(maxsize=64)  # the sources of one article mostly say the same
def _decoded_again(text: str) -> str:
    text = _ENCODED_AGAIN.sub("&", text)
    decoded = decode_entities(text)
    fixed = fix_encoding(decoded) if _MAY_BE_MOJIBAKE.search(decoded) else decoded
    return text if fixed == decoded else fixed


def has_lost_characters(value: Value) -> bool:
    """Whether U+FFFD stands in a word, where nothing can bring the letter back."""
    text = value if isinstance(value, str) else " ".join(value)
    return "\ufffd" in text and _LOST_CHARACTER.search(text) is not None
