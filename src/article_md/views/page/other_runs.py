"""What became of each input in runs other than the chosen one."""

import pyarrow.compute as pc

from article_md.archive.rows import DONE, FAILING, RunRow, parameters_of
from article_md.archive.summary import kind_of, stored_only_changes
from article_md.views.page.entries import KEY, Entries, covers_archive

_RUNS_REPLAYED = 200
_TREND_ROWS_READ = 200_000


def load_trend_rows(entries: Entries, runs: list[RunRow], is_thinned: bool) -> None:
    """`in_trend` has a bit for each of the runs that `took` an input, and where it `failed`.

    Only so many rows are read, the newest runs first. For the rest, the script goes by the dates
    in the catalog.
    """
    entries.database.execute("CREATE TABLE trend_rows (key UBIGINT, bit INTEGER, failed BOOLEAN)")
    insert = f"INSERT INTO trend_rows SELECT {KEY}, $bit, status IN {FAILING} FROM part"
    room = _TREND_ROWS_READ
    for place, run in reversed(list(enumerate(runs))):
        if (run["files"] or 0) <= room:
            room -= run["files"] or 0
            for part in entries.run_parts(run, []):
                entries.over(part, insert, bit=1 << place)
    if not is_thinned and sum(run["files"] or 0 for run in runs) <= _TREND_ROWS_READ:
        _add_repeated_failures(entries, runs)
    entries.database.execute("""
        CREATE TABLE in_trend AS
        SELECT key, bit_or(bit) AS took, bit_or(if(failed, bit, 0)) AS failed
        FROM trend_rows GROUP BY key""")


def _add_repeated_failures(entries: Entries, runs: list[RunRow]) -> None:
    """A run that stored only changes has no row for an input that failed as before."""
    insert = """
        INSERT INTO trend_rows SELECT key, $bit, true FROM trend_rows WHERE bit <= $bit
        GROUP BY key HAVING max(bit) < $bit AND arg_max(failed, bit)"""
    for place, run in enumerate(runs):
        if stored_only_changes(run) and takes_every_failure(entries, run):
            entries.database.execute(insert, {"bit": 1 << place})


def takes_every_failure(entries: Entries, run: RunRow) -> bool:
    if kind_of(parameters_of(run)) == "retry":
        return bool(run["finished_at"]) and not run["cancelled"]
    return covers_archive(entries, run)


def load_failed_before(entries: Entries) -> None:
    """`failed_before` has the inputs whose last try before the run went wrong."""
    entries.database.execute("CREATE TABLE earlier (key UBIGINT, age INTEGER, failed BOOLEAN)")
    insert = f"INSERT INTO earlier SELECT {KEY}, $age, status IN {FAILING} FROM part"
    earlier = _earlier_runs(entries)
    for age, run in enumerate(earlier):
        # A success matters only if it may follow a failure.
        statuses = FAILING if run is earlier[-1] else (*FAILING, *DONE)
        for part in entries.run_parts(run, [], statuses):
            entries.over(part, insert, age=age)
    entries.database.execute("""
        CREATE TABLE failed_before AS
        SELECT key FROM earlier GROUP BY key HAVING arg_min(failed, age)""")


def _earlier_runs(entries: Entries) -> list[RunRow]:
    """The archive's runs before this one, newest first, back to one with a row for every input."""
    chosen, sequence = entries.run, pc.field("sequence")
    is_earlier = (sequence < chosen["sequence"]) | (
        (sequence == chosen["sequence"]) & (pc.field("run_id") < chosen["run_id"])
    )
    is_ours = (pc.field("archive_id") == (chosen["archive_id"] or "")) & ~pc.field("dry_run")
    found = []
    for run in reversed(entries.history.runs(is_ours & is_earlier, _RUNS_REPLAYED)):
        found.append(run)
        if not stored_only_changes(run) and covers_archive(entries, run):
            break
    return found
