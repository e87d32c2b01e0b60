import errno
import fcntl
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from article_md.storage import local


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.parametrize("name", [".", "new/run.lock"])
def test_a_lock_has_one_holder_and_leaves_no_file(tmp_path, name):
    first, second = local.lock(f"{tmp_path}/{name}"), local.lock(f"{tmp_path}/{name}")
    assert first.acquire() and first.acquire() and not second.acquire()
    second.release()
    assert not second.acquire()
    first.release()
    assert second.acquire() and not first.acquire()
    second.release()
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


def test_a_killed_holder_frees_its_folder(tmp_path):
    address = str(tmp_path)
    hold = f"from article_md.storage import local; print(local.lock({address!r}).acquire());input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    lock = local.lock(address)
    with subprocess.Popen([sys.executable, "-uc", hold], **pipes) as holder:
        assert holder.stdout.readline() == b"True\n" and not lock.acquire()
        holder.kill()
    assert lock.acquire()
    lock.release()


def test_racing_holders_never_overlap(tmp_path):
    def take_turns(_):
        lock, turns = local.lock(f"{tmp_path}/run.lock"), 0
        for _ in range(1000):
            if lock.acquire():
                (tmp_path / "inside").mkdir()  # fails if another holder is inside
                (tmp_path / "inside").rmdir()
                lock.release()
                turns += 1
        return turns

    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(take_turns, range(4))) > 0


def test_a_mount_with_no_locks_bars_nobody(tmp_path, monkeypatch):
    monkeypatch.setattr(fcntl, "flock", failing(errno.ENOLCK))
    lock = local.lock(str(tmp_path))
    assert lock.acquire()
    lock.release()


def test_a_walk_can_go_on_past_an_unreadable_subfolder(tmp_path, monkeypatch):
    for name in ("a", "lost+found", "z"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.json").touch()
    scandir, deny = os.scandir, failing(errno.EACCES)  # no mode would stop the superuser
    monkeypatch.setattr(os, "scandir", lambda path: deny() if "+" in path else scandir(path))
    unreadable = []
    found = list(local.walk(str(tmp_path), unreadable=unreadable))
    assert found == [f"{tmp_path}/a/1.json", f"{tmp_path}/z/1.json"]
    assert unreadable == [f"{tmp_path}/lost+found"]
    with pytest.raises(PermissionError):
        list(local.walk(str(tmp_path)))
    with pytest.raises(PermissionError):
        list(local.walk(f"{tmp_path}/lost+found", unreadable=[]))


@pytest.mark.parametrize(("writing", "call"), [(False, "stat"), (True, "fsync")])
def test_a_probe_fails_only_on_a_passing_error_and_leaves_nothing(tmp_path, writing, call):
    address = f"{tmp_path}/not/yet/a.md"
    local.probe(address, writing)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, call, failing(errno.EACCES))
        local.probe(address, writing)
    with pytest.raises(OSError, match="Input/output"), pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, call, failing(errno.EIO))
        local.probe(address, writing)
    assert os.listdir(tmp_path) == []
