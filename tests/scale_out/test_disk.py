"""Locks and lasting writes on disk, with the answers that network mounts give."""

import errno
import fcntl
import os
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from article_md.storage import local, streaming

_HOLDER = """
import pickle, sys
from article_md.storage import local
lock = local.lock(sys.argv[1])
assert lock.acquire()
pickle.dump(lock.claim(), sys.stdout.buffer)
sys.stdout.flush()
sys.stdin.read()
"""


@pytest.fixture
def lock(tmp_path):
    lock = local.lock(f"{tmp_path}/lock")
    yield lock
    lock.release()


@pytest.fixture
def synced(monkeypatch):
    """The inodes of the folders that are synced."""
    inodes = []

    def fsync(descriptor):
        if os.path.isdir(descriptor):
            inodes.append(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", fsync)
    return inodes


def inodes(*folders):
    return sorted(folder.stat().st_ino for folder in folders)


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def from_another_machine(claim):
    return replace(claim, mount=("elsewhere", 1))


def test_a_claim_ends_with_its_holder_and_is_not_revived_by_the_next(tmp_path, lock):
    command = [sys.executable, "-c", _HOLDER, tmp_path / "lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        claim = pickle.load(holder.stdout)
        assert claim.is_held() and from_another_machine(claim).is_held() and not lock.acquire()
        holder.kill()
    assert not claim.is_held()
    assert lock.acquire() and lock.claim().is_held()
    assert not claim.is_held() and not from_another_machine(claim).is_held()


def test_a_claim_notices_a_deleted_or_replaced_file(tmp_path, lock):
    assert lock.acquire()
    shutil.copy(tmp_path / "lock", tmp_path / "backup")
    (tmp_path / "lock").unlink()
    assert not lock.claim().is_held()
    (tmp_path / "backup").rename(tmp_path / "lock")
    assert not lock.claim().is_held()


def test_a_folder_can_be_claimed(tmp_path):
    lock = local.lock(str(tmp_path))
    assert lock.acquire() and (claim := lock.claim()).is_held()
    lock.release()
    assert not claim.is_held() and tmp_path.is_dir()


def test_with_no_locks_a_later_holder_stops_the_earlier(tmp_path, lock, monkeypatch):
    monkeypatch.setattr(fcntl, "flock", failing(errno.ENOLCK))
    earlier = local.lock(f"{tmp_path}/lock")
    assert earlier.acquire() and earlier.claim().is_held()
    assert lock.acquire() and not earlier.claim().is_held()
    earlier.release()
    assert lock.claim().is_held()


def test_smb_says_that_a_lock_is_busy_by_denying_access(tmp_path, lock, monkeypatch):
    assert lock.acquire()
    monkeypatch.setattr(fcntl, "flock", failing(errno.EACCES))
    monkeypatch.setattr(os, "pread", failing(errno.EACCES))
    assert not local.lock(f"{tmp_path}/lock").acquire()
    assert lock.claim().is_held()


def test_nfs_gives_no_lock_to_one_who_may_only_read(tmp_path, lock, monkeypatch):
    assert lock.acquire()
    flock, refuse = fcntl.flock, failing(errno.EBADF)
    monkeypatch.setattr(
        fcntl, "flock", lambda file, how: (refuse if how & fcntl.LOCK_EX else flock)(file, how)
    )
    assert not local.lock(f"{tmp_path}/lock").acquire()
    (tmp_path / "abandoned").touch()
    with pytest.raises(PermissionError, match="Another user's run left this file"):
        local.lock(f"{tmp_path}/abandoned").acquire()


def test_a_batch_syncs_each_changed_folder_once(tmp_path, synced):
    root, deep = str(tmp_path), tmp_path / "a/b"
    files = {f"{deep}/{n}.md": b"text" for n in range(5)}
    local.write_together(files, root, lambda _: None)
    assert sorted(synced) == inodes(tmp_path, deep.parent, deep)

    first, *middle, last = files
    synced.clear()
    errors = local.delete_together([*middle, f"{deep}/absent.md"], root)
    assert list(errors) == [f"{deep}/absent.md"] and synced == inodes(deep)
    synced.clear()
    assert not local.delete_together([first, last], root)
    assert synced == inodes(tmp_path) and not os.listdir(tmp_path)


def test_single_changes_sync_their_folder(tmp_path, synced):
    local.write(f"{tmp_path}/a.md", b"text")
    local.delete_together([f"{tmp_path}/a.md"], str(tmp_path))
    with streaming.writing(f"{tmp_path}/b.jsonl") as file:
        file.write(b"{}")
    assert synced == inodes(tmp_path) * 3


@pytest.mark.parametrize(("number", "end"), [(errno.EIO, OSError), (errno.EINVAL, int)])
def test_a_failed_folder_sync_counts_unless_there_is_no_such_thing(
    tmp_path, monkeypatch, number, end
):
    monkeypatch.setattr(os, "fsync", lambda file: os.path.isdir(file) and failing(number)())
    ends = local.write_together({f"{tmp_path}/a.md": b"a"}, None, lambda _: None)
    assert isinstance(ends[f"{tmp_path}/a.md"], end)


def test_a_temporary_file_can_stand_in_another_folder(tmp_path, monkeypatch):
    moves, move = [], os.replace
    monkeypatch.setattr(os, "replace", lambda old, new: moves.append(old) or move(old, new))
    local.write(f"{tmp_path}/files/day/a.parquet", b"rows", temporary_in=str(tmp_path))
    assert list(map(os.path.dirname, moves)) == [str(tmp_path)]
    assert (tmp_path / "files/day/a.parquet").read_bytes() == b"rows"


def test_a_users_own_temporary_files_are_not_cleared(tmp_path):
    names = {".notes.md.bak.tmp", ".notes.md.202612241200.tmp", ".a.parquet.0123456789ab.tmp"}
    for name in {*names, ".out.jsonl.article-md-0123456789ab.tmp"}:
        (tmp_path / name).touch()
    list(local.sweep(str(tmp_path)))
    assert set(os.listdir(tmp_path)) == names


def test_a_file_is_read_with_its_time(tmp_path):
    (tmp_path / "a").write_bytes(b"text")
    os.utime(tmp_path / "a", (0, 86_400.5))
    moment = datetime(1970, 1, 2, microsecond=500_000, tzinfo=UTC)
    assert local.read_dated(f"{tmp_path}/a", 10) == (b"text", moment)
