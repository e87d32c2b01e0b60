"""Running the installed command as a user does."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from support.servers import BIN, background, clean_env, wait_for

COMMAND = BIN / "article-md"


def with_faults(env=None, delay=0):
    env = env or clean_env()
    path = [str(Path(__file__).with_name("faults")), *filter(None, [env.get("PYTHONPATH")])]
    return env | {"PYTHONPATH": os.pathsep.join(path), "FAULT_DELAY": str(delay)}


def article_md(*arguments, cwd, env=None, prefix=(), timeout=240, **options):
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
