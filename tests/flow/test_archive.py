"""The flow keeps an archive in the same way in every mode."""

from contextlib import ExitStack

import pytest

from support.archive import Archive
from support.articles import last_run
from support.cli import article_md
from support.servers import DaskCluster


@pytest.mark.parametrize("mode", ["per-file", "dask"])
def test_pruning_and_the_newest_crawl(server, tmp_path, mode):
    archive = Archive(tmp_path).fill(3)
    for name, page in (("back-old", "a"), ("back-top", "a"), ("lost", "b"), ("won", "b")):
        archive.add(name, page)
    archive.run(newest_per_url=True)
    archive.remove("back-top")
    archive.add("recrawl", "00")
    (archive.inputs / "lost.json").touch()

    flags = ["--prune", "--max-prune-rate", 0.2, "--newest-per-url", "--report-rows", "changed"]
    with ExitStack() as stack:
        if mode == "dask":
            cluster = stack.enter_context(DaskCluster(server, tmp_path))
            cluster.add_workers(1)
            flags += ["--dask-address", cluster.address]
        else:
            flags += ["--task-mode", mode]
        done = article_md("run", "in", *flags, cwd=tmp_path, env=server)
    assert done.returncode == 0, done.stderr
    assert archive.documents() == {"01", "02", "back-old", "recrawl", "won"}
    run, rows = last_run(archive.reports)
    assert [run[name] for name in ("converted", "unchanged", "superseded", "removed")] == [
        2,
        4,
        1,
        2,
    ]
    assert [row["status"] for row in rows] == ["converted"] * 2
