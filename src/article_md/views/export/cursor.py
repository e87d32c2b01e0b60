"""How far an export has got in each archive of a report folder.

A cursor is the id of each archive's last run that its catalog holds, joined by commas. An
archive's runs take its lock one after another, so no earlier one can still bring a change.
"""

import pyarrow.compute as pc

from article_md.archive.history import History, real_runs_of
from article_md.archive.shards import BEFORE_ANY_RUN

START = "start"  # the cursor while no run has ended


def cursor_of(history: History, sequences: dict[str, int]) -> str | None:
    """`sequences` says, by archive id, how far the export has got."""
    runs = (
        history.runs(real_runs_of(archive_id) & (pc.field("sequence") <= sequence), 1)
        for archive_id, sequence in sequences.items()
    )
    return ",".join(run["run_id"] for last in runs for run in last) or None


def sequence_at(cursor: str, history: History, archive_id: str) -> int:
    """The archive's last run whose changes the cursor's reader certainly has."""
    if cursor == START:
        return BEFORE_ANY_RUN
    named = [history.find(part.strip() or cursor) for part in cursor.split(",")]
    if own := [run for run in named if run["archive_id"] == archive_id and not run["dry_run"]]:
        return min(run["sequence"] for run in own)
    # One run's id, of another archive or none: what had ended before it began, by both measures.
    first = min(named, key=lambda run: run["sequence"])
    is_earlier = (pc.field("sequence") <= first["sequence"]) & (
        pc.field("finished_at") <= first["started_at"]
    )
    earlier = history.runs(real_runs_of(archive_id) & is_earlier, last=1)
    return earlier[0]["sequence"] if earlier else BEFORE_ANY_RUN
