"""Each cleaner returns a source's value ready for use, or says why it is invalid."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime

from article_md.model.addresses import decode_entities, web_address
from article_md.model.article import Value
from article_md.model.text import decode_text, is_visible, one_line

_PLACEHOLDERS = {"null", "none", "n/a", "unknown", "[no-author]", "no-author", "[no-title]"}
_ADDRESS_STARTS = ("http://", "https://", "www.")
# The standard library's reader also guesses at other shapes, and can drop a zone or a "PM".
_RFC_2822 = re.compile(
    r"(?:[a-z]{3},? ?)?\d{1,2} [a-z]{3} \d{2,4} \d{1,2}:\d\d(?::\d\d)?"
    r"(?: (?P<zone>[+-]\d{4}|[a-z]{1,5})(?: \(.*\))?)?",
    re.IGNORECASE,
)
_LONG_NUMBER = re.compile(r"\d{9,}(?:\.\d*)?")


class InvalidError(Exception):
    """Why a source cannot supply its field, and the warning that earns, if any."""

    def __init__(self, reason: str, warning: str | None = None) -> None:
        super().__init__(reason)
        self.warning = warning


def _is_meaningful(text: str) -> bool:
    return is_visible(text) and text.lower() not in _PLACEHOLDERS


def clean_text(value: Value) -> str:
    text = one_line(decode_text(str(value)))
    if not _is_meaningful(text):
        raise InvalidError(f"{text!r} is a placeholder" if is_visible(text) else "empty")
    return text


def unique(items: Iterable[str]) -> list[str]:
    """Drop repeats, ignoring case, and keep the first spelling and the order."""
    first: dict[str, str] = {}
    for item in items:
        first.setdefault(item.casefold(), item)
    return list(first.values())


def clean_list(value: Value) -> list[str]:
    parts = decode_text(value).split(";") if isinstance(value, str) else map(decode_text, value)
    if items := unique(filter(_is_meaningful, map(one_line, parts))):
        return items
    raise InvalidError("empty, or only placeholders")


def clean_authors(value: Value) -> list[str]:
    names = [name for name in clean_list(value) if not name.lower().startswith(_ADDRESS_STARTS)]
    if names:
        return names
    raise InvalidError("only web addresses")


def clean_address(value: Value) -> str:
    if address := web_address(decode_entities(str(value))):
        return address
    raise InvalidError(f"{clean_text(value)!r:.60} is not an http(s) address with a host")


def clean_date(value: Value, zone: tzinfo | None = None) -> str:
    """A source's date in ISO 8601. `zone` is for a time that names none."""
    text = clean_text(value)
    try:
        moment = _parse_date(text, zone)
    except (ValueError, OverflowError):
        reason = f"{text!r:.60} is neither ISO 8601 nor RFC 2822"
        raise InvalidError(reason, "unparsed_date") from None
    return spelled(moment)


def spelled(moment: datetime) -> str:
    """ISO 8601: a time with its offset, or else the day.

    RFC 3339 has no seconds in an offset, which a zone had before standard time.
    """
    if (offset := moment.utcoffset()) is None:
        return moment.date().isoformat()
    minutes = timedelta(minutes=int(offset / timedelta(minutes=1)))
    return moment.replace(tzinfo=timezone(minutes)).isoformat(timespec="seconds")


def _parse_date(text: str, zone: tzinfo | None) -> datetime:
    if _LONG_NUMBER.fullmatch(text):  # `fromisoformat` would find a day and a time in an epoch
        raise ValueError(text)
    match = _RFC_2822.fullmatch(text)
    if not match:
        moment = datetime.fromisoformat(text.upper())
        # Midnight with no zone is how newspaper4k and databases write a day with no time.
        has_only_time = not moment.tzinfo and moment.time() != time.min
        return moment.replace(tzinfo=zone) if has_only_time else moment
    moment = parsedate_to_datetime(text)
    if match["zone"] == "-0000":
        return moment.replace(tzinfo=UTC)
    return moment if match["zone"] else moment.replace(tzinfo=zone)
