"""A real file system that only one process sees."""

import ctypes
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

_NEW_USERS_AND_MOUNTS = 0x10000000 | 0x20000  # os.unshare is new in Python 3.12


def small_disk(folder, options, *files):
    """A command's `prepare`, which mounts one there and copies the files to it."""
    folder.mkdir()
    trial = ["unshare", "--map-root-user", "--mount", *_mount_command(folder, options)]
    if sys.platform != "linux" or subprocess.run(trial).returncode:
        pytest.skip("this user cannot mount a file system in a private namespace")
    return partial(_mount, folder, options, files)


def _mount_command(folder, options):
    return ["mount", "-t", "tmpfs", "-o", options, "tmpfs", str(folder)]


def _mount(folder, options, files):
    as_root = {
        "setgroups": "deny",
        "uid_map": f"0 {os.getuid()} 1",
        "gid_map": f"0 {os.getgid()} 1",
    }
    assert ctypes.CDLL(None).unshare(_NEW_USERS_AND_MOUNTS) == 0
    for name, text in as_root.items():
        Path("/proc/self", name).write_text(text)
    subprocess.run(_mount_command(folder, options), check=True)
    for file in files:
        shutil.copy(file, folder)
