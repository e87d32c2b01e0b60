"""What an extraction's text says about a passage: whether it has it, and where."""

import re
import string
import unicodedata
from functools import cached_property

_ASCII_FILLER = (string.punctuation + string.whitespace).encode()
# Spacing, typography and accented Latin letters, which a wrong encoding would garble.
_OTHER_FILLER = re.compile(r"[\x80-\u037f\u2000-\u2fff\u3000\ufeff\ufffd]")
# The same in UTF-8, as far as no combining accent or letter of another script starts with it.
_LATIN_FILLER = _ASCII_FILLER + bytes([*range(0x80, 0xCC), 0xE2])
PROBE = 24  # bytes, which is about five words
_REACH = 5000  # how far beyond the last find a passage is looked for first
_STRIDE = 8  # between the pieces of an index
_PIECE = PROBE - _STRIDE  # so any probe holds one of them whole
_SHORT_TEXT = 20_000  # quicker to search than to index


def fingerprint(text: str) -> bytes:
    """The text without the spacing, punctuation and accents in which extractors differ."""
    key = text.encode().translate(None, _LATIN_FILLER)
    if key.isascii():  # the same result, but quicker
        return key
    text = unicodedata.normalize("NFC", text)
    return _OTHER_FILLER.sub("", text).encode().translate(None, _ASCII_FILLER)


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
        # Searches of a long text are rationed, which keeps the work linear.
        self._searches_left = 100 + 20_000_000 // max(len(key), 1)

    def has(self, passage: bytes) -> bool:
        return self.share_of(passage) >= 0.5

    def repeats(self, passage: bytes) -> bool:
        return self.key.count(passage[: 2 * PROBE], 0, _SHORT_TEXT) > 1

    def share_of(self, passage: bytes, probes: int = 6) -> float:
        """How much of the passage this text has, judged by evenly spaced samples."""
        if self._is_next(passage) or self.finds(passage):
            return 1.0
        count = min(probes, len(passage) // PROBE)
        if count < 2:
            return 0.0
        last = len(passage) - PROBE
        starts = (last * number // (count - 1) for number in range(count))
        return sum(self.finds(passage[at : at + PROBE]) for at in starts) / count

    def _is_next(self, passage: bytes) -> bool:
        """Most passages stand right after the last one, and need no search."""
        if len(passage) < PROBE or not self.key.startswith(passage, self.last_end):
            return False
        self._cursor = self.last_end
        self.last_end += len(passage)
        return True

    def finds(self, passage: bytes) -> bool:
        reach = self._cursor + len(passage) + _REACH
        at = self.key.find(passage, self._cursor, reach)
        if at < 0 and reach >= len(self.key) and len(self.key) <= _SHORT_TEXT:
            at = self.key.find(passage, 0, self._cursor + len(passage))  # all that is left
        elif at < 0:
            at = self._find_anywhere(passage)
        elif len(passage) > _STRIDE:  # a row of short lines must move the search along too
            self._cursor = at
        if at >= 0 and len(passage) >= PROBE:
            self._cursor, self.last_end = at, at + len(passage)
        return at >= 0

    def _find_anywhere(self, passage: bytes) -> int:
        if len(self.key) <= _SHORT_TEXT:
            return self.key.find(passage)
        if len(passage) >= PROBE:
            pieces = [passage[at : at + _PIECE] for at in range(_STRIDE)]
            if self._index.keys().isdisjoint(pieces):
                return -1
            for at, piece in enumerate(pieces):
                start = self._index.get(piece, -1) - at
                if start >= 0 and self.key.startswith(passage, start):
                    return start
        if self._searches_left == 0:
            return self.key.find(passage, 0, _SHORT_TEXT)  # for a reading that starts over
        self._searches_left -= 1
        return self.key.find(passage)

    @cached_property
    def _index(self) -> dict[bytes, int]:
        """Where each piece of the text first stands."""
        return {self.key[at : at + _PIECE]: at for at in reversed(range(0, len(self.key), _STRIDE))}
