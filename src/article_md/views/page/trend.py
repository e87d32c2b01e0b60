"""An archive's runs over time, as each run recorded them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from article_md.archive.history import History, failing_in, files_in
from article_md.archive.rows import RunRow
from article_md.views.page.charts import NO_RUN, Chart, Column
from article_md.views.page.wording import kind_of, share

_MAX_RUNS = 30
_LATEST_RUNS = 10


@dataclass(frozen=True)
class Step:
    """A run, or from `started` on a number of `days` that had none, by their dates in UTC."""

    started: datetime
    run: RunRow | None = None
    days: int = 0


@dataclass
class Trend:
    steps: list[Step]  # oldest first
    is_thinned: bool
    failure_rate: Chart
    size: Chart


def trend_of(history: History, ours: list[RunRow], now: datetime) -> Trend:
    shown = {run["run_id"] for run in _thinned(ours)}
    next_starts = [*(run["started_at"] for run in ours[1:]), now]
    steps = []
    for run, next_start in zip(ours, next_starts, strict=False):
        if run["run_id"] in shown:
            steps.append(Step(run["started_at"], history.with_counts(run)))
        start = run["started_at"]
        free = start + timedelta(((run["finished_at"] or start) - start).days + 1)
        if steps and (days := (next_start.date() - free.date()).days) > 0:
            steps.append(Step(free, days=days))
    rates, sizes = Chart(list(map(_rate, steps)), "%"), Chart(list(map(_size, steps)), "")
    return Trend(steps, len(shown) < len(ours), rates, sizes)


def _rate(step: Step) -> Column:
    if not step.run or kind_of(step.run):
        return Column(step.started, None, kind_of(step.run) if step.run else NO_RUN)
    failing, files = failing_in(step.run), files_in(step.run)
    return Column(step.started, 100 * failing / files, share(failing, files))


def _size(step: Step) -> Column:
    if not step.run:
        return Column(step.started, None, NO_RUN)
    if (documents := step.run.get("documents")) is None:
        return Column(step.started, None, kind_of(step.run) or "not recorded")
    return Column(step.started, documents, f"{documents:,}")


def _thinned(runs: list[RunRow]) -> list[RunRow]:
    """Of many runs, the latest few, and before those one a day: its last whole one, if any."""
    if len(runs) <= _MAX_RUNS:
        return runs
    earlier = sorted(runs[:-_LATEST_RUNS], key=lambda run: not kind_of(run))
    by_day = {run["started_at"].date(): run for run in earlier}
    return [*map(by_day.__getitem__, sorted(by_day)), *runs[-_LATEST_RUNS:]][-_MAX_RUNS:]
