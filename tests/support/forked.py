"""Runs in forks. A run can be frozen before any of its writes, and then be killed or go on."""

import mmap
import os
import signal
import sys
import threading
import time

from article_md.archive import log, table
from article_md.engine import batch
from article_md.run import recorder
from article_md.run.parameters import RunParameters
from article_md.run.plain import run_without_prefect
from article_md.run.watcher import Watcher
from support.fork_server import ForkServer, forked_workers

_CHANGING_REQUESTS = (b"PUT ", b"POST ", b"DELETE ")


class Launcher:
    """Starts one run at a time."""

    def __init__(self, server=None):
        self._server = server or ForkServer()
        self.abandon_run, self.close = self._server.abandon, self._server.close

    def start(self, parameters, freeze_at=None, prefect_env=None, env=None):
        """With `prefect_env`, the run goes through the flow, and its workers start as usual.

        It freezes before the write of a number, before each write that follows one to a path with
        some text, or after a float's seconds of CPU. A write is a rename, a deletion, a worker's
        pending file, or a request that changes a bucket.
        """
        return ForkedRun(self._server.start(_run, parameters, freeze_at, prefect_env, env))


class ForkedRun:
    """A run that has begun its report."""

    def __init__(self, fork):
        self._fork, self.pid, self.signal_all = fork, fork.pid, fork.signal_all
        self.wait("began")

    @property
    def row(self):
        """Its row of `runs`, once it has finished."""
        return self._fork.news.get("finished")

    def finish(self):
        """Returns its row."""
        self.wait()
        return self.row

    def wait(self, until="frozen"):
        """Returns False if the run has ended instead."""
        if self._fork.wait_for_event(until):
            return True
        assert "failed" not in self._fork.news, self._fork.news["failed"]
        return False


class _Messenger(Watcher):
    def __init__(self, connection, freeze_at):
        self._send, self._freeze_at = connection.send, freeze_at
        self._has_begun = False

    def progress(self, done, total):
        """The first that a flow tells its terminal."""
        if not self._has_begun:
            self.began(None)

    def began(self, stop):
        self._has_begun = True
        self._send(("began", None))
        if isinstance(self._freeze_at, float):
            threading.Thread(target=_freeze_after, args=[self._freeze_at], daemon=True).start()
        elif self._freeze_at:
            _freeze_before(self._freeze_at)

    def note(self, message):
        if "Traceback" in message:
            self._send(("failed", message))

    def finished(self, summary):
        self._send(("finished", summary.run))


def _freeze_after(seconds):
    """CPU time, so that a moment falls in the same part of the work on a busy machine."""
    moment = time.process_time() + seconds
    while (left := moment - time.process_time()) > 0:
        time.sleep(left / 2 + 0.001)
    os.killpg(0, signal.SIGSTOP)


def _freeze_before(write):
    left = memoryview(mmap.mmap(-1, 8)).cast("q")  # shared with the workers
    left[0] = 0 if isinstance(write, str) else write

    def before(event, arguments):
        if _is_write(event, arguments):
            left[0] -= 1
            if left[0] == 0:
                os.killpg(0, signal.SIGSTOP)
            elif isinstance(write, str) and write in str(arguments[:2]):
                left[0] = 1

    sys.addaudithook(before)


def _is_write(event, arguments):
    if event == "open":
        return arguments[1] == "w" and str(arguments[0]).endswith(".pending")
    if event == "http.client.send":
        return isinstance(arguments[1], bytes) and arguments[1].startswith(_CHANGING_REQUESTS)
    return event in ("os.rename", "os.remove")


def _run(connection, parameters, freeze_at, prefect_env, env):
    # A few files then fill several shards, batches and parts, as a large archive's do.
    table.SHARD_ROWS, batch._BATCH_FILES, recorder._PART_ROWS = 8, 3, 4
    log.SPARE_SEGMENTS = 2  # and the log is compacted every few runs
    os.environ.update(env or {})
    arguments = RunParameters(**parameters), _Messenger(connection, freeze_at)
    if prefect_env:
        os.environ.update(prefect_env, PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL")
        from article_md_flows.launch import run_flow

        run_flow(*arguments)
    else:
        with forked_workers():
            run_without_prefect(*arguments)
