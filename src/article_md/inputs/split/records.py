"""Finding where each record of a batch starts and ends, and the next one after a broken one.

Streaming JSON parsers stop for good at the first fault, refuse NaN and count no lines. So this
follows only quotes and brackets, and leaves each record's content to `json`.
"""

import re
from collections.abc import Generator, Iterator
from enum import Enum, auto
from typing import NamedTuple

from article_md.inputs.split.cursor import Cursor
from article_md.inputs.split.naming import ARTICLE_KEYS, BadRecordError, NotJsonError, file_name
from article_md.model.article import MAX_BYTES

_MAX_DEPTH = 1000
_CLOSERS = {b"{": b"}", b"[": b"]"}
# Batches that were joined with `cat` have a BOM in the middle.
_GAP = re.compile(rb"(?:[\s,]|\xef\xbb\xbf)++")
_UP_TO_MARK = re.compile(rb'[^"{}\[\]:]++')
_STRING_CONTENT = re.compile(rb'(?:[^"\\\n]++|\\.)++')
_STRING = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"')
_SCALAR = re.compile(_STRING.pattern + rb"|.[^,{\]\n]*")
_ARTICLES_KEY = re.compile(rb'"articles"', re.IGNORECASE)
_FIRST_KEY = re.compile(rb'\{\s*"([^"\\\n]{1,80})"')
_BRACE_ALONE = re.compile(rb"\{[ \t]*\n([ \t]*)")
_AFTER_RECORD = re.compile(rb'[\s,]*(?:\{\s*"|\]\s*(?:\}\s*)?\Z)')
_NOT_AN_OBJECT = "It is not a JSON object"


class Record(NamedTuple):
    """One article's JSON exactly as the batch has it, and the name of its file."""

    name: str
    data: bytes


class Fault(NamedTuple):
    """A bad record. One in an array has a `position` too, since a line may hold them all."""

    line: int
    cause: str
    position: int | None = None


class _End(Enum):
    """Why the walk through an object stopped."""

    CLOSED = auto()
    ARTICLES = auto()
    BROKEN = auto()
    CUT = auto()
    TOO_LARGE = auto()
    TOO_DEEP = auto()


_CAUSES = {
    _End.BROKEN: "Not JSON: a quote or a bracket is missing",
    _End.CUT: "It is cut short: the file ends inside it",
    _End.TOO_LARGE: f"It is larger than {MAX_BYTES >> 20} MiB",
    _End.TOO_DEEP: "The JSON is nested too deeply to read",
}


def read_records(pieces: Iterator[bytes]) -> Iterator[Record | Fault]:
    """A batch is any series of articles, arrays of them, and objects with an `articles` array."""
    cursor = Cursor(pieces)
    while opening := _next_value(cursor):
        if opening == b"[":
            yield from _array(cursor)
        elif opening == b"{":
            yield from _root_object(cursor)
        else:
            yield Fault(cursor.line, _NOT_AN_OBJECT)
            _skip_broken(cursor, _next_record_pattern(cursor))


def _next_value(cursor: Cursor) -> bytes:
    cursor.release()
    while cursor.take(_GAP):
        cursor.release()
    return cursor.peek()


def _root_object(cursor: Cursor) -> Iterator[Record | Fault]:
    line, next_record = cursor.line, _next_record_pattern(cursor)
    walk = _Walk(cursor, is_root=True)
    end = walk.onward()
    if end not in (_End.ARTICLES, _End.TOO_LARGE):
        yield _record(cursor, end, None)
        return
    is_batch = False
    while end in (_End.ARTICLES, _End.TOO_LARGE):  # its other keys may be of any size
        cursor.release()
        if end is _End.ARTICLES:
            is_batch = True
            if not (yield from _array(cursor)):
                return
        end = walk.onward()
    if not is_batch:
        yield Fault(line, _CAUSES[_End.TOO_LARGE])
    elif end is not _End.CLOSED:
        yield Fault(line, _CAUSES[end])
    if end is not _End.CLOSED:
        cursor.skip_to(next_record)


