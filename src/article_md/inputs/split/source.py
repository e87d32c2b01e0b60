"""A batch's text, in pieces of UTF-8 with LF line ends, however it was saved."""

import codecs
import gzip
import io
import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO

from article_md import storage
from article_md.model.errors import EXTRACT_ADVICE
from article_md.model.packing import GZIP_ERRORS, GZIP_MAGIC, gzip_fault
from article_md.model.saved_pages import begins_as_page

_PIECE_BYTES = 1 << 18
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip file",
    b"BZh": "a bzip2 file",
    b"\xfd7zXZ": "an xz file",
    b"\x28\xb5\x2f\xfd": "a Zstandard file",
    b"PAR1": "a Parquet file",
}


class Source:
    """A batch's text, in pieces.

    If it cannot be read to its end, they stop and `fault` says why.
    """

    def __init__(self, stream: io.BufferedReader, spool_in: str | None = None) -> None:
        self._stream = stream
        self._spool_in = spool_in
        self.fault = ""

    def pieces(self) -> Iterator[bytes]:
        try:
            magic = self._stream.peek()
            for opening, name in _OTHER_FORMATS.items():
                if magic.startswith(opening):
                    self.fault = f"It is {name}. Give JSON or JSON Lines, plain or gzipped"
                    return
            pieces = self._unpacked() if magic.startswith(GZIP_MAGIC) else _as_utf8(self._stream)
            if begins_as_page(opening := b"".join(islice(pieces, 2))):
                self.fault = f"It is HTML or a WARC: {EXTRACT_ADVICE}"
                return
            yield from chain([opening], pieces)
        except GZIP_ERRORS as error:
            self.fault = gzip_fault(error)
        except UnicodeError as error:
            self.fault = f"It is not text: {error}"
        except OSError as error:
            self.fault = f"Cannot read: {storage.reason(error)}"

    def _unpacked(self) -> Iterator[bytes]:
        """A gzip's checksum comes last, so it is read twice, and a pipe is stored for that."""
        with ExitStack() as stack:
            packed: IO[bytes] = self._stream
            if not packed.seekable():
                packed = stack.enter_context(TemporaryFile(dir=self._spool_in))
                shutil.copyfileobj(self._stream, packed)
                packed.seek(0)
            start = packed.tell()
            if damage := _damage_in(packed):
                self.fault = f"{damage}, so nothing is taken from it"
                return
            packed.seek(start)
            yield from _as_utf8(gzip.GzipFile(fileobj=packed, mode="rb"))


def _damage_in(packed: IO[bytes]) -> str | None:
    """What shows that a gzip gives wrong text. A cut, or other data after its end, does not."""
    try:
        gzip.GzipFile(fileobj=packed, mode="rb").seek(0, io.SEEK_END)
    except GZIP_ERRORS as error:
        if not isinstance(error, EOFError) and not str(error).startswith("Not a gzipped file"):
            return gzip_fault(error)
    return None


def _as_utf8(stream: io.BufferedIOBase) -> Iterator[bytes]:
    head = stream.read(4)
    encoding = json.detect_encoding(head)
    # What is not text passes through unchanged, so that it spoils only its own record.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
    # Unlike read, read1 hands over all that came before a fault.
    for piece in chain([head], iter(partial(stream.read1, _PIECE_BYTES), b"")):
        yield decoder.decode(piece).encode(errors=errors)
