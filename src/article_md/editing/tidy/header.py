"""Lines that only say again what the document's header says."""

import re

from article_md.body.rules import Page
from article_md.editing import words
from article_md.editing.folding import letters, plain_words
from article_md.metadata.loose_dates import days_in
from article_md.model.text import count_words

_TIME = re.compile(r"(?i)\b\d{1,2}[:h]\d\d(?::\d\d|min)?(?: ?[ap]\.?m\b)?")
_YEAR = re.compile(r"\d{4}")
_FILLERS = words.BYLINE | words.AND | words.PUBLISHED | words.WEEKDAYS
_CUT = re.compile(r"…|\.\.\.| \| ")
_MAX_TAIL_WORDS = 3
_MIN_SUBTITLE_WORDS = 5
# How far into the body a subtitle may start: past a kicker, a caption or a dateline.
_OPENING_CHARACTERS = 500
_MAX_AUTHORS = 20


def is_byline(line: str, page: Page) -> bool:
    """Whether the line names the authors, the day of publication or both, and nothing more."""
    if "T" in page.published:  # otherwise the line's time is news
        line = _TIME.sub(" ", line)
    days, undated = days_in(line) if _YEAR.search(line) else (set(), line)
    is_dated = page.published[:10] in map(str, days)
    rest = whole = f" {plain_words(undated if is_dated else line)} "
    for author in page.authors[:_MAX_AUTHORS]:
        rest = rest.replace(f" {plain_words(author)} ", " ")
    return (is_dated or rest != whole) and _FILLERS.issuperset(rest.split())


def repeats_opening(subtitle: str, title: str, text: str) -> bool:
    """Whether the subtitle is a copy, whole or cut short, of how the body's text opens."""
    subtitle = _without_tail(subtitle)
    copy = letters(subtitle)
    copy = copy.removeprefix(letters(title)) or copy
    opening = text[: _OPENING_CHARACTERS + len(subtitle)].strip()
    if count_words(subtitle) < _MIN_SUBTITLE_WORDS:  # a few words turn up anywhere by chance
        return bool(copy) and copy == letters(opening.partition("\n")[0])
    return bool(copy) and copy in letters(opening)


def _without_tail(subtitle: str) -> str:
    """Without what a site appends to an excerpt: a prompt to read on, or its own name."""
    *excerpt, tail = _CUT.split(subtitle)
    if excerpt:
        tail = plain_words(tail)
        if count_words(tail) <= _MAX_TAIL_WORDS or tail.startswith(tuple(words.READ_MORE)):
            return " ".join(excerpt)
    start, *last_words = subtitle.rsplit(" ", 2)
    return start if plain_words(" ".join(last_words)) in words.READ_MORE else subtitle
