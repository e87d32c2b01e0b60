"""Dates in any form that an input may give, and when a page was crawled."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from itertools import filterfalse

from article_md.metadata.cleaners import InvalidError, clean_date
from article_md.metadata.loose_dates import read_loose_date
from article_md.model.article import Article
from article_md.model.wrappers import unwrapped

# Not inside a longer number or a hexadecimal digest, though a time may follow.
_DATE_IN_PATH = re.compile(
    r"(?<!\d)(199\d|20\d\d)([-/\\_.]|(?<![a-f]\d{4}))(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?![\da-f])"
)
# `split` names a file after the page's address, where a date is not that of the crawl.
_NAMED_BY_SPLIT = re.compile(r"(?<![^/])([\da-f]{2})/[a-z\d-]+-\1[\da-f]{14}\.json(?:\.gz)?$")
_CAPTURED = re.compile(r"/((?:199|20\d)\d{5})\d{0,6}(?:[a-z]{2}_)?/(?=https?:|[\w-]+\.)")


def read_date(text: str, order: str | None = None, zone: tzinfo | None = None) -> str | None:
    """A day, or a time with its offset, in ISO 8601. None if the text has no one reading."""
    try:
        return clean_date(text, zone)
    except InvalidError:
        return read_loose_date(text, order, zone)


def read_crawl_time(text: str) -> datetime | None:
    """The moment in UTC. A time with no zone is taken as UTC, and a day as its start."""
    if written := read_date(text, zone=UTC):
        moment = datetime.fromisoformat(written)
        with suppress(OverflowError):
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def latest_possible_day(article: Article) -> date | None:
    """The day after the crawl or a web archive's capture, to allow for time zones.

    Only the input's own words count, since a file's time would make the document vary.
    """
    times = [article.text("crawled_at").strip()]
    address = article.text("crawled_url")
    if unwrapped(address) != address and (capture := _CAPTURED.search(address)):
        times.append(capture[1])
    days = [moment.date() for moment in map(read_crawl_time, filter(None, times)) if moment]
    return min(*days, date.max - timedelta(days=1)) + timedelta(days=1) if days else None


def is_in_the_future(moment: datetime) -> bool:
    """Whether it is over a day ahead, since a crawler may give its local time with no zone."""
    return moment - datetime.now(UTC) > timedelta(days=1)


def date_in_path(path: str) -> datetime | None:
    """The latest day that a path names, since a crawl is no older than what it found."""
    days = []
    for year, _, month, day in _DATE_IN_PATH.findall(_NAMED_BY_SPLIT.sub("", path)):
        with suppress(ValueError):
            days.append(datetime(int(year), int(month), int(day), tzinfo=UTC))
    return max(filterfalse(is_in_the_future, days), default=None)
