"""Dates as people write them, in words or figures. One with two readings is not read."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache

from article_md.metadata.cleaners import spelled

DATE_ORDERS = ("DMY", "MDY", "YMD")

_LANGUAGES = ("pt", "es", "en", "de", "fr", "it", "nl")
_MONTH_KEYS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_LONGEST = 200
# A minus sign, and the marks for year, month and day in Chinese, Japanese and Korean.
_SIGNS = str.maketrans("−年月日년월일", "--- -- ")
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|\.?[o°])?"
_MONTH = r"(?<![a-z])(?P<month>[a-z]{3,})"
_YEAR = r"(?P<year>\d{4})"
_GAP = r"[ .,/-]*(?:(?:de|del|of|the) )?"
_IN_WORDS = [
    re.compile(rf"(?<![\d:]){_GAP.join(parts)}(?![\d:])")
    for parts in ((_DAY, _MONTH, _YEAR), (_MONTH, _DAY + r"\b", _YEAR), (_YEAR, _MONTH, _DAY))
]
_IN_FIGURES = re.compile(r"(?<!\d)(\d{4}|\d\d?) ?([./-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d?)(?!\d)")
# Seconds or milliseconds from 1973 to 2099, alone or in MongoDB's `$date`, which may be ISO too.
_EXPORTED = re.compile(
    r"""(?P<wrapped> \{"\$date":\ ? (?:\{"\$numberLong":\ ?)? "? )?
    (?: (?P<seconds>[1-9]\d{8}|[1-3]\d{9}|40\d{8}) (?:\d{3})? (?:\.\d+)?
      | (?(wrapped) (?P<iso>\d{4}-[^"]+) | (?!) )
    ) "? \}*""",
    re.VERBOSE,
)
_TIME = re.compile(
    r"""(?<![\d:+]) (?P<hour>\d\d?)
    (?: (?: : | \ ?h\ ? | \.(?=\d\d\ ?(?:uhr|[ap]\.?m)) ) (?P<minute>\d\d)
        (?: (?::|m|min) (?P<second>\d\d) (?:[.,]\d+)? )?
      | (?= \ ? (?:h|hs|horas|uhr|[ap]\.?\ ?m) \b )
    ) (?!\d)
    (?: \ ? (?:min|h|hs|hrs|horas|uhr) \b )?
    (?: \ ? (?P<half>[ap]) \.?\ ?m\b\.? )?
    (?: [ ,(]* (?P<utc>utc|gmt|ut|z) (?![a-z]) )?
    (?: \ ? (?P<sign>[+-]) (?P<hours>(?(utc)\d\d??|\d\d)) (?: :? (?P<minutes>[0-5]\d) )? (?!\d) )?
    (?: [ ,(]* (?P<name>[a-z]{1,4}t|me[sz]z?)\b )?""",
    re.VERBOSE,
)


def read_loose_date(text: str, order: str | None, zone: tzinfo | None) -> str | None:
    """The date, spelt as a strict one is. `order` and `zone` supply what the text leaves open."""
    if len(text) > _LONGEST:
        return None
    if exported := _EXPORTED.fullmatch(text):
        return _exported_time(exported)
    text = _plain(text)
    clock = _TIME.search(text)
    if clock:
        text = f"{text[: clock.start()]} {text[clock.end() :]}"
    days, rest = days_in(text, order)
    # Other figures may be a range, or a second date.
    if len(days) != 1 or any(map(str.isdigit, rest)):
        return None
    day = days.pop()
    try:
        moment = datetime.combine(day, _time(clock, zone)) if clock else None
    except ValueError:
        return None
    return spelled(moment) if moment else day.isoformat()


def _exported_time(exported: re.Match[str]) -> str | None:
    try:
        if exported["seconds"]:
            return datetime.fromtimestamp(int(exported["seconds"]), UTC).isoformat()
        moment = datetime.fromisoformat(exported["iso"])
    except ValueError:
        return None
    return spelled(moment)


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_SIGNS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def days_in(text: str, order: str | None = None) -> tuple[set[date], str]:
    """Every day that the text's first date may mean, and the text around that date."""
    text = _plain(text)
    for pattern in _IN_WORDS:
        for match in pattern.finditer(text):
            if numbers := months().get(match["month"]):
                days = (_day(match["year"], str(month), match["day"]) for month in numbers)
                return set(filter(None, days)), text.replace(match[0], " ", 1)
    if not (figures := _IN_FIGURES.search(text)):
        return set(), text
    first, _, second, third = figures.groups()
    readings = {
        "DMY": _day(third, second, first),
        "MDY": _day(third, first, second),
        "YMD": _day(first, second, third),
    }
    known = readings.get(order or "")
    days_meant = {known} if known else set(filter(None, readings.values()))
    return days_meant, text.replace(figures[0], " ", 1)


def _day(year: str, month: str, day: str) -> date | None:
    with suppress(ValueError):
        layout = "%Y %m %d" if len(year) == 4 else "%y %m %d"
        return datetime.strptime(f"{year} {month} {day}", layout).date()
    return None


def _time(clock: re.Match[str], zone: tzinfo | None) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    if clock["sign"] and (clock["utc"] or clock["minutes"] or clock["second"]):
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    elif clock["utc"]:
        zone = UTC
    elif clock["name"] or clock["sign"]:  # a name such as IST or CST stands for several zones
        zone = None
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0), tzinfo=zone)


@cache
def months() -> dict[str, set[int]]:
    """The months that each name, or its first three or more letters, may stand for."""
    # Imported late, since it takes a tenth of a second and most dates are ISO 8601.
    from dateparser.languages.loader import default_loader

    numbers = defaultdict(set)
    for language in _LANGUAGES:
        names = default_loader.get_locale(language).info
        for number, month in enumerate(_MONTH_KEYS, start=1):
            for word in map(_plain, names[month]):
                for length in range(3, len(word) + 1):
                    numbers[word[:length]].add(number)
    return dict(numbers)
