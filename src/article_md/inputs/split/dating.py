"""When a record was crawled, as far as its batch knows. This becomes its file's modification time.

So the record stays as it is, and a run orders the files as it would the batches and their lines.
"""

from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from article_md.metadata.dates import date_in_path, read_crawl_time

_YEARS = range(1990, 2100)  # outside them, a date stands for "unknown"
_NEVER = datetime.min.replace(tzinfo=UTC)
# A batch's age is shrunk by this much, so that ten years still fit in the day that it states.
_AGE_DIVISOR = 4000


class BatchDate(NamedTuple):
    stated: datetime  # by a `crawled_at` or the path
    start: datetime  # the time of its first record

    def of_record(self, number: int) -> datetime:
        return self.start + timedelta(microseconds=number)

    def may_redate(self, known: datetime) -> bool:
        """Whether a record that was known at that time is now seen again, and not just copied.

        A copy of a batch has a new modification time, so that alone shows nothing.
        """
        return not self.stated <= known < self.start


@lru_cache(maxsize=1)
def date_of_batch(path: str, crawled_at: str, modified: datetime) -> BatchDate:
    """Batches that state the same day keep the order of their modification times."""
    stated = read_crawl_time(crawled_at)
    if not stated or stated.year not in _YEARS:
        stated = date_in_path(path)
    if not stated:
        return BatchDate(_NEVER, modified)
    if stated.time() != time():
        return BatchDate(stated, stated)
    age = max(modified - stated, timedelta())
    return BatchDate(stated, stated + min(age / _AGE_DIVISOR, timedelta(hours=23)))
