"""From a page's stored bytes to its text: HTTP's codings, then the charset."""

import io
import re
import zlib
from contextlib import suppress

from w3lib.encoding import html_to_unicode

from article_md.extract.found import TOO_LARGE, BadPageError
from article_md.model.article import MAX_BYTES
from article_md.model.errors import SPLIT_ADVICE
from article_md.model.packing import GZIP_MAGIC, unpack

_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]*)?\r?\n")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z]")
_ARROW_CODECS = {"br": "brotli", "zstd": "zstd"}


def undo_codings(data: bytes, codings: tuple[str, ...]) -> bytes:
    """Undo the HTTP encodings. Some crawlers store a body decoded, and still keep its headers."""
    for coding in reversed(codings):
        try:
            data = _undo(coding, data)
        except (OSError, EOFError, zlib.error) as error:
            if not _MARKUP.match(data):
                raise BadPageError(f"Its {coding} data is cut short or damaged ({error})") from None
        if len(data) > MAX_BYTES:
            raise BadPageError(f"It unpacks to more than {MAX_BYTES >> 20} MiB")
    if len(data) > MAX_BYTES:
        raise BadPageError(TOO_LARGE)
    return data


def _undo(coding: str, data: bytes) -> bytes:
    """An unknown coding changes nothing, as in a browser: servers send "none" and "utf-8"."""
    if coding == "chunked" and _CHUNK_SIZE.match(data):
        return _join_chunks(data)
    if coding in ("gzip", "x-gzip") and data.startswith(GZIP_MAGIC):
        return unpack(data, MAX_BYTES + 1)
    if coding == "deflate":
        has_header = int.from_bytes(data[:2]) % 31 == 0 and data[:1] and data[0] & 15 == 8
        inflater = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
        data = inflater.decompress(data, MAX_BYTES + 1)
        if not inflater.eof and len(data) <= MAX_BYTES:
            raise EOFError("it has no end")
    elif coding in _ARROW_CODECS:
        import pyarrow as pa

        stream = pa.CompressedInputStream(pa.BufferReader(data), _ARROW_CODECS[coding])
        data = stream.read(MAX_BYTES + 1)
    return data


def _join_chunks(data: bytes) -> bytes:
    """Join a chunked body.

    The WARC library would pass a download that broke off for a whole one.
    """
    joined, at = io.BytesIO(), 0
    while at < len(data) and (header := _CHUNK_SIZE.match(data, at)):
        if not (size := int(header[1], 16)):
            return joined.getvalue()
        at = header.end() + size
        joined.write(data[header.end() : at])
    raise EOFError("the last chunk is missing")


def as_html(data: bytes, content_type: str) -> str:
    """A page's text.

    Valid UTF-8 outranks any label, since programs keep the old label on saving.
    """
    with suppress(UnicodeDecodeError):
        if not data.decode().isascii():
            content_type = "text/html; charset=utf-8"
    html = html_to_unicode(content_type, data)[1].lstrip()
    if not html:
        raise BadPageError("It is empty")
    if html.startswith(("{", "[")):
        raise BadPageError(f"It is JSON, not HTML. For a batch of articles, {SPLIT_ADVICE}")
    if "\0" in html[:100] or html.startswith("%PDF") or not re.search("<[a-zA-Z]", html):
        raise BadPageError("It is not HTML or a WARC")
    return html
