"""A place in a stream of text, which can go back as far as it was last released."""

import re
from collections.abc import Iterator

# How much a pattern may look at. Only a run of like characters may be longer.
_SIGHT = 4096
_INDENT = re.compile(rb"[ \t]*")


class Cursor:
    """A place in a stream: `at` in the `held` bytes, which start on `line` after `indent`."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self.held = bytearray(b"\n")  # so that the first line starts like any other
        self.at = self.line = self.indent = self._released = 0

    @property
    def offset(self) -> int:
        """The cursor's distance from the start of the text."""
        return self._released + self.at

    def match(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        while len(self.held) - self.at < _SIGHT and self._read():
            pass
        return pattern.match(self.held, self.at)

    def take(self, pattern: re.Pattern[bytes]) -> bytes:
        """Step over a match, and return it. It ends early where the text read so far does."""
        found = self.match(pattern)
        if not found:
            return b""
        self.at = found.end()
        return found[0]

    def peek(self) -> bytes:
        """The next byte, or nothing at the end."""
        while self.at == len(self.held) and self._read():
            pass
        return bytes(self.held[self.at : self.at + 1])

    def skip_to(self, pattern: re.Pattern[bytes]) -> None:
        """Go to the end of the next match, or of the text, releasing what is passed."""
        while not (found := pattern.search(self.held, self.at)):
            self.at = max(self.at, len(self.held) - _SIGHT)
            self.release()
            if not self._read():
                self.at = len(self.held)
                return
        self.at = found.end()

    def release(self) -> None:
        """Forget what lies before the cursor."""
        if lines := self.held.count(b"\n", 0, self.at):
            self.line += lines
            spaces = _INDENT.match(self.held, self.held.rindex(b"\n", 0, self.at) + 1)
            self.indent = len(spaces[0]) if spaces else 0
        del self.held[: self.at]
        self._released += self.at
        self.at = 0

    def _read(self) -> bool:
        piece = next(self._pieces, None)
        self.held += piece or b""
        return piece is not None
