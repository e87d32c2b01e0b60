"""Real processes that start at once, because each is forked from one that has loaded the product.

So are their workers. A new interpreter would spend more on its imports than on a small run.
"""

import gc
import os
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from article_md import Options, convert_article
from article_md.engine import process, worker
from article_md.run.parameters import RunParameters
from article_md.run.plain import run_without_prefect
from article_md.run.watcher import Watcher
from support.articles import article, save_many
from support.servers import IS_QUICK

_LOCK = type(threading.Lock())


class ForkServer:
    """Has one fork at a time, which leads a process group. It starts on first use."""

    def __init__(self):
        self._server = self.fork = None

    def start(self, function, *arguments):
        """Call `function(connection, *arguments)` in a fork. It returns the exit status."""
        self.abandon()
        if not self._server:
            self._connection, far_end = Pipe()
            with far_end:
                self._server = subprocess.Popen(
                    [sys.executable, "-m", __name__, str(far_end.fileno())],
                    pass_fds=[far_end.fileno()],
                    cwd=Path(__file__).parents[1],
                )
        self._connection.send((function, arguments))
        self.fork = Fork(self._connection)
        return self.fork

    def abandon(self):
        if self.fork and self.fork.returncode is None:
            self.fork.signal_all(signal.SIGKILL)
            self.fork.wait()

    def close(self):
        if self._server:
            self.abandon()
            self._connection.close()
            self._server.wait()


class Fork:
    """As much of `Popen` as the tests ask for. `news` is what the fork has sent, by event."""

    def __init__(self, connection):
        self._connection = connection
        self.news = {}
        self.wait_for_event("started")
        self.pid = self.news["started"]

    @property
    def returncode(self):
        return self.news.get("ended")

    def wait_for_event(self, awaited, timeout=300):
        """Returns False if the fork has ended instead."""
        while self.returncode is None:
            assert self._connection.poll(timeout), "the process hangs"
            event, self.news[event] = self._connection.recv()
            if event == awaited:
                return True
        return False

    def wait(self, timeout=300):
        self.wait_for_event("ended", timeout)
        return self.returncode

    def send_signal(self, number):
        os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def signal_all(self, number):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, number)


def forked_workers():
    return patch.object(process, "subprocess", SimpleNamespace(Popen=_ForkedWorker))


class _ForkedWorker:
    """As much of `Popen` as a run asks of its worker."""

    def __init__(self, command, stdin, pass_fds, env):
        self._status = None
        self.pid = os.fork()
        if self.pid:
            return
        try:
            os.dup2(stdin, 0)
            _let_go_of_files(but={0, 1, 2, *pass_fds})
            _renew_locks()
            sys.argv[1:] = map(str, pass_fds)
            worker.serve()
        except Exception:
            traceback.print_exc()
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


def _let_go_of_files(but):
    """Their numbers stay taken, since the objects that had them may yet close them."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in set(map(int, os.listdir("/dev/fd"))) - but:
        os.dup2(nothing, descriptor)


def _renew_locks():
    """Another thread may have held one at the fork."""
    for name, module in list(sys.modules.items()):
        if name.startswith("article_md."):
            locks = [key for key, value in vars(module).items() if type(value) is _LOCK]
            vars(module).update({key: threading.Lock() for key in locks})


def _share_aws_descriptions():
    """Each of botocore's sessions would parse them again."""
    import botocore.loaders
    import botocore.session

    loader = botocore.loaders.create_loader()
    botocore.session.create_loader = lambda _: loader
    keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
    botocore.session.get_session().create_client("s3", "us-east-1", **keys)


def _warm_up():
    """One real run and one conversion here load all that the forks need."""
    for template in ("standard", "english"):
        convert_article(article(), Options(template=template))
    with tempfile.TemporaryDirectory() as folder, forked_workers():
        inputs = save_many(Path(folder, "in"), 1)
        places = {"output_dir": f"{folder}/markdown", "report_dir": f"{folder}/reports"}
        run_without_prefect(RunParameters(manifest=str(inputs), **places), Watcher())


def _call(connection, function, arguments):
    status = 1
    try:
        os.setpgid(0, 0)
        connection.send(("started", os.getpid()))
        status = function(connection, *arguments) or 0
    except Exception:
        connection.send(("failed", traceback.format_exc()))
    finally:
        os._exit(status)


def _serve(connection):
    gc.set_threshold(200_000)
    import_module("article_md_cli.run")
    _warm_up()
    if not IS_QUICK:
        _share_aws_descriptions()
    while True:
        request = connection.recv()  # this imports the function's module, once for all forks
        gc.freeze()  # or a collection in the fork would copy every page
        if not (pid := os.fork()):
            _call(connection, *request)
        while os.WIFSTOPPED(status := os.waitpid(pid, os.WUNTRACED)[1]):
            connection.send(("frozen", None))
        connection.send(("ended", os.waitstatus_to_exitcode(status)))


if __name__ == "__main__":
    with suppress(EOFError):
        _serve(Connection(int(sys.argv[1])))
