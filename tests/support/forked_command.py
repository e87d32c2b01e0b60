"""The command's `main` in a fork, with an environment, a folder and outputs of its own."""

import atexit
import os
import runpy
import signal
import sys
import traceback
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from article_md_cli.main import main
from support.fork_server import ForkServer, forked_workers


@cache
def shared_fork_server():
    atexit.register((server := ForkServer()).close)
    return server


@contextmanager
def forked_command(words, env, cwd, stdout, stderr, prepare=None):
    """It is ended with all of its children. `prepare` is called there, before the command."""
    server = shared_fork_server()
    assert not server.fork or server.fork.returncode is not None, "another command is running"
    fork = server.start(_command, list(map(str, words)), env, cwd, stdout, stderr, prepare)
    try:
        yield fork
    finally:
        fork.signal_all(signal.SIGKILL)
        fork.wait()
    assert "failed" not in fork.news, fork.news["failed"]


def _command(_, words, env, cwd, stdout, stderr, prepare):
    for descriptor, path in enumerate((os.devnull, stdout, stderr)):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND), descriptor)
    os.environ.clear()
    os.environ.update(env)
    if prepare:
        prepare()
    os.chdir(cwd)
    for folder in filter(None, env.get("PYTHONPATH", "").split(os.pathsep)):
        if (hooks := Path(folder, "sitecustomize.py")).exists():
            runpy.run_path(str(hooks))
    try:
        with forked_workers():
            return main(words)
    except SystemExit as end:
        return end.code
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
