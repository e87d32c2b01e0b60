"""Progress lines, on a clock that the tests turn."""

from itertools import pairwise

import pytest

from article_md_flows.progress import Progress


def test_a_step_before_converting_says_how_far_it_has_got():
    progress, entries = Progress(0), []
    progress.step("Listing the inputs", entries, 10)
    entries += ["a.json"] * 1200
    assert progress.line(15) == "Listing the inputs: 1,200 entries, 5 s so far"


@pytest.mark.parametrize(
    ("done", "seconds", "line"),
    [
        (6000, 0, "6,000 of 10,000 files (60%), 4,000 to convert"),
        (6000, 5, "6,000 of 10,000 files (60%), 5 s into the first files"),
        (7000, 10, "7,000 of 10,000 files (70%), 100 files/s, about 30 s left"),
        (6100, 10, "6,100 of 10,000 files (61%), 10 files/s, about 6 min left"),
        (6005, 10, "6,005 of 10,000 files (60%), 0.5 files/s, about 2 h 13 min left"),
        (9999, 10, "9,999 of 10,000 files (99.9%), 400 files/s, about 0 s left"),
    ],
)
def test_the_rate_leaves_out_planning_and_unchanged_files(done, seconds, line):
    progress = Progress(0)
    assert progress.advance(6000, 10_000, 100)
    assert not progress.advance(done, 10_000, 100 + seconds)
    assert progress.line(100 + seconds) == line


def test_lines_come_from_the_first_seconds_and_then_more_rarely():
    progress = Progress(0)
    times = [second for second in range(3600) if progress.take_due_line(second)]
    assert times[0] <= 5 and len(times) < 70
    assert max(later - earlier for earlier, later in pairwise(times)) == 120
