"""Runs in real processes that start at once, because each is forked from a warm one.

So are their workers. A run can be frozen before any of its writes, and then be killed or go on.
"""

import mmap
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from types import SimpleNamespace

from article_md.archive import catalog
from article_md.engine import batch, process, worker
from article_md.run import parts
from article_md.run.parameters import RunParameters
from article_md.run.plain import run_without_prefect
from article_md.run.watcher import Watcher
from support.articles import save_many

_PATIENCE_SECONDS = 300


class Launcher:
    """Starts one run at a time."""

    def __init__(self):
        self._connection, far_end = Pipe()
        self.run = None
        with far_end:
            self._server = subprocess.Popen(
                [sys.executable, "-m", __name__, str(far_end.fileno())],
                pass_fds=[far_end.fileno()],
                cwd=Path(__file__).parents[1],
            )

    def start(self, parameters, freeze_at=None, prefect_env=None):
        """With `prefect_env`, the run goes through the flow, and its workers start as usual.

        It freezes before the write of a number, before each write that follows one to a path with
        some text, or after a float's seconds of CPU. A write is a rename or a deletion.
        """
        self.abandon_run()
        self._connection.send((parameters, freeze_at, prefect_env))
        self.run = ForkedRun(self._connection)
        return self.run

    def abandon_run(self):
        while self.run and not self.run.has_ended:
            self.run.signal_all(signal.SIGKILL)
            self.run.wait()

    def close(self):
        self.abandon_run()
        self._connection.close()
        self._server.wait()


class ForkedRun:
    """A run that has begun its report. `row` is its row of `runs`, once it has finished."""

    def __init__(self, connection):
        self._connection = connection
        self.pid = self.row = self.error = None
        self.has_ended = False
        self.wait("began")

    def wait(self, until="frozen"):
        """Returns False if the run has ended instead."""
        while not self.has_ended:
            assert self._connection.poll(_PATIENCE_SECONDS), "the run hangs"
            event, news = self._connection.recv()
            vars(self).update(news)
            if event == until:
                return True
        assert not self.error, self.error
        return False

    def signal_all(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, number)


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
        self._send(("began", {"pid": os.getpid()}))
        if isinstance(self._freeze_at, float):
            threading.Thread(target=_freeze_after, args=[self._freeze_at], daemon=True).start()
        elif self._freeze_at:
            _freeze_before(self._freeze_at)

    def note(self, message):
        if "Traceback" in message:
            self._send(("failed", {"error": message}))

    def finished(self, summary):
        self._send(("finished", {"row": summary.run}))


class _ForkedWorker:
    """As much of `Popen` as a run asks of its worker."""

    def __init__(self, command, stdin, pass_fds, env):
        self._status = None
        self.pid = os.fork()
        if self.pid:
            return
        try:
            os.dup2(stdin, 0)
            low, high = sorted(pass_fds)
            for start, end in ((3, low), (low + 1, high), (high + 1, 1024)):
                os.closerange(start, end)
            sys.argv[1:] = map(str, pass_fds)
            worker.serve()
        finally:
            os._exit(0)

    def poll(self, options=os.WNOHANG):
        if self._status is None and (ended := os.waitpid(self.pid, options))[0]:
            self._status = ended[1]
        return self._status

    def wait(self):
        return self.poll(0)

    def kill(self):
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()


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
        is_journal_part = (
            event == "open" and arguments[1] == "w" and "/.journal/" in str(arguments[0])
        )
        if event in ("os.rename", "os.remove") or is_journal_part:
            left[0] -= 1
            if left[0] == 0:
                os.killpg(0, signal.SIGSTOP)
            elif isinstance(write, str) and write in str(arguments[:2]):
                left[0] = 1

    sys.addaudithook(before)


def _run(connection, parameters, freeze_at, prefect_env):
    os.setpgid(0, 0)
    if prefect_env:
        os.environ.update(prefect_env, PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL")
        from article_md_flows.launch import run_flow as run
    else:
        run, process.subprocess = run_without_prefect, SimpleNamespace(Popen=_ForkedWorker)
    run(RunParameters(**parameters), _Messenger(connection, freeze_at))


def _warm_up():
    """One real run and one conversion here load all that the forks need."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = save_many(Path(folder, "in"), 1)
        places = {"output_dir": f"{folder}/markdown", "report_dir": f"{folder}/reports"}
        run_without_prefect(RunParameters(manifest=str(inputs), **places), Watcher())
    from support.model import Crawl, document_of

    for template in ("standard", "english"):
        document_of(Crawl("bridge"), "Title", template)


def _serve(connection):
    # A few files then fill several shards, batches and parts, as a large archive's do.
    catalog.SHARD_ROWS, batch._BATCH_FILES, parts._PART_ROWS = 8, 3, 4
    _warm_up()
    while True:
        request = connection.recv()
        if not (pid := os.fork()):
            try:
                _run(connection, *request)
            except Exception:
                connection.send(("failed", {"error": traceback.format_exc()}))
            finally:
                os._exit(0)
        while os.WIFSTOPPED(os.waitpid(pid, os.WUNTRACED)[1]):
            connection.send(("frozen", {}))
        connection.send(("ended", {"has_ended": True}))


if __name__ == "__main__":
    with suppress(EOFError):
        _serve(Connection(int(sys.argv[1])))
