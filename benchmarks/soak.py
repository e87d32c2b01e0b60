"""Play the archive's model for a long time, and kill runs and their workers at random moments.

A kill counts only if its run had begun its report and had not finished it. Besides the model's
checks, it looks for torn files, lost or doubled rows, orphaned workers and temporary files. The
first fault ends it, with the story that led there.
"""

import argparse
import os
import signal
from collections import Counter
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from random import Random

import psutil

from article_md.archive.store import StoredFile
from common import scratch
from support import machine
from support.checked_runs import REPORTS
from support.cli import is_gone
from support.forked import ForkedRun, Launcher
from support.nights import Nights
from support.servers import prefect_server, wait_for

PLAIN_SECONDS, FLOW_SECONDS = 0.25, 1.0  # of CPU, which a run about takes
STEPS, KILLED_NIGHTS = 4, 12  # for each archive, and for each step
MOST_WORKER_KILLS = 2  # in one run, so that --retries always saves the file


class Soak(ExitStack):
    def __init__(self, wanted: int, flows: int, seed: int) -> None:
        super().__init__()
        self.wanted, self.flows, self.random = wanted, flows, Random(seed)
        self.kills = Counter[str]()
        self.counts = Counter[str]()

    @property
    def flows_left(self) -> int:
        return self.flows - sum(number for kind, number in self.kills.items() if "flow" in kind)

    @property
    def is_done(self) -> bool:
        return self.kills.total() >= self.wanted and not self.flows_left

    def is_flow_due(self) -> bool:
        """They come last, because even an idle Prefect server takes much of a core."""
        return self.flows_left > 0 and self.kills.total() + self.flows_left >= self.wanted

    @cached_property
    def prefect_env(self) -> dict[str, str]:
        return self.enter_context(prefect_server(self.enter_context(scratch())))

    def __str__(self) -> str:
        return f"{self.kills.total()} kills: {dict(self.kills)}; {dict(self.counts)}"


class SoakedNights(Nights):
    workers = 2
    soak: Soak

    def killed_run(self, flags: dict) -> None:
        """Half of the moments are a write's, and half are whenever so much CPU has been used."""
        random, is_flow = self.soak.random, self.soak.is_flow_due()
        moment: float = random.uniform(0.001, FLOW_SECONDS if is_flow else PLAIN_SECONDS)
        if not is_flow and random.random() < 0.5:
            moment = random.randint(1, machine.MOST_WRITES)
        ending = random.choice([signal.SIGKILL] * 3 + [signal.SIGTERM])
        run = self.start(None, flags, moment, self.soak.prefect_env if is_flow else None)
        if run.wait():
            workers = workers_of(run)
            self.story.append(f"  {ending.name} at {moment}, {is_flow=}")
            self.soak.kills[f"{'flows' if is_flow else 'runs'} by {ending.name}"] += not run.row
            os.kill(run.pid, ending)  # not its workers, which must go by themselves
            run.signal_all(signal.SIGCONT)
            run.wait()
            wait_for(lambda: all(map(is_gone, workers)), "orphaned workers to end", 30)
            self.check_stopped(None, flags)
        else:
            self.check_finished(run.row, None, flags)
        self.check_report(run, flags)

    def run(self, only: list[str] | None = None, **flags: object) -> dict:
        """It loses workers as they write, and must end as if it had not."""
        left = MOST_WORKER_KILLS
        run = self.start(only, flags, self.soak.random.choice([".pending", ".md"]))
        while run.wait():
            if left and self.soak.random.random() < 0.7 and (workers := workers_of(run)):
                self.story.append("  a worker is killed")
                self.soak.random.choice(workers).kill()
                self.soak.kills["workers"] += 1
                left -= 1
            run.signal_all(signal.SIGCONT)
        self.check_report(run, flags)
        return self.check_finished(run.row, only, flags)

    def start(self, *arguments: object) -> ForkedRun:
        self.soak.counts["runs"] += 1
        self.files_before = self.report_files()
        return super().start(*arguments)

    def report_files(self) -> set[tuple[Path, int]]:
        return {(path, path.stat().st_ino) for path in (self.home / REPORTS).rglob("*.parquet")}

    def check_report(self, run: ForkedRun, flags: dict) -> None:
        """Opening a file checks its checksum. A takedown writes earlier runs' files again."""
        lines = Counter[tuple[str, int]]()
        for path, _ in self.report_files() - self.files_before:
            file = StoredFile(str(path), path.read_bytes())
            if path.parts[-3] == "files":
                columns = file.read("files", ["run_id", "manifest_line"]).to_pydict()
                lines.update(zip(*columns.values(), strict=True))
        self.check(max(lines.values(), default=1) == 1, "an entry has two rows", lines)
        if run.row and flags.get("report_rows", "all") == "all":
            own = sum(run_id == run.row["run_id"] for run_id, _ in lines)
            self.check(own == run.row["files"], "an entry has no row", (lines, run.row))

    def after_whole_run(self, row: dict) -> None:
        names = [*self.place.read(self.output), *self.place.read(REPORTS)]
        left = [name for name in names if name.endswith((".tmp", ".pending"))]
        self.check(not left, "temporary files are left", left)
        super().after_whole_run(row)
        self.soak.counts["whole runs checked"] += 1
        print(self.soak, flush=True)
        if self.soak.is_done:
            raise Enough


class Enough(BaseException):
    """The kills are made, and a whole run has been checked since the last."""


class SoakedMachine(machine.Machine):
    nights_type = SoakedNights

    def begin_step(self, seed: int) -> None:
        """Some nights on which the run is killed come first."""
        super().begin_step(seed)
        for _ in range(KILLED_NIGHTS):
            self.nights.killed_run(self.flags())
            self.day(3)

    def play(self) -> None:
        """One archive's steps. After a fault its folder stays, to be looked at."""
        steps = self.interrupted_run, self.whole_run, self.lesser_run, self.run_set_up_otherwise
        self.begin()
        with suppress(Enough):
            for _ in range(STEPS):
                self.random.choice(steps)(seed=0)
                self.the_folder_is_as_the_rules_leave_it()
        self.teardown()


def workers_of(run: ForkedRun) -> list[psutil.Process]:
    return [child for child in psutil.Process(run.pid).children() if not is_gone(child)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--flow-kills", type=int, default=8, help="the rest use --no-prefect")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with (
        Soak(options.kills, options.flow_kills, options.seed) as soak,
        closing(Launcher()) as first,
        closing(Launcher()) as second,
    ):
        SoakedNights.soak = soak
        while not soak.is_done:
            SoakedMachine([first, second], f"{options.seed}-{soak.counts['runs']}").play()
    print("No fault was found.")


if __name__ == "__main__":
    main()
