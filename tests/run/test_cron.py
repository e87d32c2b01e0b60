"""What plain cron has to go by: the headline, `--min-files` and `--json`."""

import json

import pytest

from support.archive import Archive
from support.articles import last_run, save
from support.cli import run_here


@pytest.mark.parametrize(
    ("parameters", "headline"),
    [
        ({}, "2 converted, 2 unchanged, 1 rejected."),
        ({"dry_run": True}, "Dry run: 2 would be converted, 2 unchanged, 1 rejected."),
        ({"limit": 2}, "Limited to 2: 2 unchanged, 3 left alone."),
        ({"paths": "x.json"}, "Pasted paths: 1 converted."),
        ({"only_failed": True}, "Retry: 3 retried, 2 fixed, 1 still failing, 2 left alone."),
        (
            {"only_failed": True, "dry_run": True, "limit": 1},
            "Dry run, retry, limited to 1: 1 retried, 1 would be fixed, 4 left alone.",
        ),
    ],
)
def test_the_headline_says_what_kind_of_run_it_was(tmp_path, parameters, headline):
    archive = Archive(tmp_path).fill(2)
    for name in "xyz":
        save(archive.inputs / f"{name}.json", {})
    archive.run()
    archive.add("x")
    archive.add("y")
    assert archive.run(**parameters).headline() == headline


@pytest.mark.parametrize(
    ("parameters", "state"),
    [
        ({"min_files": 3}, "Completed"),
        ({"min_files": 4}, "Failed"),
        ({"min_files": 3, "limit": 1}, "Completed"),
        ({"min_files": 3, "only_failed": True}, "Completed"),
        ({"min_files": 4, "paths": "00.json"}, "Completed"),
    ],
)
def test_min_files_counts_the_whole_manifest(tmp_path, parameters, state):
    assert Archive(tmp_path).fill(3).run(**parameters).run["state"] == state


def test_too_few_files_are_converted_but_nothing_is_pruned(tmp_path):
    archive = Archive(tmp_path).fill(3)
    archive.run()
    archive.remove("00", "01")
    archive.add("new")
    run = archive.run(min_files=3, prune=True, max_prune_rate=1).run
    assert run["state"] == "Failed" and "2, where --min-files is 3" in run["message"]
    assert archive.documents() == {"00", "01", "02", "new"}


@pytest.mark.parametrize(("least", "status", "state"), [(1, 0, "Completed"), (2, 1, "Failed")])
def test_json_is_the_runs_row_and_nothing_else(tmp_path, least, status, state):
    save(tmp_path / "in/a.json")
    done = run_here(tmp_path, "--json", "--min-files", least)
    row = last_run(tmp_path / "reports")[0]
    row |= {name: row[name].isoformat() for name in ("started_at", "finished_at")}
    maps = "errors", "warnings", "library_versions", "worse_sites"
    row |= {name: dict(row[name]) for name in maps}
    assert json.loads(done.stdout) == row
    assert (done.returncode, row["state"]) == (status, state)


@pytest.mark.parametrize("flag", ["--report-dir", "--template"])
def test_json_is_printed_when_no_report_can_begin(tmp_path, flag):
    save(tmp_path / "in/a.json")
    done = run_here(tmp_path, "--json", flag, "in/a.json/b")
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["state"], printed["files"]) == (1, "Failed", 0)
    assert "in/a.json/b" in printed["message"]
