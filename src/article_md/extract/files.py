"""Finding the files that hold pages, and reading each by what it proves to be."""

import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import cast

from article_md import storage
from article_md.extract.found import Bad, Found, Page
from article_md.extract.saved import PARTS_FOLDER_ENDING
from article_md.extract.warc import read_warc
from article_md.model.article import MAX_BYTES
from article_md.model.packing import GZIP_ERRORS, GZIP_MAGIC, gzip_fault
from article_md.model.saved_pages import PAGE_ENDING, WARC_MAGIC

_WARC_ENDINGS = (".warc", ".warc.gz")
_PARTS_FOLDER = re.compile(f"{PARTS_FOLDER_ENDING}/")


def list_files(address: str, passed_over: Counter[str], unreadable: list[str]) -> list[str]:
    """The file itself, or a folder's pages. The frames saved beside a page are no pages."""
    backend = storage.at(address)
    if not backend.is_folder(address):
        return [address]
    files = list(backend.walk(address, unreadable))
    stems = {PAGE_ENDING.sub("", path) for path in files if PAGE_ENDING.search(path)}
    pages = []
    for path in files:
        if any(path[: folder.start()] in stems for folder in _PARTS_FOLDER.finditer(path)):
            passed_over["part of a saved page"] += 1
        elif PAGE_ENDING.search(path):
            pages.append(path)
        else:
            passed_over["other file"] += 1
    return pages


def read_file(address: str, progress: Callable[[float], None]) -> Iterator[Found]:
    """The pages in one file. `progress` is told what share of it has been read."""
    backend = storage.at(address)
    try:
        with cast(io.BufferedReader, backend.open_stream(address)) as stream:
            modified = backend.modified_times([address])[0] or datetime.now(UTC)
            size = 0
            if stream.seekable():
                size = stream.seek(0, io.SEEK_END)
                stream.seek(0)
            read = _read_zip if stream.peek().startswith(b"PK\x03\x04") else _read
            for found in read(stream, address, modified):
                yield found
                progress(stream.tell() / size if size else 0)
    except OSError as error:
        yield Bad(address, f"Cannot read: {storage.reason(error)}")


def _read_zip(stream: io.BufferedReader, place: str, modified: datetime) -> Iterator[Found]:
    """A WACZ, as Browsertrix writes it, is a zip file of WARCs."""
    try:
        with zipfile.ZipFile(stream) as packed:
            names = [name for name in packed.namelist() if name.endswith(_WARC_ENDINGS)]
            if not names:
                yield Bad(place, "It is a zip file with no WARC in it. Unpack it first")
            for name in names:
                with cast(io.BufferedReader, packed.open(name)) as member:
                    yield from _read(member, f"{place}/{name}", modified)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        yield Bad(place, f"The zip file is cut short, damaged or encrypted ({error})")


def _read(stream: io.BufferedReader, place: str, modified: datetime) -> Iterator[Found]:
    if stream.peek(2).startswith(GZIP_MAGIC):
        # Not the WARC library's own unpacking, which takes a cut for the end of the file.
        stream = cast(io.BufferedReader, gzip.GzipFile(fileobj=stream, mode="rb"))
    try:
        opening = stream.peek(len(WARC_MAGIC))
        # One whose start is damaged must not pass for a single page.
        if opening.startswith(WARC_MAGIC) or (opening and place.lower().endswith(_WARC_ENDINGS)):
            yield from read_warc(stream, place, modified)
        else:
            yield Page(place, stream.read(MAX_BYTES + 1), modified)
    except GZIP_ERRORS as error:
        yield Bad(place, gzip_fault(error))
