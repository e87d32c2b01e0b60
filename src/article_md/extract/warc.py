"""The pages of a WARC file (ISO 28500), one record at a time."""

import hashlib
import io
from base64 import b32encode
from collections.abc import Iterator
from datetime import datetime
from itertools import count
from typing import Any

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from article_md.extract.found import TOO_LARGE, Bad, BadPageError, Found, Page, PassedOver
from article_md.metadata.dates import read_crawl_time
from article_md.model.article import MAX_BYTES
from article_md.model.packing import GZIP_ERRORS, gzip_fault
from article_md.storage import without_credentials

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_LOADER = ArcWarcRecordLoader(verify_http=False)  # crawlers also write "HTTP/2 200"


class _DamageError(Exception):
    """What makes it impossible to tell where the next record starts."""


def read_warc(stream: io.BufferedReader, name: str, modified: datetime) -> Iterator[Found]:
    """A WARC's pages. A record is given only once its end has been checked."""
    for number in count(1):
        place = f"{name}, record {number:,}"
        try:
            if not (first_line := stream.readline(64)):
                return
            record = _LOADER.parse_record_stream(stream, first_line, "warc", no_record_parse=True)
            if record.length is None:
                raise _DamageError("The record's header is cut short, or has no Content-Length")
            found = _take(record, place, modified)
            late_error = _finish(record, stream)
            yield found
            if late_error:
                place = f"{name}, record {number + 1:,}"
                raise late_error
            continue
        except ArchiveLoadFailed:
            cause = "No WARC record starts here"
        except _DamageError as error:
            cause = str(error)
        except GZIP_ERRORS as error:
            cause = gzip_fault(error)
        yield Bad(place, f"{cause}. The records before it were read, and none after it")
        return


def _finish(record: Any, stream: io.BufferedReader) -> Exception | None:
    """Go to the next record, which checks this one's gzip checksum. Returns any later damage."""
    while record.raw_stream.read(1 << 18):
        pass
    if record.raw_stream.limit:
        raise _DamageError("The file is cut short inside this record")
    if not (ending := stream.read(2)):
        return _DamageError("The file is cut short")
    if ending.strip(b"\r\n"):
        raise _DamageError("The record does not end where its Content-Length says")
    try:
        while stream.peek(1).startswith((b"\r", b"\n")):
            stream.read(1)
    except GZIP_ERRORS as error:
        if str(error).startswith("CRC check failed"):
            raise
        return error
    return None


def _take(record: Any, place: str, modified: datetime) -> Found:
    field = record.rec_headers.get_header
    url = field("WARC-Target-URI", "")
    if record.rec_type != "response":
        return PassedOver(f"{record.rec_type or 'untyped':.20} record")
    if not url.lower().startswith(("http:", "https:")) or not record.length:
        return PassedOver("not HTTP")
    block = record.raw_stream.read(min(record.length, MAX_BYTES + 1))
    if not block:
        raise _DamageError("The file is cut short inside this record")
    message = io.BytesIO(block)
    http = _LOADER.http_parser.parse(message)
    if (status := http.get_statuscode()) != "200":
        return PassedOver(f"status {status:.3}" if status.isdigit() else "not HTTP")
    # Browsertrix notes there which charset its browser used.
    identified = field("WARC-Identified-Payload-Type", "")
    content_type = identified if "charset" in identified else http.get_header("Content-Type")
    if not (content_type := content_type or identified).lower().startswith(_HTML_TYPES):
        return PassedOver("not HTML")
    place, body = f"{place} ({without_credentials(url):.200})", message.read()
    try:
        _check_block(record, block)
        _check_length(http, body)
    except BadPageError as error:
        return Bad(place, str(error))
    crawled_at = read_crawl_time(field("WARC-Date", "")) or modified
    return Page(place, body, crawled_at, url, content_type, _codings(http))


def _check_block(record: Any, block: bytes) -> None:
    field = record.rec_headers.get_header
    if record.length > MAX_BYTES:
        raise BadPageError(TOO_LARGE)
    if reason := field("WARC-Truncated"):
        raise BadPageError(f"The crawler kept only its start (WARC-Truncated: {reason:.20})")
    if field("WARC-Segment-Number"):
        raise BadPageError("It is stored in segments, which are not joined")
    algorithm, _, stated = field("WARC-Block-Digest", "").lower().partition(":")
    if algorithm in ("md5", "sha1", "sha256", "sha512"):
        digest = hashlib.new(algorithm, block, usedforsecurity=False).digest()
        # The standard names no encoding, and a digest in any third one is left unchecked.
        spellings = (digest.hex(), b32encode(digest).decode().lower().rstrip("="))
        if len(stated := stated.rstrip("=")) in map(len, spellings) and stated not in spellings:
            raise BadPageError("It is damaged: its WARC-Block-Digest does not match")


def _check_length(http: Any, body: bytes) -> None:
    """A crawler that unpacks a body may keep its old length, and rename its encoding's header."""
    was_encoded = any(name.lower().endswith("-encoding") for name, _ in http.headers)
    stated = http.get_header("Content-Length", "")[:20]
    if not was_encoded and stated.isdecimal() and len(body) < int(stated):
        raise BadPageError(f"The download broke off after {len(body):,} of {int(stated):,} bytes")


def _codings(http: Any) -> tuple[str, ...]:
    return tuple(
        coding.strip().lower()
        for header in ("content-encoding", "transfer-encoding")
        for name, value in http.headers
        if name.lower() == header
        for coding in value.split(",")
    )
