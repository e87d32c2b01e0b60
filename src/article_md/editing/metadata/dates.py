"""Choosing the date of publication."""

import re
from datetime import date, timedelta
from itertools import takewhile

from article_md.editing.folding import letters, words
from article_md.editing.metadata.byline_words import DATELINE_WORDS, UPDATE_LABELS
from article_md.editing.metadata.candidates import Candidate, Choice, Evidence, weigh
from article_md.editing.metadata.headings import edge_lines
from article_md.metadata.dates import latest_possible_day
from article_md.metadata.loose_dates import days_in
from article_md.metadata.pages import Page

# trafilatura's date may be a guess from the page's text, or the day of an update.
_GUESSER = "trafilatura.date"
# Fixed, since the same input must give the same document on any day.
_POSSIBLE_YEARS = range(1850, 2041)
_FIRST_YEAR_OF_WEB = 1991
_LONGEST_DATELINE = 100  # characters
_FIGURES = re.compile(r"\d\d")


def choose_date(candidates: list[Candidate], evidence: Evidence) -> Choice:
    """The day that most witnesses give, with its time. No page is younger than its crawl."""
    shown, stated = _days_on_page(evidence)
    latest = latest_possible_day(evidence.article)
    witnesses = [*map(_day, candidates), *shown]

    def support(one: Candidate) -> int:
        return sum(_are_close(_day(one), day) for day in witnesses)

    def is_bare_year(one: Candidate) -> bool:
        is_news = latest is not None and latest - _day(one) < timedelta(days=7)
        is_guess = one.source == _GUESSER and one.value.endswith("-01-01")
        return is_guess and support(one) == 1 and not is_news

    def is_impossible(one: Candidate) -> bool:
        return _day(one).year not in _POSSIBLE_YEARS or _day(one) > (latest or date.max)

    given = [one for one in candidates if not is_bare_year(one)]
    merits = (
        lambda one: _day(one).year >= _FIRST_YEAR_OF_WEB,
        lambda one: "T" in one.value,
        lambda one: one.source != _GUESSER,
    )
    winner = weigh([*given, *stated], [is_impossible], support, merits)
    days = [_day(one) for one in (*given, winner) if one]
    is_doubtful = winner and (is_impossible(winner) or not _are_close(min(days), max(days)))
    why = "has less support, is less exact, or follows the crawl"
    return Choice(winner, why, "doubtful_date" if is_doubtful else None)


def _day(candidate: Candidate) -> date:
    return date.fromisoformat(candidate.value.partition("T")[0])


def _are_close(one: date, other: date) -> bool:
    """One moment falls on two days in different time zones."""
    return abs((one - other).days) <= 1


def _days_on_page(evidence: Evidence) -> tuple[set[date], list[Candidate]]:
    """The days in the address and the opening's short lines, and those that plainly date it."""
    lines = edge_lines(evidence.article, at_top=True)
    lines.append(("original_url", "-".join(Page.at(evidence.address).day or ())))
    shown, stated = set(), []
    for source, line in lines:
        if len(line) < _LONGEST_DATELINE and _FIGURES.search(line):
            days, rest = days_in(_before_update(line), evidence.article.rules.date_order)
            shown |= days
            for author in evidence.authors:
                rest = " ".join(words(rest)).replace(" ".join(words(author)), "")
            others = {word for word in words(rest) if not word[0].isdigit()}
            if len(days) == 1 and others <= DATELINE_WORDS:
                stated.append(Candidate(source, str(min(days)), line))
    return shown, stated


def _before_update(line: str) -> str:
    return " ".join(takewhile(lambda word: letters(word) not in UPDATE_LABELS, line.split()))
