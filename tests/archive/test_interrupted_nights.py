"""What a run says and does after a retry, a stop or a closed pipe."""

import os
import subprocess

import pytest

from article_md.run.parameters import RunParameters
from article_md.run.plain import run_without_prefect
from article_md.run.watcher import Watcher
from support.archive import message
from support.articles import article, save
from support.cli import COMMAND, warm_workers

NEEDS_FALLBACK = article("") | {"readability": {"cleaned_html": "<p>Sim.</p>"}}


class Operator(Watcher):
    """Starts each run under one id, as Prefect resumes one, and may stop it at a failure."""

    origin = {"flow_run_id": "the-same"}  # noqa: RUF012

    def __init__(self, archive, stops=False, **parameters):
        self.stops, self.counts = stops, []
        places = {"manifest": archive.inputs, "output_dir": archive.output}
        places = {k: str(v) for k, v in (places | {"report_dir": archive.reports}).items()}
        given = RunParameters(**places, workers=1, max_failure_rate=1, **parameters)
        with warm_workers():
            self.run = run_without_prefect(given, self).run

    def began(self, stop):
        self.stop = stop

    def progress(self, done, total):
        self.counts.append(done)

    def failing(self, rows):
        if self.stops:
            self.stop.cancel("Suspended.")


def test_the_night_after_a_retry_with_another_option_is_not_failed(archive):
    archive.fill(60)
    for number in range(6):
        save(archive.inputs / f"empty{number}.json", NEEDS_FALLBACK)
    archive.run()
    assert archive.run(only_failed=True, fallback_extractor=True).run["converted"] == 6
    night = archive.run()
    assert (night.run["state"], night.still_published) == ("CompletedWithFailures", 6)
    assert "made again" not in message(night)


def test_a_file_that_first_fails_in_a_stopped_run_alerts_once(archive):
    save(archive.fill(3).inputs / "empty.json", NEEDS_FALLBACK)
    stopped, following = Operator(archive, stops=True).run, Operator(archive).run
    assert (stopped["state"], stopped["alert"], following["alert"]) == ("Cancelled", True, False)


def test_a_resumed_forced_run_takes_only_the_rest_and_a_repeated_one_all(archive):
    save(archive.fill(3).inputs / "empty.json", NEEDS_FALLBACK)
    archive.run()
    assert Operator(archive, stops=True, force=True).run["converted"] == 3
    archive.fill(2, "new")
    resumed = Operator(archive, force=True)
    assert (resumed.run["converted"], resumed.run["unchanged"]) == (2, 3)
    assert resumed.counts[0] == 4  # so that the rate counts only the rest
    assert Operator(archive, force=True).run["converted"] == 5


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_reader_that_has_left_changes_nothing(archive, tmp_path, flags):
    archive.fill(1)
    reading, writing = os.pipe()
    os.close(reading)
    command = [COMMAND, "run", archive.inputs, "--no-prefect", *flags]
    done = subprocess.run(command, cwd=tmp_path, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")
