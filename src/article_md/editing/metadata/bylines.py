"""Tidying a list of authors."""

import re
from itertools import takewhile

from article_md.editing.folding import letters, words
from article_md.editing.metadata.byline_words import (
    CALENDAR,
    DATE_LABELS,
    SUFFIX,
)
from article_md.metadata.cleaners import unique
from article_md.metadata.loose_dates import months

_ADDRESS = re.compile(
    r"[^\s@]+@[^\s@]+\.\w+|(?:[\w-]+\.)*[\w-]{3,}\.(?:com?\.)?"
    r"(?:[a-z]{2}|com|org|net|info|edu|gov|news|txt|html?|php|aspx?|xml|pdf|jpe?g|png|gif)"
    r"|\w{3,} Com"  # how trafilatura spells a domain that it takes for an author
)
# Words that credit a writer wherever they stand.
CREDIT = (
    r"(?:written|words|story|escrit[oa]|te[xs]to?|reporta(?:gem|je|ge)|matéria|artigo|artículo"
    r"|geschrieben|écrit|scritto|geschreven|tekst)(?: (?:by|por|de|von|par|di|da|door):?|:)"
    r"|(?:autor(?:a|e|in)?|author|auteur|автор) ?:"
)
_BYLINE = re.compile(
    rf"(?:{CREDIT}|(?:publicado |postado |posted |published )?(?:por|by):?|autora?|author|auteur"
    r"|(?:von|par|di):|read more about)(?: +|(?<=:))",
    re.IGNORECASE,
)
# These also begin real names, so they count only before a name that is listed anyway.
_POSSIBLE_BYLINE = re.compile(r"(?:von|par|di|de|av|door) +", re.IGNORECASE)
_DATE_OR_TIME = re.compile(r"\b\d{1,4}[-/.]\d\d?[-/.]\d{2,4}\b|\b\d\d?[:h]\d\d\b|(?i:il y a) \d")
_BEFORE_A_REMARK = re.compile(rf"(?<=\w\w)\. |(?:,| /) (?!{SUFFIX})(?=\S+$)| ?[(|] ?| [-–—•·] ")
LONGEST_BYLINE = 300


def tidy_authors(authors: list[str]) -> list[str]:
    names = [name for name in authors if not _ADDRESS.fullmatch(name[:LONGEST_BYLINE])]
    names = [_said_once(_without_byline(name)) for name in names]
    names = unique(filter(None, map(_without_date, names)))
    listed = {letters(name) for name in names if " " in name}
    return [name for name in names if len(name) > LONGEST_BYLINE or not _is_repeat(name, listed)]


def _without_byline(name: str) -> str:
    byline = _BYLINE.match(name)
    return name[byline.end() :] if byline and name[byline.end() :][:1].isupper() else name


def _said_once(name: str) -> str:
    """A single word said twice may be a name, so that stays."""
    parts = name.split()
    half = len(parts) // 2
    return " ".join(parts[:half]) if half > 1 and parts[:half] == parts[half:] else name


def _without_date(name: str) -> str:
    """The name that stands before a date line, which is often none."""
    if not _is_date_line(name):
        return name
    before = list(takewhile(_may_be_in_name, name.split()))
    while before and _leads_up_to_date(before[-1]):
        before.pop()
    return " ".join(before).rstrip(",") if len(before) > 1 else ""


def _may_be_in_name(word: str) -> bool:
    return not word[0].isdigit() and letters(word) not in DATE_LABELS


def _leads_up_to_date(word: str) -> bool:
    return word.islower() or not letters(word) or _is_of_calendar(letters(word))


def _is_of_calendar(word: str) -> bool:
    return word in CALENDAR or word in months()


def _is_date_line(text: str) -> bool:
    parts = words(text)
    if not DATE_LABELS.isdisjoint(parts) or _DATE_OR_TIME.search(text):
        return True
    numbers = [part for part in parts if part[0].isdigit()]
    if not numbers or not any(map(_is_of_calendar, parts)):
        return False
    # With no year, a day after other words may be a name, as in "Rádio 9 de Julho".
    return _is_of_calendar(parts[0]) or parts[0] in numbers or 4 in map(len, numbers)


def _is_repeat(name: str, listed: set[str]) -> bool:
    """Whether this is a listed name again: as a slug, after "von", or before a remark."""
    if " " not in name:
        return letters(name) in listed
    if (byline := _POSSIBLE_BYLINE.match(name)) and letters(name[byline.end() :]) in listed:
        return True
    before, *remark = _BEFORE_A_REMARK.split(name, maxsplit=1)
    return bool(remark) and letters(before) in listed
