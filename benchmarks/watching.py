"""How soon a broken site is named, and how often a healthy one is, in simulated months.

Each simulated site draws its crawls from the converted articles of one real host. It delivers
0.2 to 100 a day, which swings by a quarter from day to day. A third of the sites rest on weekends
and holidays, and a third deliver half as much then. Each night's run sees the day before.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import date, timedelta
from functools import reduce
from math import log1p
from pathlib import Path

from article_md import ArticleError, Options, convert_article
from article_md.archive.crawls import UNSOUND
from article_md.model.addresses import host_of
from article_md.watching.tallies import DAYS_WATCHED, Days, Tally
from article_md.watching.worse import worse_sites
from common import arguments

FIRST_DAY, DAYS_BEFORE, FEWEST_ARTICLES = date(2026, 1, 5), 60, 8
HOLIDAYS = {(1, 1), (4, 3), (4, 6), (5, 1), (6, 4), (8, 15), (11, 2), (12, 25), (12, 26)}
RATES = (0.2, 1, 2, 5, 5, 10, 30, 100)
Break = Callable[[Tally], Tally]


def shortened(crawl: Tally) -> Tally:
    length = max(crawl.length - log1p(5), 0)
    return crawl._replace(length=length, squared_length=length**2)


# Each with the count that a site must mostly lack, for the break to be one.
BREAKS: dict[str, tuple[Break, str | None]] = {
    "every crawl is rejected": (lambda _: Tally(crawls=1, bad=1), "bad"),
    "articles shrink to a sixth": (shortened, None),
    "authors are lost": (lambda crawl: crawl._replace(no_authors=1), "no_authors"),
    "dates are lost": (lambda crawl: crawl._replace(no_date=1), "no_date"),
    "nothing comes": (lambda _: Tally(), None),
}


def crawls_by_host(folder: Path) -> list[list[Tally]]:
    hosts = defaultdict(list)
    for path in sorted(folder.glob("*.json")):
        try:
            document = convert_article(path.read_bytes(), Options(curate=True))
        except ArticleError:
            continue
        metadata, length = document.metadata, log1p(document.body.converted.word_count)
        lacks = not metadata.authors, not metadata.publish_date
        is_bad = not UNSOUND.isdisjoint(document.warnings)
        hosts[host_of(metadata.original_url)].append(Tally(1, is_bad, 1, *lacks, length, length**2))
    return [crawls for crawls in hosts.values() if len(crawls) >= FEWEST_ARTICLES]


class Site:
    def __init__(self, crawls: list[Tally], rate: float, at_rest: float, chance: random.Random):
        self.days: Days = {}
        self._crawls, self._rate, self._at_rest, self._chance = crawls, rate, at_rest, chance

    def deliver(self, day: date, change: Break = lambda crawl: crawl) -> None:
        chance, is_rest = self._chance, day.weekday() > 4 or (day.month, day.day) in HOLIDAYS
        left = self._rate * (self._at_rest if is_rest else 1) * chance.lognormvariate(0, 0.25)
        crawls = []
        while (left := left - chance.expovariate(1)) > 0:
            crawls.append(change(chance.choice(self._crawls)))
        if (total := reduce(Tally.plus, crawls, Tally())).crawls:
            self.days[day] = total
        self.days.pop(day - timedelta(DAYS_WATCHED), None)


def false_alerts(sites: dict[str, Site], nights: int) -> Counter[str]:
    """By the first word of the reason. A night counts once, however many sites it names."""
    alerts, known = Counter[str](), set()
    for number in range(DAYS_BEFORE + nights):
        day = FIRST_DAY + timedelta(number)
        for site in sites.values():
            site.deliver(day)
        if number >= DAYS_BEFORE:
            delivering = {name: site.days for name, site in sites.items() if site.days}
            worse = worse_sites(delivering, day + timedelta(1))
            alerts.update([worse[name].split()[0] for name in sorted(worse.keys() - known)][:1])
            known = set(worse)
    return alerts


def days_until_named(crawls: list[Tally], change: Break, others: int, chance: random.Random) -> int:
    """For a site with five crawls on every day. It gives up at 8."""
    site, start = Site(crawls, 5, 1, chance), FIRST_DAY + timedelta(chance.randrange(7))
    for number in range(DAYS_BEFORE):
        site.deliver(start + timedelta(number))
    for number in range(1, 8):
        day = start + timedelta(DAYS_BEFORE - 1 + number)
        site.deliver(day, change)
        healthy = dict.fromkeys(map(str, range(others)), {day: Tally(crawls=20)})  # noqa: RUF024
        if "broken" in worse_sites(healthy | {"broken": site.days}, day + timedelta(1)):
            return number
    return 8


def main() -> None:
    options, chance = arguments(__doc__, sites=200, months=12, breaks=100, seed=1), random.Random()
    chance.seed(options.seed)
    hosts = crawls_by_host(options.articles)
    sites = {
        str(n): Site(hosts[n % len(hosts)], chance.choice(RATES), (1, 0.5, 0)[n % 3], chance)
        for n in range(options.sites)
    }
    alerts = false_alerts(sites, 30 * options.months)
    print(
        f"{len(hosts)} hosts. False alerts a month: {alerts.total() / options.months:.2f}", alerts
    )
    for name, (change, count) in BREAKS.items():
        able = [c for c in hosts if not count or sum(getattr(e, count) for e in c) < len(c) / 4]
        days = [
            days_until_named(chance.choice(able), change, options.sites - 1, chance)
            for _ in range(options.breaks * bool(able))
        ]
        shares = (f"{n}: {sum(d <= n for d in days) / max(len(days), 1):.0%}" for n in (1, 2, 3, 7))
        print(f"{name} ({len(able)} hosts), named within days: {', '.join(shares)}")


if __name__ == "__main__":
    main()
