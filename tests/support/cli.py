"""Running the installed command as a user does."""

import atexit
import gc
import io
import os
import signal
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from unittest.mock import patch

import psutil

from article_md.engine.process import ProcessPool
from article_md_cli.main import main
from support.fork_server import Fork
from support.forked_command import forked_command
from support.servers import BIN, background, clean_env, wait_for

COMMAND = BIN / "article-md"
CLOCK_TICK = 0.025  # a file that was written within one has no fingerprint yet


def with_faults(env=None, delay=0):
    env = env or clean_env()
    path = [str(Path(__file__).with_name("faults")), *filter(None, [env.get("PYTHONPATH")])]
    return env | {"PYTHONPATH": os.pathsep.join(path), "FAULT_DELAY": str(delay)}


def article_md(*arguments, cwd, env=None, fresh=False, prepare=None, timeout=240, **options):
    """Run it in the cheapest place that will do: this process, a fork or a new interpreter.

    The last is for Prefect, settings of Python, `options` of `subprocess.run`, and `fresh`.
    """
    words = list(map(str, arguments))
    if fresh or options or _needs_prefect(words) or _sets_up_python(env or {}):
        options |= {"capture_output": True, "encoding": "utf-8", "timeout": timeout}
        done = subprocess.run([COMMAND, *words], cwd=cwd, env=env or clean_env(), **options)
    elif env or prepare or "--dask-address" in words:
        done = _in_a_fork(words, cwd, env or clean_env(), prepare, timeout)
    else:
        done = _in_this_process(words, cwd)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def _needs_prefect(words):
    return words[0] in ("run", "serve") and not {"--no-prefect", "--help"} & set(words)


def _sets_up_python(env):
    """An interpreter reads these only as it starts. A fork can make up for PYTHONPATH."""
    changed = {name for name, _ in env.items() - os.environ.items()} - {"PYTHONPATH"}
    return any(name.startswith(("PYTHON", "LC_", "LANG", "TZ")) for name in changed)


def _in_a_fork(words, cwd, env, prepare, timeout):
    time.sleep(CLOCK_TICK)
    with (
        NamedTemporaryFile("r", encoding="utf-8") as out,
        NamedTemporaryFile("r", encoding="utf-8") as err,
        forked_command(words, env, cwd, out.name, err.name, prepare) as process,
    ):
        return subprocess.CompletedProcess(words, process.wait(timeout), out.read(), err.read())


def _in_this_process(words, cwd):
    out, err = io.StringIO(), io.StringIO()
    handler, thresholds = signal.getsignal(signal.SIGTERM), gc.get_threshold()
    time.sleep(CLOCK_TICK)
    try:
        with chdir(cwd), redirect_stdout(out), redirect_stderr(err), warm_workers():
            status = main(words)
    except SystemExit as end:
        status = end.code
    finally:
        signal.signal(signal.SIGTERM, handler)
        gc.set_threshold(*thresholds)
    return subprocess.CompletedProcess(words, status, out.getvalue(), err.getvalue())


class _WarmPool(ProcessPool):
    def close(self):
        """A run would end its workers, and starting one takes longer than a small run."""


@cache
def _warm_pool(path):
    """One for each `sys.path`, since a worker inherits it, and with it any faults."""
    atexit.register(ProcessPool.close, pool := _WarmPool())
    return pool


def warm_workers():
    return patch("article_md.engine.workers.ProcessPool", lambda: _warm_pool(tuple(sys.path)))


@contextmanager
def own_warm_workers():
    """For runs whose workers must start with the test's environment."""
    pool = _WarmPool()
    try:
        with patch("article_md.engine.workers.ProcessPool", lambda: pool):
            yield
    finally:
        ProcessPool.close(pool)


def prefect(server, *arguments, cwd):
    command = [BIN / "prefect", "--no-prompt", *arguments]
    done = subprocess.run(command, cwd=cwd, env=server, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_here(folder, *flags, manifest="in", **options):
    """`run --no-prefect`, with the default output and report folders inside `folder`."""
    return article_md("run", manifest, "--no-prefect", *flags, cwd=folder, **options)


def start_run(folder, env, *flags, fresh=False):
    words, log = ["run", "in", *flags], folder / "run.log"
    if fresh or _needs_prefect(words):
        return background([COMMAND, *words], env, log, folder)
    return forked_command(words, env, folder, log, log)


def wait_for_outputs(folder, count=5):
    wait_for(lambda: len(list(folder.glob("markdown/*.md"))) >= count, "the first outputs")


def workers_of(process):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if isinstance(process, Fork) or "article_md.engine.worker" in " ".join(child.cmdline()):
                found.append(child)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
