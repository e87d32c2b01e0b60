import errno
import fcntl
import json
import os

import pytest

from article_md import ArticleError, convert_article, stages
from article_md.storage import local
from support.articles import article, last_run, outputs, save
from support.cli import article_md, run_here

DOCUMENT = convert_article(article())


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_failed_write_leaves_the_old_target_and_nothing_else(tmp_path, monkeypatch, step):
    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    (tmp_path / "a.md").write_text("old")
    monkeypatch.setattr(os, step, fail)
    with pytest.raises(ArticleError) as caught:
        stages.write(DOCUMENT, f"{tmp_path}/a.md")
    assert (caught.value.code, caught.value.retryable) == ("write_error", True)
    assert outputs(tmp_path) == {"a.md": b"old"}


def test_the_same_bytes_are_not_written_again(tmp_path):
    path = f"{tmp_path}/new/a.md"
    stages.write(DOCUMENT, path)
    before = os.stat(path)
    stages.write(DOCUMENT, path)
    assert (os.stat(path).st_ino, os.stat(path).st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_permissions_follow_the_umask(tmp_path):
    before = os.umask(0o027)
    try:
        stages.write(DOCUMENT, f"{tmp_path}/a.md")
    finally:
        os.umask(before)
    assert os.stat(tmp_path / "a.md").st_mode & 0o777 == 0o640


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_rewritten_output_keeps_its_mode(tmp_path, mode):
    (tmp_path / "a.md").write_text("old")
    (tmp_path / "a.md").chmod(mode)
    stages.write(DOCUMENT, f"{tmp_path}/a.md")
    assert outputs(tmp_path) == {"a.md": DOCUMENT.markdown.encode()}
    assert os.stat(tmp_path / "a.md").st_mode & 0o777 == mode


def test_a_run_neither_replaces_a_pipe_nor_waits_on_it(tmp_path):
    save(tmp_path / "in/a.json")
    os.mkfifo(tmp_path / "a.md")
    assert run_here(tmp_path, "--output-dir", ".", timeout=60).returncode == 1
    assert last_run(tmp_path / "reports")[1][0]["status"] == "failed"
    assert (tmp_path / "a.md").is_fifo()


def test_a_pipe_named_by_the_user_is_written_into(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.json").write_text(json.dumps(article()))
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        article_md("convert", "in/a.json", "-o", "pipe", cwd=tmp_path)
        assert pipe.read() == DOCUMENT.markdown.encode()
        run_here(tmp_path)
        article_md("report", "reports", "--csv", "pipe", cwd=tmp_path)
        assert b"input_path" in pipe.read()
    assert (tmp_path / "pipe").is_fifo()


def test_a_descriptor_that_leads_to_a_file_is_written_into(tmp_path):
    with open(tmp_path / "redirected", "wb") as file:
        local.write(f"/dev/fd/{file.fileno()}", b"text")
    assert outputs(tmp_path) == {"redirected": b"text"}


def test_a_crash_among_joint_writes_follows_its_own_announcement(tmp_path, monkeypatch):
    announced, synced = [], []
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(announced[-1]))
    files = {f"{tmp_path}/a.md": b"a", f"{tmp_path}/b.md": b"b"}
    ends = local.write_together(files, str(tmp_path), announced.append)
    assert [type(ends[path]) for path in files] == [int, int]
    assert synced[:2] == announced[:2] == announced[-2:] == list(files)
    assert outputs(tmp_path) == {"a.md": b"a", "b.md": b"b"}


def test_only_abandoned_temporary_files_are_cleared(tmp_path):
    for name in (
        ".dead.md.article-md-01234567891f.tmp",
        ".live.md.article-md-01234567892e.tmp",
        ".notes.tmp",
    ):
        (tmp_path / name).touch()
    with open(tmp_path / ".live.md.article-md-01234567892e.tmp") as live:
        fcntl.flock(live, fcntl.LOCK_EX)
        list(local.sweep(str(tmp_path)))
    assert sorted(outputs(tmp_path)) == [".live.md.article-md-01234567892e.tmp", ".notes.tmp"]
