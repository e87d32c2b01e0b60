"""What an extraction's text says about a passage: whether it has it, and where."""

import re
import string
import unicodedata

_ASCII_FILLER = (string.punctuation + string.whitespace).encode()
# Spacing, typography and accented Latin letters, which a wrong encoding would garble.
_OTHER_FILLER = re.compile(r"[\x80-\u037f\u2000-\u2fff\u3000\ufeff\ufffd]")
# The same in UTF-8, as far as no combining accent or letter of another script starts with it.
_LATIN_FILLER = _ASCII_FILLER + bytes([*range(0x80, 0xCC), 0xE2])
PROBE = 24  # bytes, which is about five words
_REACH = 5000  # how far beyond the last find a passage is looked for first
_OPENING = 20_000  # where repeats are looked for


def fingerprint(text: str) -> bytes:
    """The text without the spacing, punctuation and accents in which extractors differ."""
    key = text.encode().translate(None, _LATIN_FILLER)
    if key.isascii():  # the same result, but quicker
        return key
    text = unicodedata.normalize("NFC", text)
    return _OTHER_FILLER.sub("", text).encode().translate(None, _ASCII_FILLER)


def fingerprints(texts: list[str]) -> list[bytes]:
    """`fingerprint` for many texts at once, which is quicker."""
    keys = fingerprint("\0".join(texts)).split(b"\0")
    return keys if len(keys) == len(texts) else [fingerprint(text) for text in texts]


class Witness:
    """One extraction's text. It is quickest when asked about passages in their order."""

    def __init__(self, key: bytes) -> None:
        self.key = key
        self.last_end = 0  # where the last passage that was found ends
        # Searches of a long text are rationed, which keeps the work linear.
        self._searches_left = 100 + 200_000_000 // max(len(key), 1)

    def has(self, passage: bytes) -> bool:
        return self.share_of(passage) >= 0.5

    def repeats(self, passage: bytes) -> bool:
        return self.key.count(passage[: 2 * PROBE], 0, _OPENING) > 1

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
        """Most passages stand right after the last one."""
        start = at = self.last_end
        if not self.key.startswith(passage, start):
            at = self.key.find(passage, start, start + len(passage) + _REACH)
        if at < 0 and self._searches_left > 0:
            self._searches_left -= 1
            at = self.key.find(passage)
        # A short passage may be anywhere by chance, unless it is the very next.
        if at >= 0 and (len(passage) >= PROBE or at == start):
            self.last_end = at + len(passage)
        return at >= 0
