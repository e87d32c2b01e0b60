"""A sample of a text's clauses, by which the copies of a story are found.

Every conversion makes one, so it is made of whole clauses and on bytes. A `text_signature`, which
also follows a rewording, takes a step for each word and would slow a run by a fifth.
"""

import re
from base64 import b64decode, b64encode
from string import ascii_lowercase, ascii_uppercase, punctuation
from struct import pack
from zlib import crc32

SAMPLE_SIZE = 48

_SHORTEST_BYTES = 20
_LINK_AT_AN_END = re.compile(rb"\[[^][\n]*+\]\([^)\n]*+\)[ *]*+(?=\n|\Z)")  # a menu or a teaser
_LINK_TARGET = re.compile(rb"\]\([^)\s]*+")
_TYPOGRAPHY = re.compile(rb"\xe2\x80[\x80-\xbf]")  # curly quotes, dashes and thin spaces
_ENDS = ".,;:!?\n"
# The stops and commas of Chinese and Japanese, Arabic, and the Indian scripts.
_OTHER_ENDS = [end.encode() for end in "\u3002\u3001\uff0c\uff01\uff1f\u060c\u0964"]
_FOLDING = bytes.maketrans(
    (ascii_uppercase + _ENDS).encode(), (ascii_lowercase + "." * len(_ENDS)).encode()
)
_IGNORED = bytes(ord(each) for each in f"{punctuation} \t\r" if each not in _ENDS)


def clause_sample_of(markdown: str) -> str:
    """The smallest hashes of the clauses, in rising order. Case, spaces and markup do not count."""
    text = markdown.encode()
    for unwanted in (_LINK_AT_AN_END, _LINK_TARGET, _TYPOGRAPHY):
        text = unwanted.sub(b"", text)
    for end in _OTHER_ENDS:
        if end[0] in text:  # far quicker than the search for all of it
            text = text.replace(end, b".")
    clauses = text.translate(_FOLDING, _IGNORED).split(b".")
    hashes = sorted({crc32(each) for each in clauses if len(each) >= _SHORTEST_BYTES})[:SAMPLE_SIZE]
    return b64encode(pack(f"<{len(hashes)}I", *hashes)).decode()


def hashes_of(sample: str) -> memoryview:
    return memoryview(b64decode(sample)).cast("I")
