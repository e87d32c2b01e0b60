"""The one definition of a site that has got worse, and the words that say how."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date, timedelta
from functools import partial
from itertools import accumulate
from math import erfc, exp, expm1, lgamma, log, sqrt
from statistics import median_low
from typing import NamedTuple

from article_md.watching.tallies import Days, Tally

# The chance of a change that is only luck, for one night, shared among the sites that are watched.
_LUCK_IN_A_NIGHT, _MOST_LUCK = 0.004, 0.001
_DAYS_UNTIL_DROPPED = 14
_FEWEST_BEFORE, _FEWEST_SINCE = 10, 3
_LEAST_RISE = 0.4  # of a share
_LEAST_FALL = log(2)  # of a length
_LEAST_SPREAD = 0.3  # of the logarithms of lengths
_DAYS_OF_HABIT, _FEWEST_DAYS_OF_HABIT = 28, 7
_FEWEST_MISSED = 8


class Change(NamedTuple):
    """How a site has got worse. `luck` is the chance that an unchanged site would show it."""

    luck: float
    words: str


# From the tallies before a day, since that day, and of the newest few crawls alone.
Measure = Callable[[Tally, Tally, Tally], Change | None]


def worse_sites(sites: Mapping[str, Days], today: date) -> dict[str, str]:
    """The sites that have got worse, each with why, the busiest first."""
    dropped = today - timedelta(_DAYS_UNTIL_DROPPED)
    totals = {site: sum(tally.crawls for tally in days.values()) for site, days in sites.items()}
    watched = [
        s for s, days in sites.items() if totals[s] > _FEWEST_BEFORE and max(days) >= dropped
    ]
    watched.sort(key=lambda site: (-totals[site], site))
    luck = min(_LUCK_IN_A_NIGHT / max(len(watched), 1), _MOST_LUCK)
    reasons = {
        site: "; ".join([*_silence(sites[site], today), *_changes(sites[site], luck)])
        for site in watched
    }
    return {site: reason for site, reason in reasons.items() if reason}


def _changes(days: Days, most_luck: float) -> Iterator[str]:
    """For each measure, the day from which the site differs most surely, if it does."""
    tallies = list(days.values())
    before = list(accumulate(tallies, Tally.plus, initial=Tally()))
    since = list(accumulate(reversed(tallies), Tally.plus))[::-1]
    newest = next(tally for tally in reversed(since) if tally.crawls >= _FEWEST_SINCE)
    for measure in _MEASURES:
        found = (
            (change.luck, change.words, day)
            for day, earlier, later in zip(days, before, since, strict=False)
            if (change := measure(earlier, later, newest))
        )
        luck, words, day = min(found, default=(1.0, "", date.min))
        if luck < most_luck:
            yield f"{words} since {_named(day)}"


def _rise(
    part: str, whole: str, what: str, before: Tally, since: Tally, newest: Tally
) -> Change | None:
    count, total = getattr(since, part), getattr(since, whole)
    if count < max(_FEWEST_SINCE, total / 2) or getattr(before, whole) < _FEWEST_BEFORE:
        return None
    old, new = getattr(before, part) / getattr(before, whole), count / total
    has_recovered = getattr(newest, part) < getattr(newest, whole) * (old + new) / 2
    if new - old < _LEAST_RISE or has_recovered:
        return None
    luck = _fisher(count, total, getattr(before, part), getattr(before, whole))
    return Change(luck, f"{what} rose from {old:.0%} to {new:.0%}")


def _fall_in_length(before: Tally, since: Tally, newest: Tally) -> Change | None:
    if before.texts < _FEWEST_BEFORE or since.texts < _FEWEST_SINCE:
        return None
    old, new = before.length / before.texts, since.length / since.texts
    if old - new < _LEAST_FALL or newest.length > newest.texts * (old + new) / 2:
        return None
    # The wider spread counts, so that a stub or two among sound articles are no fall.
    variances = (t.squared_length / t.texts - (t.length / t.texts) ** 2 for t in (before, since))
    spread = sqrt(max(*variances, _LEAST_SPREAD**2))
    score = (old - new) / spread / sqrt(1 / since.texts + 1 / before.texts)
    words = f"articles fell from {expm1(old):,.0f} to {expm1(new):,.0f} words"
    return Change(erfc(score / sqrt(2)) / 2, words)


_MEASURES: tuple[Measure, ...] = (
    partial(_rise, "bad", "crawls", "rejected or doubtful crawls"),
    _fall_in_length,
    partial(_rise, "no_authors", "texts", "articles with no author"),
    partial(_rise, "no_date", "texts", "articles with no date"),
)


def _silence(days: Days, today: date) -> Iterator[str]:
    """A site that rests on some weekdays also rests on holidays, so it is given a day more."""
    last = max(days)
    span = min((last - min(days)).days + 1, _DAYS_OF_HABIT)
    if span < _FEWEST_DAYS_OF_HABIT:
        return
    counts = [days.get(last - timedelta(back), Tally()).crawls for back in range(span)]
    usual = [median_low(counts[back::7]) for back in range(7)]  # by days before the last
    silent = range(1, (today - last).days)  # today's crawls may be yet to come
    missed = list(filter(None, (usual[-day % 7] for day in silent)))
    is_daily = usual.count(0) <= 2
    if is_daily and len(missed) >= (3 if 0 in usual else 2) and sum(missed) >= _FEWEST_MISSED:
        yield f"nothing has come since {_named(last)}, after {sum(usual) / 7:,.0f} crawls a day"


def _fisher(count: int, total: int, count_before: int, total_before: int) -> float:
    """Fisher's exact test: the chance that so many, or more, fall among the later ones."""

    def ways(chosen: int, among: int) -> float:
        return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)

    both = count + count_before
    likeliest = range(count, min(both, total, count + 20) + 1)
    all_ways = ways(both, total + total_before)
    return sum(exp(ways(n, total) + ways(both - n, total_before) - all_ways) for n in likeliest)


def _named(day: date) -> str:
    return f"{day.day} {day:%B}"
