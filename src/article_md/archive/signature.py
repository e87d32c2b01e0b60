"""A small signature of a text, which says whether two crawls hold the same article.

It is a bottom-k sketch: the smallest hashes of the text's three-word phrases.
"""

import re
from base64 import b64decode, b64encode
from heapq import nsmallest
from struct import pack, unpack
from zlib import crc32

_HASHES, _PHRASE_WORDS = 64, 3
_LINK_TARGET = re.compile(r"\]\([^)\s]*+\)")
# Scripts with no spaces between words count by the character.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
# Of the shorter text's phrases. With another headline it takes more, since a site's footer counts.
_SHARED_UNDER_ONE_TITLE, _SHARED_OTHERWISE = 0.35, 0.7
_NOTICE_WORDS, _CHANGED_IN_AN_OPENING = 60, 0.1


def signature_of(markdown: str) -> str:
    smallest = nsmallest(_HASHES, set(_phrases_in(markdown)))
    return b64encode(pack(f">{len(smallest)}I", *smallest)).decode()


def is_opening(short: str, whole: str) -> bool:
    """Whether a text is only the start of a longer one, but for a notice such as a paywall's."""
    phrases = _phrases_in(short)
    start = set(_phrases_in(whole)[: len(phrases) + _NOTICE_WORDS])
    is_new = [phrase not in start for phrase in phrases]
    notice = min(_NOTICE_WORDS, len(phrases) // 2)
    opening = is_new[: len(phrases) - notice]
    return sum(opening) <= _CHANGED_IN_AN_OPENING * len(opening)


def _phrases_in(markdown: str) -> list[int]:
    words = _WORD.findall(_LINK_TARGET.sub(" ", markdown).lower())
    starts = range(max(len(words) - _PHRASE_WORDS, 0) + 1)
    return [crc32(" ".join(words[at : at + _PHRASE_WORDS]).encode()) for at in starts]


def hashes_in(signature: str) -> tuple[int, ...]:
    """A signature's hashes, in rising order."""
    data = b64decode(signature)
    return unpack(f">{len(data) // 4}I", data)


def is_same_text(one: str, other: str, has_same_title: bool) -> bool:
    """Whether the shorter of two signed texts is mostly part of the longer."""
    sketches = [hashes_in(one), hashes_in(other)]
    # Up to this hash, both sketches hold all that their texts have.
    limit = min((hashes[-1] for hashes in sketches if len(hashes) == _HASHES), default=2**32)
    first, second = ({value for value in hashes if value <= limit} for hashes in sketches)
    shared = len(first & second) / max(min(len(first), len(second)), 1)
    return shared >= (_SHARED_UNDER_ONE_TITLE if has_same_title else _SHARED_OTHERWISE)
