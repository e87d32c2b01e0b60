"""What an extraction's text says about a passage: whether it has it, and where."""

import string
import unicodedata

from article_md.text import INVISIBLE, without

_ASCII_FILLER = (string.punctuation + string.whitespace).encode()
_OTHER_FILLER = "\xa0\xad\ufeff\u2002\u2003\u2009\u200a\u200c\u200d\u2028\u202f\u3000" + INVISIBLE
PROBE = 24  # bytes, which is about five words
_REACH = 30_000  # no search goes further from the last find, which keeps the work linear


def fingerprint(text: str) -> bytes:
    """The text without the spacing and punctuation in which extractors differ."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", without(text, _OTHER_FILLER))
    return text.encode().translate(None, _ASCII_FILLER)


def fingerprints(texts: list[str]) -> list[bytes]:
    """Of many texts at once, which is quicker."""
    keys = fingerprint("\0".join(texts)).split(b"\0")
    return keys if len(keys) == len(texts) else [fingerprint(text) for text in texts]


class Witness:
    """One extraction's text. It is quickest when asked about passages in their order."""

    def __init__(self, key: bytes) -> None:
        self.key = key
        self.last_end = 0  # where the last passage that was found ends
        self._cursor = 0

    def has(self, passage: bytes) -> bool:
        return self.share_of(passage) >= 0.5

    def share_of(self, passage: bytes, probes: int = 6) -> float:
        """How much of the passage this text has, judged by evenly spaced samples."""
        if self._finds(passage):
            return 1.0
        count = min(probes, len(passage) // PROBE)
        if count < 2:
            return 0.0
        last = len(passage) - PROBE
        starts = (last * number // (count - 1) for number in range(count))
        return sum(self._finds(passage[at : at + PROBE]) for at in starts) / count

    def _finds(self, passage: bytes) -> bool:
        cursor, length = self._cursor, len(passage)
        at = self.key.find(passage, cursor, cursor + length + _REACH)
        if at < 0:
            at = self.key.find(passage, max(cursor - _REACH, 0), cursor + length)
        if at >= 0 and length >= PROBE:
            self._cursor, self.last_end = at, at + length
        return at >= 0
