"""Following one JSON object to its end by its quotes and brackets alone."""

import re
from enum import Enum

from article_md.inputs.split.cursor import Cursor
from article_md.model.article import MAX_BYTES
from article_md.model.options import EXTRACTORS

_MAX_DEPTH = 1000
_CLOSERS = {b"{": b"}", b"[": b"]"}
_UP_TO_MARK = re.compile(rb'[^"{}\[\]:]++')
_STRING_CONTENT = re.compile(rb'(?:[^"\\\n]++|\\.)++')
_ARTICLES_KEY = re.compile(rb'"articles"', re.IGNORECASE)
_CRAWLED_AT = re.compile(rb'"crawled_at"\s*:\s*(?:"([^"]*)"|([\d.]+|\{(?:[^{}]|\{[^{}]*\})*\}))')
_EXTRACTION = re.compile(rb'"(?:%b)"\s*:\s*\{' % "|".join(EXTRACTORS).encode())


class End(Enum):
    """Why a walk stopped."""

    CLOSED = "It is whole"
    ARTICLES = "An 'articles' array starts here"
    BROKEN = "Not JSON: a quote or a bracket is missing"
    CUT = "It is cut short: the file ends inside it"
    TOO_LARGE = f"It is larger than {MAX_BYTES >> 20} MiB"
    TOO_DEEP = "The JSON is nested too deeply to read"


class Walk:
    """The walk through the object at the cursor. In a root, it pauses before an `articles` array.

    The search for the next record goes back into a broken one. So a walk that fails notes in
    `dead_ends` each bracket that it left open, and no later walk repeats the way from there.
    """

    def __init__(self, cursor: Cursor, dead_ends: dict[int, End], is_root: bool) -> None:
        self.crawled_at = ""  # a root's own, as it is written
        self.has_extraction = False  # whether a root is an article, whatever else it holds
        self._cursor = cursor
        self._dead_ends = dead_ends
        self._is_root = is_root
        self._open: list[tuple[bytes, int]] = []  # the closer and offset of each open bracket
        self._last_mark = b""
        self._is_in_string = self._is_at_articles = False

    def onward(self) -> End:
        """Walk on to the next stop. After ARTICLES or TOO_LARGE, release the cursor first."""
        if not self._open and (known := self._dead_ends.pop(self._cursor.offset, None)):
            return known
        end = self._walk()
        if end in (End.BROKEN, End.CUT):
            self._dead_ends.update((offset, end) for _, offset in self._open[1:])
        elif end is End.TOO_DEEP:
            self._dead_ends.update((offset, end) for _, offset in self._open[1:_MAX_DEPTH])
        return end

    def _walk(self) -> End:
        cursor = self._cursor
        while cursor.at < MAX_BYTES:
            if cursor.take(_STRING_CONTENT if self._is_in_string else _UP_TO_MARK):
                continue
            if not (mark := cursor.peek()):
                return End.CUT
            if end := self._step(mark):
                return end
        return End.TOO_LARGE

    def _step(self, mark: bytes) -> End | None:
        is_in_root = self._is_root and len(self._open) == 1
        follows_key, self._last_mark = self._last_mark == b":", mark
        if mark == b'"':
            self._is_in_string = not self._is_in_string
            if self._is_in_string and is_in_root:
                self._note_key()
        elif self._is_in_string:
            return End.BROKEN
        elif mark in _CLOSERS:
            if self._open and self._open[-1][0] == b"}" and not follows_key:
                return End.BROKEN
            if mark == b"[" and is_in_root and self._is_at_articles:
                return End.ARTICLES
            if len(self._open) == 2 * _MAX_DEPTH:  # then the first half are all too deep
                return End.TOO_DEEP
            self._open.append((_CLOSERS[mark], self._cursor.offset))
        elif mark != b":" and mark != self._open.pop()[0]:
            return End.BROKEN
        self._cursor.at += 1
        return None if self._open else End.CLOSED

    def _note_key(self) -> None:
        self._is_at_articles = bool(self._cursor.match(_ARTICLES_KEY))
        self.has_extraction |= bool(self._cursor.match(_EXTRACTION))
        if found := self._cursor.match(_CRAWLED_AT):
            self.crawled_at = (found[1] or found[2] or b"").decode(errors="replace")