def _array(cursor: Cursor) -> Generator[Record | Fault, None, bool]:
    """Returns whether the array was closed."""
    cursor.at += 1
    line, position, is_cut_named = cursor.line, 0, False
    while (opening := _next_value(cursor)) not in (b"]", b""):
        position += 1
        if opening in _CLOSERS:
            found = _record(cursor, _Walk(cursor, is_root=False).onward(), position)
        else:
            found = Fault(cursor.line, _NOT_AN_OBJECT, position)
            cursor.take(_SCALAR)
        is_cut_named = isinstance(found, Fault) and not cursor.peek()
        yield found
    if not opening and not is_cut_named:
        yield Fault(cursor.line, f"The file ends inside the array that line {line} opens")
    cursor.at += len(opening)
    return bool(opening)


def _record(cursor: Cursor, end: _End, position: int | None) -> Record | Fault:
    """What the cursor has just walked through. It is left where the next record may start."""
    line = cursor.line
    if end is _End.CLOSED:
        data = bytes(cursor.held[: cursor.at])
        try:
            return Record(file_name(data, line), data)
        except NotJsonError as error:
            cause = str(error)
            if data.startswith(b"[") or _is_one_record(data, cursor):
                return Fault(line, cause, position)
        except BadRecordError as error:
            return Fault(line, str(error), position)
    else:
        cause = _CAUSES[end]
    cursor.at = 0
    _skip_broken(cursor, _next_record_pattern(cursor))
    if end is _End.CUT and cursor.peek():
        cause = _CAUSES[_End.BROKEN]
    return Fault(line, cause, position)


def _is_one_record(data: bytes, cursor: Cursor) -> bool:
    """With a quote astray, a record's brackets may close too early, or only in a later record."""
    return bool(cursor.match(_AFTER_RECORD)) and data.count(b'"selected_extractor"') < 2


def _skip_broken(cursor: Cursor, next_record: re.Pattern[bytes]) -> None:
    cursor.at += 1
    cursor.skip_to(next_record)


def _next_record_pattern(cursor: Cursor) -> re.Pattern[bytes]:
    """What shows that the record at the cursor is over, when its brackets do not.

    That is a line indented no more than its own, or an object that opens as an article does.
    """
    keys = [key.encode() for key in ARTICLE_KEYS]
    if first := cursor.match(_FIRST_KEY):
        keys.append(re.escape(first[1]))
    signs = [rb'(?=\{\s*"(?:%b)"\s*:)(?<!":)(?<!": )' % b"|".join(keys)]
    new_line = rb"\n[ \t]{0,%d}" % cursor.indent
    if not (spread := cursor.match(_BRACE_ALONE)):
        signs.append(new_line + rb"(?=\S)")
    elif len(spread[1]) > cursor.indent:  # or else its own lines would pass for the next record
        signs.append(new_line + rb"(?:\}|(?=[{\[\]]))")
    return re.compile(b"|".join(signs))


class _Walk:
    """Follows one object or array to its end. In the root, it pauses before an `articles` array."""

    def __init__(self, cursor: Cursor, is_root: bool) -> None:
        self._cursor = cursor
        self._is_root = is_root
        self._closers: list[bytes] = []
        self._last_mark = b""
        self._is_in_string = self._is_at_articles = False

    def onward(self) -> _End:
        """After ARTICLES or TOO_LARGE, it can go on once the cursor is released."""
        cursor = self._cursor
        while cursor.at < MAX_BYTES:
            if cursor.take(_STRING_CONTENT if self._is_in_string else _UP_TO_MARK):
                continue
            if not (mark := cursor.peek()):
                return _End.CUT
            if end := self._step(mark):
                return end
        return _End.TOO_LARGE

    def _step(self, mark: bytes) -> _End | None:
        cursor, closers = self._cursor, self._closers
        follows_key, self._last_mark = self._last_mark == b":", mark
        if mark == b'"':
            self._is_in_string = not self._is_in_string
            if self._is_in_string and self._is_root:
                self._is_at_articles = len(closers) == 1 and bool(cursor.match(_ARTICLES_KEY))
        elif self._is_in_string:
            return _End.BROKEN
        elif mark in _CLOSERS:
            if closers[-1:] == [b"}"] and not follows_key:
                return _End.BROKEN
            if mark == b"[" and self._is_at_articles and len(closers) == 1:
                return _End.ARTICLES
            if len(closers) == _MAX_DEPTH:
                return _End.TOO_DEEP
            closers.append(_CLOSERS[mark])
        elif mark != b":" and mark != closers.pop():
            return _End.BROKEN
        cursor.at += 1
        return None if closers else _End.CLOSED
