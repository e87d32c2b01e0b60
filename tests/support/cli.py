"""Running the installed command as a user does."""

import atexit
import gc
import io
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest

from article_md.engine.process import ProcessPool
from article_md_cli.main import main
from support.servers import BIN, background, clean_env, wait_for

COMMAND = BIN / "article-md"
CLOCK_TICK = 0.025  # a file that was written within one has no fingerprint yet


def with_faults(env=None, delay=0):
    env = env or clean_env()
    path = [str(Path(__file__).with_name("faults")), *filter(None, [env.get("PYTHONPATH")])]
    return env | {"PYTHONPATH": os.pathsep.join(path), "FAULT_DELAY": str(delay)}


def article_md(*arguments, cwd, env=None, prefix=(), timeout=240, **options):
    """A command that needs no process of its own, nor Prefect, runs in this one, to be quick."""
    words = list(map(str, arguments))
    is_plain = words[0] not in ("run", "serve") or "--no-prefect" in words
    is_light = is_plain and "--dask-address" not in words and "-" not in words
    is_main_thread = threading.current_thread() is threading.main_thread()
    if is_light and is_main_thread and not (env or prefix or options):
        return _in_this_process(words, cwd)
    done = subprocess.run(
        [str(part) for part in (*prefix, COMMAND, *arguments)],
        cwd=cwd,
        env=env or clean_env(),
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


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
    assert "Traceback" not in err.getvalue(), err.getvalue()
    return subprocess.CompletedProcess(words, status, out.getvalue(), err.getvalue())


class _WarmPool(ProcessPool):
    def close(self):
        """A run would end its workers, and starting one takes longer than a small run."""


@cache
def _warm_pool():
    atexit.register(ProcessPool.close, pool := _WarmPool())
    return pool


def warm_workers():
    return patch("article_md.engine.workers.ProcessPool", _warm_pool)


def prefect(server, *arguments, cwd):
    command = [BIN / "prefect", "--no-prompt", *arguments]
    done = subprocess.run(command, cwd=cwd, env=server, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_here(folder, *flags, manifest="in", **options):
    """`run --no-prefect`, with the default output and report folders inside `folder`."""
    return article_md("run", manifest, "--no-prefect", *flags, cwd=folder, **options)


def start_run(folder, env, *flags):
    return background([COMMAND, "run", "in", *flags], env, folder / "run.log", folder)


def wait_for_outputs(folder, count=5):
    wait_for(lambda: len(list(folder.glob("markdown/*.md"))) >= count, "the first outputs")


def workers_of(process):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if "article_md.engine.worker" in " ".join(child.cmdline()):
                found.append(child)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def on_small_disk(folder, options):
    """A command prefix that mounts a real file system there, for that command alone."""
    folder.mkdir()
    script = f'mount -t tmpfs -o {options} tmpfs "$0" && exec "$@"'
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(folder)]
    if sys.platform != "linux" or subprocess.run([*prefix, "true"], env=clean_env()).returncode:
        pytest.skip("this user cannot mount a file system in a private namespace")
    return prefix
