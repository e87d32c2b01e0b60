"""The HTML report: one page with no script and no outside request, small at any size."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from importlib.resources import files
from typing import Any

import pyarrow.compute as pc
from jinja2 import Environment, StrictUndefined

from article_md.errors import REJECTIONS, REMEDIES
from article_md.metadata.priority import RULES
from article_md.options import EXTRACTORS
from article_md.report.analysis import Breakdown, break_down, failing_now
from article_md.report.charts import Column, ColumnChart, stack
from article_md.report.history import History, counts_of, seconds_of, state_of
from article_md.report.rows import DONE, STATUSES, RunRow
from article_md.report.summary import RunSummary
from article_md.text import printable

MAX_FAILING = 50
_MAX_DAYS, _MIN_DAYS = 60, 7
_MAX_TIMED_RUNS, _MAX_LISTED_RUNS, _MAX_HOSTS = 30, 10, 8
_MAX_TEXT = 400
_ORIGINS = (*EXTRACTORS, "crawler")


def render_page(history: History, summary: RunSummary) -> bytes:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"number": "{:,.0f}".format, "share": _share, "text": _text}
    environment.filters |= {"counts": counts_of, "state": state_of, "duration": _duration}
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    runs = list(map(history.with_counts, history.runs(~pc.field("dry_run"))))
    breakdown = break_down(history, summary.run)
    failing_count, failing = failing_now(history, MAX_FAILING)
    page = template.render(
        summary=summary,
        run=summary.run,
        documents=sum(summary.counts[status] for status in DONE),
        breakdown=breakdown,
        hosts=breakdown.failing_by_host.most_common(_MAX_HOSTS),
        coverage=_coverage(breakdown),
        runs=runs,
        recent=runs[::-1][:_MAX_LISTED_RUNS],
        days=_outcomes_per_day(runs),
        throughput=_throughput(runs),
        failing=failing,
        failing_count=failing_count,
        stack=stack,
        STATUSES=STATUSES,
        ORIGINS=_ORIGINS,
        REMEDIES=REMEDIES,
        REJECTIONS=REJECTIONS,
    )
    return page.encode()


def _coverage(breakdown: Breakdown) -> list[dict[str, Any]]:
    fields = []
    for name in dict.fromkeys(["body", "title", *RULES, *breakdown.sources]):
        sources = breakdown.sources[name]
        origins = dict.fromkeys(_ORIGINS, 0)
        for source, count in sources.items():
            origin = source.partition(".")[0]
            origins[origin if origin in EXTRACTORS else "crawler"] += count
        fields.append({"name": name, "sources": sources, "origins": origins})
    return sorted(fields, key=lambda field: -breakdown.sources[str(field["name"])].total())


def _outcomes_per_day(runs: list[RunRow]) -> ColumnChart:
    """Days without a run keep their place, because a gap is news too."""
    by_day: defaultdict[date, Counter[str]] = defaultdict(Counter)
    for run in runs:
        by_day[run["started_at"].date()].update(counts_of(run))
    if not by_day:
        return ColumnChart([])
    last = max(by_day)
    span = min(max((last - min(by_day)).days + 1, _MIN_DAYS), _MAX_DAYS)
    columns = []
    for day in (last - timedelta(back) for back in reversed(range(span))):
        counts = by_day[day]
        told = ", ".join(f"{n:,} {status}" for status, n in counts.items() if n) or "no files"
        columns.append(Column(_day(day), f"{day}: {told}", counts))
    return ColumnChart(columns)


def _throughput(runs: list[RunRow]) -> ColumnChart:
    columns = []
    for run in [run for run in runs if run["converted"] and seconds_of(run)][-_MAX_TIMED_RUNS:]:
        rate, started = run["converted"] / (seconds_of(run) or 1), run["started_at"]
        told = f"{rate:,.1f} a second ({run['converted']:,} converted in {_duration(run)})"
        columns.append(Column(_day(started), f"{started:%Y-%m-%d %H:%M}: {told}", {"rate": rate}))
    return ColumnChart(columns)


def _day(day: date) -> str:
    return f"{day.day} {day:%b}"


def _duration(run: RunRow) -> str:
    if (seconds := seconds_of(run)) is None:
        return "–"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"


def _share(part: int, whole: int) -> str:
    """Never rounded to all or to nothing."""
    if not whole:
        return "–"
    return (
        f"{part / whole:.0%}"
        if part in (0, whole)
        else f"{min(max(part / whole, 0.001), 0.999):.1%}"
    )


def _text(text: str | None) -> str:
    """Outside text, cut in the middle so that a long path keeps its file name."""
    text, half = text or "", _MAX_TEXT // 2
    return printable(text if len(text) <= _MAX_TEXT else f"{text[:half]}…{text[-half:]}")
