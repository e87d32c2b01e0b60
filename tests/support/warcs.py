"""Pages, and WARC records spelled out byte by byte, so that no library reads its own writing."""

import hashlib
from base64 import b32encode
from uuid import uuid4

from support.articles import EXAMPLES

PAGE = (EXAMPLES / "pages/feira.html").read_text("utf-8")
SENTENCE = "A feira da praça volta neste sábado"
DATE = "2026-03-08T10:00:00Z"


def record(kind, url, block, *fields, date=DATE, version="1.0"):
    digest = b32encode(hashlib.sha1(block).digest()).decode()
    lines = [f"WARC/{version}", f"WARC-Type: {kind}", f"WARC-Record-ID: <urn:uuid:{uuid4()}>"]
    lines += [f"WARC-Date: {date}", *([f"WARC-Target-URI: {url}"] if url else []), *fields]
    lines += [f"WARC-Block-Digest: sha1:{digest}", f"Content-Length: {len(block)}", "", ""]
    return "\r\n".join(lines).encode() + block + b"\r\n\r\n"


def response(name, body=None, *headers, status="HTTP/1.1 200 OK", fields=(), **options):
    if not any(header.lower().startswith("content-type") for header in headers):
        headers = ("Content-Type: text/html", *headers)
    block = "\r\n".join([status, *headers, "", ""]).encode() + (body or PAGE.encode())
    return record("response", f"https://gazeta.example/{name}", block, *fields, **options)


def chunked(data):
    pieces = [data[at : at + 100] for at in range(0, len(data), 100)]
    return b"".join(b"%x;x=y\r\n%b\r\n" % (len(p), p) for p in pieces) + b"0\r\nEnd: <p>\r\n\r\n"
