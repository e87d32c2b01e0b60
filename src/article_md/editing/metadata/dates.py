"""Choosing the date of publication."""

import re
from datetime import date

from article_md.editing.metadata.candidates import Candidate, Choice, Evidence

_DAY_IN_ADDRESS = re.compile(r"(?<!\d)((?:19|20)\d\d)([-/]?)(\d\d)\2(\d\d)(?!\d)")
# trafilatura's date may be a guess from the page's text, or the day of an update.
_GUESSER = "trafilatura.date"


def choose_date(candidates: list[Candidate], evidence: Evidence) -> Choice:
    """The day that most witnesses give, the address among them, with a time if there is one."""
    days = [_day(candidate) for candidate in candidates]
    witnesses = days + _day_in(evidence.address)

    def rank(candidate: Candidate) -> tuple[int, bool, bool]:
        support = sum(_are_close(_day(candidate), day) for day in witnesses)
        return support, "T" in candidate.value, candidate.source != _GUESSER

    is_doubtful = bool(days) and not _are_close(min(days), max(days))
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


def _day_in(address: str) -> list[date]:
    match = _DAY_IN_ADDRESS.search(address)
    try:
        return [date(int(match[1]), int(match[3]), int(match[4]))] if match else []
    except ValueError:
        return []
