"""What an extraction's text says about a passage: whether it has it, and where."""

import re
import string
import unicodedata

_ASCII_FILLER = (string.punctuation + string.whitespace).encode()
# Spacing, typography and accented Latin letters, which a wrong encoding would garble.
_OTHER_FILLER = re.compile(r"[\x80-\u036f\u2000-\u206f\u20ac\u2122\u3000\ufeff\ufffd]")
PROBE = 24  # bytes, which is about five words
_REACH = 5000  # how far beyond the last find a passage is looked for first


def fingerprint(text: str) -> bytes:
    """The text without the spacing, punctuation and accents in which extractors differ."""
    if not text.isascii():
        text = _OTHER_FILLER.sub("", unicodedata.normalize("NFC", text))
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
        # Searches of the whole text are rationed, which keeps the work linear.
        self._allowance = 50_000_000 + 100 * len(key)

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
        key, length = self.key, len(passage)
        at = key.find(passage, self._cursor, self._cursor + length + _REACH)
        if at < 0 and self._allowance > 0:
            self._allowance -= len(key)
            at = key.find(passage)
        elif at < 0:
            at = key.find(passage, 0, length + _REACH)  # for a reading that starts over
        if at >= 0 and length >= PROBE:
            self._cursor, self.last_end = at, at + length
        return at >= 0
