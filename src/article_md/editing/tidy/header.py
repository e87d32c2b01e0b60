"""Lines that only say again what the document's header says."""

import re

from article_md.body.rules import Page
from article_md.editing import words
from article_md.editing.folding import letters, plain_words
from article_md.editing.metadata.byline_words import UPDATE_LABELS
from article_md.editing.metadata.bylines import CREDIT
from article_md.metadata.loose_dates import days_in
from article_md.model.text import count_words

_TIME = re.compile(
    r"(?i)\b\d{1,2}[:h]\d\d(?::\d\d|min)?(?: ?[ap]\.?m\b)?(?-i: [A-Z]{1,3}T\b| UTC)?"
)
_YEAR = re.compile(r"\d{4}|[./]\d\d\b")
_CREDIT = re.compile(f"(?i)^(?:{CREDIT})")
_FILLERS = words.BYLINE | words.AND | words.PUBLISHED | words.WEEKDAYS
_CUT = re.compile(r"…|\.\.\.| \| ")
_MAX_TAIL_WORDS = 3
_MIN_SUBTITLE_WORDS = 5
# How far into the body a subtitle may start: past a kicker, a caption or a dateline.
_OPENING_CHARACTERS = 500
_NEAR_COPY = 0.8  # of its runs of three words
_MAX_AUTHORS = 20


def is_byline(line: str, page: Page) -> bool:
    """Whether the line names the authors, the day of publication or both, and nothing more."""
    if "T" in page.published:  # otherwise the line's time is news
        line = _TIME.sub(" ", line)
    line = _CREDIT.sub("", line)
    days, undated = days_in(line) if _YEAR.search(line) else (set(), line)
    is_dated = page.published[:10] in map(str, days)
    rest = whole = f" {plain_words(undated if is_dated else line)} "
    for author in page.authors[:_MAX_AUTHORS]:
        rest = re.sub(f" {plain_words(author)}(?= )", "", rest)
    return (is_dated or rest != whole) and _FILLERS.issuperset(rest.split())


def names_author(line: str, page: Page) -> bool:
    plain = f" {plain_words(line)} "
    return any(f" {plain_words(author)} " in plain for author in page.authors[:_MAX_AUTHORS])


def adds_day(line: str, page: Page) -> bool:
    """Whether a dateline gives a day of publication that the header lacks."""
    days = days_in(line)[0] if UPDATE_LABELS.isdisjoint(plain_words(line).split()) else set()
    return bool(days) and page.published[:10] not in map(str, days)


def repeats_opening(subtitle: str, title: str, text: str) -> bool:
    """Whether the subtitle is a copy, whole, cut or retouched, of how the body's text opens."""
    subtitle = _without_tail(subtitle)
    copy = letters(subtitle)
    copy = copy.removeprefix(letters(title)) or copy
    opening = text[: _OPENING_CHARACTERS + len(subtitle)].strip()
    if count_words(subtitle) < _MIN_SUBTITLE_WORDS:  # a few words turn up anywhere by chance
        return bool(copy) and copy == letters(opening.partition("\n")[0])
    if copy in letters(opening):
        return bool(copy)
    parts, lead = plain_words(subtitle).split(), plain_words(opening)
    runs = [" ".join(parts[at : at + 3]) in lead for at in range(len(parts) - 2)]
    return sum(runs) > _NEAR_COPY * len(runs) and runs[-1]  # another ending may add to it


def _without_tail(subtitle: str) -> str:
    """Without what a site appends to an excerpt: a prompt to read on, or its own name."""
    *excerpt, tail = _CUT.split(subtitle)
    if excerpt:
        tail = plain_words(tail)
        if count_words(tail) <= _MAX_TAIL_WORDS or tail.startswith(tuple(words.READ_MORE)):
            return " ".join(excerpt)
    start, *last_words = subtitle.rsplit(" ", 2)
    return start if plain_words(" ".join(last_words)) in words.READ_MORE else subtitle
