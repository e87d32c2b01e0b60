"""An archive's runs over time. Each run stands alone, so that nothing is counted twice."""

from dataclasses import dataclass

from article_md.archive.rows import RunRow
from article_md.views.page.charts import Chart, Column
from article_md.views.page.entries import Entries, covers_archive, microseconds
from article_md.views.page.other_runs import takes_every_failure
from article_md.views.page.wording import failing_in, files_in, kind_of, share

_MAX_RUNS = 30  # each has a bit in one of the script's 32-bit numbers
_LATEST_RUNS = 10


@dataclass
class Trend:
    runs: list[RunRow]  # oldest first
    is_thinned: bool
    documents: dict[str, int]  # after each whole run, by its id
    marks: dict[str, dict[str, int]]  # by which the script knows each run's files
    failure_rate: Chart
    size: Chart


def trend_of(entries: Entries, recent_runs: list[RunRow]) -> Trend:
    """For the chosen run's archive. A run that failed before it found one is shown in any."""
    archives = [run["archive_id"] for run in [*recent_runs, entries.run] if run["archive_id"]]
    ours = [run for run in recent_runs if run["archive_id"] in (None, *archives[-1:])]
    runs = list(map(entries.history.with_counts, _thinned(ours)))
    documents, rates, sizes = {}, [], []
    for run in runs:
        if kind_of(run):
            rates.append(Column(run, None, kind_of(run)))
            sizes.append(Column(run, None, kind_of(run)))
            continue
        size = documents[run["run_id"]] = _documents_after(entries, run)
        failing, files = failing_in(run), files_in(run)
        rates.append(Column(run, 100 * failing / files, share(failing, files)))
        sizes.append(Column(run, size, f"{size:,}"))
    marks = {run["run_id"]: _marks(entries, run, place) for place, run in enumerate(runs)}
    is_thinned = len(ours) > _MAX_RUNS
    return Trend(runs, is_thinned, documents, marks, Chart(rates, "%"), Chart(sizes, ""))


def _marks(entries: Entries, run: RunRow, place: int) -> dict[str, int]:
    """The run's bit in `in_trend`, and the periods whose arrivals and failures it surely met."""
    end = microseconds(run)
    arrived_from = 0 if covers_archive(entries, run) else end
    failing_from = 0 if takes_every_failure(entries, run) else end
    return {"bit": 1 << place, "arrivedFrom": arrived_from, "failingFrom": failing_from, "end": end}


def _thinned(runs: list[RunRow]) -> list[RunRow]:
    """Of many runs, the latest few, and before those the last whole one of each day."""
    if len(runs) <= _MAX_RUNS:
        return runs
    by_day = {run["started_at"].date(): run for run in runs[:-_LATEST_RUNS] if not kind_of(run)}
    return [*by_day.values(), *runs[-_LATEST_RUNS:]][-_MAX_RUNS:]


def _documents_after(entries: Entries, run: RunRow) -> int:
    if covers_archive(entries, run):
        return run["converted"] + run["unchanged"]
    return entries.seen_by(run, "documents")
