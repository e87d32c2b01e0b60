"""Sites over time: those that a run found worse, and a small plot of each one's crawls."""

from collections.abc import Iterable
from datetime import date, timedelta
from itertools import groupby
from math import ceil, expm1
from typing import NamedTuple

import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.history import History
from article_md.archive.rows import RunRow
from article_md.watching.tallies import Tally, tallies_by_site

HEIGHT = 20
_FEWEST_DAYS = 14


class Strip(NamedTuple):
    """A measure by day. `shape` is an SVG path, in which a day is 1 wide and `top` is `HEIGHT`."""

    name: str
    top: str
    shape: str
    behind: str = ""


class Plots(NamedTuple):
    """The sites' daily charts. All have the same days, so that a crawler's fault lines up."""

    days: list[date]
    by_site: dict[str, list[Strip]]


def last_watch(history: History, run: RunRow) -> RunRow | None:
    """The run, if it compared the sites. Else the last real one before it that did."""
    is_earlier = ~pc.field("dry_run") & (pc.field("run_id") < run["run_id"])
    is_wanted = is_earlier | (pc.field("run_id") == run["run_id"])
    return next(history.latest_first(is_wanted & pc.field("worse_sites").is_valid()), None)


def plots_of(catalog: Catalog, sites: Iterable[str], today: date) -> Plots:
    tallies = tallies_by_site(catalog, today)
    known = {site: tallies[site] for site in sites if site in tallies}
    span = max([_FEWEST_DAYS, *((today - min(days)).days + 1 for days in known.values())])
    days = [today - timedelta(back) for back in reversed(range(span))]
    strips = {site: _strips([own.get(day, Tally()) for day in days]) for site, own in known.items()}
    return Plots(days, strips)


def _strips(days: list[Tally]) -> list[Strip]:
    crawls = [day.crawls for day in days]
    words = [day.texts and round(expm1(day.length / day.texts)) for day in days]
    ready = [day.crawls and 1 - day.bad / day.crawls for day in days]
    return [
        Strip("crawls", f"{max(crawls):,}", _shape(crawls, max(crawls))),
        Strip("words", f"{max(words):,}", _shape(words, max(words))),
        Strip("ready", "100%", _shape(ready, 1), behind=_shape(map(bool, crawls), 1)),
    ]


def _shape(values: Iterable[float], top: float) -> str:
    """Equal days are joined, to keep the page small."""
    levels = (HEIGHT - (value and ceil(HEIGHT * value / top)) for value in values)
    steps = "".join(f"V{level:.0f}h{len(list(days))}" for level, days in groupby(levels))
    return f"M0 {HEIGHT}{steps}V{HEIGHT}"
