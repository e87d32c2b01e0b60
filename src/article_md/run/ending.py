"""How a run that went on to its end is judged."""

from typing import NamedTuple

from article_md.archive.history import failing_in
from article_md.archive.rows import RunRow
from article_md.run.parameters import RunParameters

_FEWEST_FOR_A_BROKEN_NIGHT = 5


class Ending(NamedTuple):
    """The run's state and its reason. `is_news` is false where only old failures are to blame."""

    state: str
    reason: str
    is_news: bool


def ending_of(run: RunRow, tried: int, known: int, parameters: RunParameters) -> Ending:
    """`tried` entries needed work, and the archive has `known` inputs."""
    allowed, new = parameters.max_failure_rate, run["newly_failing"]
    limit = f"the limit is {allowed:.1%}"
    failing = failing_in(run)
    if parameters.only_failed:
        share, whose = run["failing"] / max(known, 1), "the archive's files"
    else:
        share, whose = failing / max(run["files"], 1), "the files"
    if failing and share > allowed:
        reason = f"{share:.1%} of {whose} were rejected or failed; {limit}."
        return Ending("Failed", reason, new > 0)
    if new >= _FEWEST_FOR_A_BROKEN_NIGHT and new / tried > allowed:
        reason = f"{new:,} of the {tried:,} new or changed files began to fail; {limit}."
        return Ending("Failed", reason, True)
    return Ending("CompletedWithFailures" if failing else "Completed", "", new > 0)
