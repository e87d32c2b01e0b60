"""What reading a file can give: a page, something that is no page, or a fault."""

from datetime import datetime
from typing import NamedTuple

from article_md.model.article import MAX_BYTES

TOO_LARGE = f"It is larger than {MAX_BYTES >> 20} MiB"


class Page(NamedTuple):
    """A page as it was stored. One from a WARC has a `url`, and what its HTTP headers say."""

    place: str  # for messages: its file, and its record in a WARC
    data: bytes
    crawled_at: datetime
    url: str | None = None
    content_type: str = ""
    codings: tuple[str, ...] = ()  # in the order in which they were applied


class PassedOver(NamedTuple):
    kind: str


class Bad(NamedTuple):
    place: str
    cause: str


class BadPageError(Exception):
    """Why a page gets no file."""


Found = Page | PassedOver | Bad
