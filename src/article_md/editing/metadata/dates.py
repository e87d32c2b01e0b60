"""Choosing the date of publication."""

from datetime import date
from itertools import takewhile

from article_md.editing.folding import letters
from article_md.editing.metadata.byline_words import UPDATE_LABELS
from article_md.editing.metadata.candidates import Candidate, Choice, Evidence
from article_md.editing.metadata.headings import PLAIN_TEXTS
from article_md.metadata.loose_dates import days_in
from article_md.model.article import Article

# trafilatura's date may be a guess from the page's text, or the day of an update.
_GUESSER = "trafilatura.date"
# Fixed, since the same input must give the same document on any day.
_POSSIBLE_YEARS = range(1850, 2041)
_FIRST_YEAR_OF_WEB = 1991
_OPENING, _LONGEST_DATELINE = 600, 100  # characters


def choose_date(candidates: list[Candidate], evidence: Evidence) -> Choice:
    """The day that most witnesses give, a dateline among them, with its time."""
    days = [_day(candidate) for candidate in candidates]
    is_doubtful = bool(days) and not _are_close(min(days), max(days))
    witnesses = [*days, *_days_in_datelines(evidence.article)] if is_doubtful else days

    def rank(candidate: Candidate) -> tuple[int, ...]:
        day = _day(candidate)
        return (
            day.year in _POSSIBLE_YEARS,
            sum(_are_close(day, other) for other in witnesses),
            day.year >= _FIRST_YEAR_OF_WEB,
            "T" in candidate.value,
            candidate.source != _GUESSER,
        )

    return Choice(
        max(candidates, key=rank, default=None),
        "has less support, or is less exact",
        "doubtful_date" if is_doubtful else None,
    )


def _day(candidate: Candidate) -> date:
    return date.fromisoformat(candidate.value.partition("T")[0])


def _are_close(one: date, other: date) -> bool:
    """One moment falls on two days in different time zones."""
    return abs((one - other).days) <= 1


def _days_in_datelines(article: Article) -> set[date]:
    """Those that a short line at the top of an extraction gives, other than as an update's."""
    openings = (article.text(source)[:_OPENING].split("\n") for source in PLAIN_TEXTS)
    lines = {line for opening in openings for line in opening if len(line) < _LONGEST_DATELINE}
    return {day for line in lines for day in days_in(_before_update(line))[0]}


def _before_update(line: str) -> str:
    return " ".join(takewhile(lambda word: letters(word) not in UPDATE_LABELS, line.split()))
