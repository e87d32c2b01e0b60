"""Taking a few files through each stage together.

The same code then runs many times in a row, which is a tenth quicker, and the outputs wait for
the disk once. One at a time, fsync costs half as much as converting.
"""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeVar

from article_md import stages
from article_md.batch.pipeline import Job, Result, Settings, StageRunner, process_file, steps_of
from article_md.storage import local

T = TypeVar("T")
# A file's line, with the stage that it entered, None when it is set aside, or its result.
Message = tuple[int, str | Result | None]
Send = Callable[[list[Message]], None]

# Slow or large files go in smaller groups, so that little is in memory or lost by a stop.
_MAX_FILES, _SECONDS_PER_GROUP = 48, 0.15


def convert_alone(job: Job, settings: Settings, send: Send, put: stages.Put | None = None) -> None:
    runner = _Runner(job, settings, lambda stage: send([(job.line, stage)]), put)
    send([(job.line, process_file(runner))])


def convert_in_groups(jobs: Iterator[Job], settings: Settings, send: Send) -> None:
    size = 4
    while group := list(islice(jobs, size)):
        started = time.perf_counter()
        _Group(settings, send).convert(group)
        in_time = int(len(group) * _SECONDS_PER_GROUP / (time.perf_counter() - started))
        size = max(min(in_time, 2 * size, _MAX_FILES), 1)


class _Group:
    """A file's result is sent only when its output is safely on disk."""

    def __init__(self, settings: Settings, send: Send) -> None:
        self._settings = settings
        self._send = send
        self._outputs: dict[str, bytes] = {}
        self._set_aside: list[Message] = []

    def convert(self, jobs: list[Job]) -> None:
        going = [(job, steps_of(self._runner(job))) for job in jobs]
        done: list[tuple[Job, Result]] = []
        while going:
            stepping, going = going, []
            for job, steps in stepping:
                if result := next(steps):
                    done.append((job, result))
                else:
                    going.append((job, steps))
        self._commit(done)

    def _runner(self, job: Job) -> StageRunner:
        def announce(stage: str) -> None:
            self._send([*self._set_aside, (job.line, stage)])
            self._set_aside = [(job.line, None)]

        return _Runner(job, self._settings, announce, self._hold)

    def _hold(self, address: str, data: bytes, _: str | None) -> None:
        self._outputs[address] = data

    def _commit(self, done: list[tuple[Job, Result]]) -> None:
        writing = [(job.line, "write") for job, _ in done if job.output_path in self._outputs]
        self._send([*self._set_aside, *writing])
        errors = local.write_together(self._outputs, self._settings.output_dir, lambda _: None)
        self._send([(job.line, None if job.output_path in errors else end) for job, end in done])
        for job, result in done:
            if error := errors.get(job.output_path):
                again = job._replace(attempts=result.row["attempts"] - 1)
                convert_alone(again, self._settings, self._send, _failing_once(error))


def _failing_once(error: OSError) -> stages.Put:
    """Hands the group's error to the file's own write stage, which names it or retries."""
    pending = [error]

    def put(address: str, data: bytes, root: str | None) -> None:
        if pending:
            raise pending.pop()
        local.write(address, data, root)

    return put


class _Runner(StageRunner):
    def __init__(
        self, job: Job, settings: Settings, announce: Callable[[str], None], put: stages.Put | None
    ) -> None:
        super().__init__(job, settings)
        self._announce = announce
        self._put = put

    def run(self, stage: Callable[..., T], *arguments: Any) -> T:
        self._announce(self.stage)
        return super().run(stage, *arguments, *[self._put] * (stage is stages.write))
