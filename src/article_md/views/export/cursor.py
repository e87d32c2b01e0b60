"""How far an export has got: the id of the archive's last run that had ended.

An archive's runs take its lock one after another, so no earlier one can still bring a change.
"""

import pyarrow.compute as pc

from article_md.archive.reading import ReadArchive
from article_md.model.errors import RunError

START = "start"  # the cursor while no run has ended
_BEFORE_ANY_RUN = -(2**63)
_AFTER_A_RESTORE = "But if you have restored a backup, empty your copy and leave out --since."


def sequence_at(cursor: str, archive: ReadArchive) -> int:
    """The archive's last run whose changes the cursor's reader certainly has.

    The cursor may also be a part of a run's id, its name in Prefect, or several ids with commas.
    """
    ended, parts = archive.catalog.head.runs, [part.strip() or cursor for part in cursor.split(",")]
    if cursor == START:
        return _BEFORE_ANY_RUN
    if own := [ended[part] for part in parts if part in ended]:
        return min(own)
    history = archive.all_runs
    try:
        named = list(map(history.find, parts))
    except RunError as error:
        raise RunError(f"{error} {_AFTER_A_RESTORE}") from None
    if own := [ended[run["run_id"]] for run in named if run["run_id"] in ended]:
        return min(own)
    for run in named:
        is_real = run["state"].startswith("Completed") and not run["dry_run"]
        if is_real and run["archive_id"] == archive.catalog.archive_id:
            raise RunError(
                f"The archive's records have lost what changed in run {run['run_id']}. "
                "Empty your copy and leave out --since, to export everything."
            )
    # A dry, killed or other archive's run: what had ended before it began, by both measures.
    first = min(named, key=lambda run: run["sequence"])
    is_earlier = pc.field("finished_at") <= first["started_at"]
    earlier = history.runs(is_earlier & (pc.field("sequence") <= first["sequence"]))
    return max(
        (ended.get(run["run_id"], _BEFORE_ANY_RUN) for run in earlier), default=_BEFORE_ANY_RUN
    )
