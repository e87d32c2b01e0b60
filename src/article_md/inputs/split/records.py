"""Finding where each record of a batch starts and ends, and the next one after a broken one.

Streaming JSON parsers stop for good at the first fault, refuse NaN and count no lines. So this
follows only quotes and brackets, and leaves each record's content to `json`.
"""

import pickle
import re
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from article_md.inputs.split.cursor import Cursor
from article_md.inputs.split.naming import (
    ARTICLE_KEYS,
    OWN_ARTICLES_KEY,
    BadRecordError,
    NotJsonError,
    file_name,
)
from article_md.inputs.split.walk import End, Walk

_SPOOL_MEMORY_BYTES = 8 << 20
# Batches that were joined with `cat` have a BOM in the middle.
_GAP = re.compile(rb"(?:[\s,]|\xef\xbb\xbf)++")
_SCALAR = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"|.[^,{\]\n]*')
_FIRST_KEY = re.compile(rb'\{\s*"([^"\\\n]{1,80})"')
_BRACE_ALONE = re.compile(rb"\{[ \t]*\n([ \t]*)")
_AFTER_RECORD = re.compile(rb'[\s,]*(?:\{\s*"|\]\s*(?:\}\s*)?\Z)')
_NOT_AN_OBJECT = "It is not a JSON object"


class Record(NamedTuple):
    """One article's JSON as the batch has it, its file's name, and any date beside its array."""

    name: str
    data: bytes
    crawled_at: str = ""


class Fault(NamedTuple):
    """A bad record. One in an array has a `position` too, since a line may hold them all."""

    line: int
    cause: str
    position: int | None = None

    def __str__(self) -> str:
        position = f", record {self.position}" if self.position else ""
        return f"line {self.line}{position}: {self.cause}"


def read_records(pieces: Iterator[bytes], spool_in: str | None = None) -> Iterator[Record | Fault]:
    """A batch is any series of articles, arrays of them, and objects with an `articles` array."""
    return _Reader(pieces, spool_in).records()


class _Reader:
    def __init__(self, pieces: Iterator[bytes], spool_in: str | None) -> None:
        self._cursor = Cursor(pieces)
        self._spool_in = spool_in
        self._dead_ends: dict[int, End] = {}
        self._is_cut = False  # the text has ended inside an array

    def records(self) -> Iterator[Record | Fault]:
        cursor = self._cursor
        while opening := _next_value(cursor):
            if opening == b"[":
                yield from self._array()
            elif opening == b"{":
                yield from self._root_object()
            else:
                yield Fault(cursor.line, _NOT_AN_OBJECT)
                _skip_broken(cursor)

    def _root_object(self) -> Iterator[Record | Fault]:
        """The keys after an `articles` array may date it or disown it, so its records wait."""
        cursor = self._cursor
        line, next_record = cursor.line, _next_record_pattern(cursor)
        walk = Walk(cursor, self._dead_ends, is_root=True)
        end = walk.onward()
        if end not in (End.ARTICLES, End.TOO_LARGE):
            yield _record(cursor, end, None)
            return
        with SpooledTemporaryFile(_SPOOL_MEMORY_BYTES, dir=self._spool_in) as spool:
            is_batch = False
            while end in (End.ARTICLES, End.TOO_LARGE):  # its other keys may be of any size
                cursor.release()
                if end is End.ARTICLES:
                    is_batch = True
                    for found in self._array():
                        pickle.dump(found, spool)
                end = walk.onward()
            if not is_batch:
                yield Fault(line, End.TOO_LARGE.value)
            elif walk.has_extraction:
                yield Fault(line, OWN_ARTICLES_KEY)
            else:
                yield from _read_back(spool, walk.crawled_at)
                if end is not End.CLOSED and not self._is_cut:
                    yield Fault(line, end.value)
        if end is not End.CLOSED:
            cursor.skip_to(next_record)

    def _array(self) -> Iterator[Record | Fault]:
        """An array inside it counts as part of it, as when a crawl appends to a file left open."""
        cursor = self._cursor
        line, depth, position, is_cut_named = cursor.line, 0, 0, False
        while opening := _next_value(cursor):
            if opening in b"[]":
                cursor.at += 1
                depth += 1 if opening == b"[" else -1
                if not depth:
                    return
                continue
            position += 1
            if opening == b"{":
                end = Walk(cursor, self._dead_ends, is_root=False).onward()
                found = _record(cursor, end, position)
            else:
                found = Fault(cursor.line, _NOT_AN_OBJECT, position)
                cursor.take(_SCALAR)
            is_cut_named = isinstance(found, Fault) and not cursor.peek()
            yield found
        self._is_cut = True
        if not is_cut_named:
            yield Fault(cursor.line, f"The array that line {line} opens is never closed")


def _read_back(spool: IO[bytes], crawled_at: str) -> Iterator[Record | Fault]:
    size = spool.tell()
    spool.seek(0)
    while spool.tell() < size:
        found = pickle.load(spool)
        yield found._replace(crawled_at=crawled_at) if isinstance(found, Record) else found


def _next_value(cursor: Cursor) -> bytes:
    cursor.release()
    while cursor.take(_GAP):
        cursor.release()
    return cursor.peek()


def _record(cursor: Cursor, end: End, position: int | None) -> Record | Fault:
    """What the cursor has just walked through. It is left where the next record may start."""
    line, cause = cursor.line, end.value
    if end is End.CLOSED:
        data = bytes(cursor.held[: cursor.at])
        try:
            return Record(file_name(data, line), data)
        except BadRecordError as error:
            cause = str(error)
            if not isinstance(error, NotJsonError) or _is_one_record(data, cursor):
                return Fault(line, cause, position)
    cursor.at = 0
    _skip_broken(cursor)
    if end is End.CUT and cursor.peek():
        cause = End.BROKEN.value
    return Fault(line, cause, position)


def _is_one_record(data: bytes, cursor: Cursor) -> bool:
    """With a quote astray, a record's brackets may close too early, or only in a later record."""
    return bool(cursor.match(_AFTER_RECORD)) and data.count(b'"selected_extractor"') < 2


def _skip_broken(cursor: Cursor) -> None:
    next_record = _next_record_pattern(cursor)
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
