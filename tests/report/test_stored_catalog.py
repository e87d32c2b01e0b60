"""A report of version 2 opens in every later version.

The sample is five runs over the examples. After the first, comet.json was deleted, faro.json was
copied and cortado.json arrived broken. A dry run and a real one pruned and superseded. Then
sequia.json was deleted, and a --curate run and a retry followed, with no pruning.
"""

import shutil
from pathlib import Path

import pytest

from support.archive import Archive
from support.articles import EXAMPLES
from support.cli import article_md

SAMPLE = Path(__file__).with_name("schema-v2")


@pytest.mark.parametrize("lost", [None, "catalog", "files"])
def test_it_opens_whole_and_a_run_carries_it_on(tmp_path, lost):
    archive = Archive(tmp_path, inputs="articles")
    shutil.copytree(SAMPLE, archive.reports, ignore=shutil.ignore_patterns(lost or "nothing"))

    shown = article_md("report", "--html", "page.html", cwd=tmp_path)
    assert (shown.returncode, shown.stderr) == (0, "")
    odd = {name: status for name, status in archive.statuses().items() if status != "converted"}
    vanished = {} if lost == "catalog" else {"sequia": "gone"}  # only a run can see that again
    assert odd == {"faro": "superseded", "cortado": "rejected"} | vanished
    assert len(archive.entries()) == 13

    first_seen = archive.entries()["ponte"]["first_seen_at"]
    shutil.copytree(EXAMPLES / "articles", archive.inputs)
    run = archive.run(curate=True, force=True).run
    assert (run["state"], run["sequence"]) == ("Completed", 6)
    assert archive.catalog()["ponte"]["first_seen_at"] == first_seen
