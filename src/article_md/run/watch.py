"""At a run's end: whether the crawl has gone wrong, though the run has not."""

from datetime import datetime, timedelta

from article_md.archive.log import Head
from article_md.model.rules import rules_of
from article_md.run.state import Run
from article_md.watching.tallies import tallies_by_site
from article_md.watching.worse import worse_sites

_SITES_NAMED = 5
_DAYS_OF_HABIT = 7
_LEAST_SILENCE = timedelta(hours=20)  # so that a second run of one day raises no alert


def watch_the_crawl(run: Run) -> bool:
    """Tell the report of a whole run what has gone wrong. Returns whether any of that is new."""
    row, head, report = run.report.row, run.catalog.head, run.report
    today = row["started_at"].date()
    rules, sites = run.parameters.options.rules, tallies_by_site(run.catalog, today)
    wanted = {s: days for s, days in sites.items() if not rules_of(rules, {"host": s}).exclude}
    worse = row["worse_sites"] = worse_sites(wanted, today)
    newly_worse = [site for site in worse if site not in head.worse_sites]
    named = list(dict.fromkeys([*newly_worse, *worse]))[:_SITES_NAMED]
    texts = [f"{site} is worse: {worse[site]}" for site in named]
    if len(worse) > len(named):
        texts.append(f"{len(worse):,} sites are worse in all, and the report page names them")
    head.worse_sites = sorted(worse)
    is_empty = not row["new_inputs"] and run.parameters.min_new is None
    has_stopped = is_empty and _breaks_a_habit(head.news, row["started_at"])
    if has_stopped:
        texts.insert(0, "nothing is new, after a week of daily news. Check the crawler")
        head.news = []  # so that it is told once
    report.warn_first(texts)
    return has_stopped or bool(newly_worse)


def note_news(head: Head, now: datetime) -> None:
    """Remember the last time on each of the latest days at which a run found a new input."""
    earlier = [time for time in head.news if time.date() < now.date()]
    head.news = [*earlier, now][-_DAYS_OF_HABIT:]


def _breaks_a_habit(news: list[datetime], now: datetime) -> bool:
    if len(news) < _DAYS_OF_HABIT:
        return False
    is_daily = (news[-1].date() - news[0].date()).days < _DAYS_OF_HABIT
    return is_daily and now - news[-1] >= _LEAST_SILENCE
