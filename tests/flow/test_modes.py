"""Every way to run gives the same rows and bytes under the same faults."""

import json
import shutil
from collections import ChainMap
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest

from support.articles import article, comparable, last_run, outputs, save
from support.cli import article_md, with_faults
from support.servers import DaskCluster

MODES = {
    "plain": ["--no-prefect"],
    "per-file": ["--task-mode", "per-file"],
    "chunked": ["--task-mode", "chunked"],
    "dask": [],
    "plain-dask": ["--no-prefect"],
}
TIMEOUT = 3
# Each of these costs a worker, so a place meets only some of them.
DEADLY = {
    "load": ["hang"],
    "validate": ["dies"],
    "resolve": ["dies_once"],
    "convert": ["hang"],
    "write": ["dies"],
    "commit": ["hang", "dies_once"],
}
# Each of its stages takes 60% of the timeout. The machine's load decides in which it is stopped.
SLOW = "fault-every-slow"
REJECTED = {
    "not-an-object": ([], "not_an_object", "validate"),
    "no-extractor": ({}, "invalid_extractor", "validate"),
    "no-title": (article(title=""), "missing_title", "resolve"),
    "no-body": (article(""), "empty_body", "convert"),
}
SOUND = ["a-sound", "deep", "fault-free", "z-sound"]


def expected_outcomes():
    """By file name: status, error code, stage and attempts, with one retry allowed."""
    recovered = ("converted", None, "write", 2)
    storage_errors = {"load": "unreadable", "write": "write_error"}
    expected = dict.fromkeys(SOUND, ("converted", None, "write", 1))
    for place, deadly in DEADLY.items():
        stage = "write" if place == "commit" else place
        bug = ("failed", "internal_error", stage, 1)
        kinds = {
            "hang": ("failed", "timeout", stage, 1),
            "dies_once": recovered,
            "dies": ("failed", "worker_died", stage, 2),
        }
        kinds = {kind: kinds[kind] for kind in deadly}
        if code := storage_errors.get(stage):
            kinds |= {"passing": recovered, "lasting": ("failed", code, stage, 2)}
        else:  # where no storage is touched, an OSError is a bug like any other
            kinds |= {"passing": bug, "lasting": bug}
        if place != "commit":
            kinds |= {"bug": bug, "unpicklable": bug}
        expected |= {f"fault-{place}-{kind}": outcome for kind, outcome in kinds.items()}
    expected |= {name: ("rejected", code, stage, 1) for name, (_, code, stage) in REJECTED.items()}
    return expected | {SLOW: ("failed", "timeout", None, 1)}


EXPECTED = expected_outcomes()


def save_articles(folder):
    for name in EXPECTED:
        data = REJECTED[name][0] if name in REJECTED else article(title=name)
        if name == "deep":
            data["ignored"] = json.loads("[" * 600 + "]" * 600)
        save(folder / f"{name}.json", data)


class Run(NamedTuple):
    """`rows` are by file name, and hold nothing that depends on when or where it ran."""

    rows: dict
    documents: dict


def run(manifest, folder, env, *flags):
    folder.mkdir()
    limits = ["--workers", 2, "--retries", 1, "--file-timeout", TIMEOUT]
    article_md("run", manifest, *limits, *flags, cwd=folder, env=env, fresh=True, timeout=1200)
    rows = last_run(folder / "reports")[1]
    names = [Path(row["input_path"]).stem for row in rows]
    assert len(names) == len(set(names))
    by_name = dict(zip(names, comparable(rows), strict=True))
    for name, row in by_name.items():
        if row["error_message"]:
            row["error_message"] = row["error_message"].replace(str(folder), "")
        if name == SLOW:
            row["stage"] = None
    return Run(by_name, outputs(folder / "markdown"))


def run_modes(modes, root, server):
    """One after the other, so that those on Dask share a cluster."""
    strikes = root / f"strikes-{modes[0]}"
    env = with_faults(server, delay=0.6 * TIMEOUT) | {"FAULT_STAGES": str(strikes)}
    found, flags = {}, []
    with ExitStack() as stack:
        if "dask" in modes:
            cluster = stack.enter_context(DaskCluster(env, root))
            cluster.add_workers(1)
            flags = ["--dask-address", cluster.address]
        for mode in modes:
            strikes.mkdir()
            found[mode] = run(root / "faults", root / mode, env, *MODES[mode], *flags)
            shutil.rmtree(strikes)
    return found


@pytest.fixture(scope="module")
def runs(server, tmp_path_factory):
    """By mode. They go side by side, because much of their time is sleep."""
    root = tmp_path_factory.mktemp("modes")
    save_articles(root / "faults")
    groups = (["plain", "chunked"], ["per-file"], ["dask", "plain-dask"])
    with ThreadPoolExecutor(len(groups)) as threads:
        return ChainMap(*threads.map(lambda modes: run_modes(modes, root, server), groups))


def outcomes(rows):
    columns = ("status", "error_code", "stage", "attempts")
    return {name: tuple(row[column] for column in columns) for name, row in rows.items()}


@pytest.mark.parametrize("mode", MODES)
def test_each_fault_has_its_stated_outcome_and_leaves_no_file(runs, mode):
    rows, documents = runs[mode]
    assert outcomes(rows) == EXPECTED
    for row in rows.values():
        if row["error_code"] in ("timeout", "worker_died"):
            assert (row["title"], row["original_url"], row["selected_extractor"]) == (None,) * 3
    converted = {f"{name}.md" for name, (status, *_) in EXPECTED.items() if status == "converted"}
    assert set(documents) == converted


@pytest.mark.parametrize("mode", [mode for mode in MODES if mode != "plain"])
def test_rows_and_bytes_are_those_of_the_plain_run(runs, mode):
    assert runs[mode].rows == runs["plain"].rows
    assert runs[mode].documents == runs["plain"].documents


@pytest.mark.parametrize("mode", ["per-file", "chunked"])  # Prefect's retries, and our own
def test_waits_between_tries_do_not_count_towards_the_timeout(run_flow, tmp_path, mode):
    save(tmp_path / "in/bad-disk.json")
    run_flow("in", task_mode=mode, retries=3, file_timeout=1)
    [row] = last_run(tmp_path / "reports")[1]
    assert (row["error_code"], row["attempts"]) == ("unreadable", 4)
    assert row["duration_ms"] > 1000, "too few retries to outlast the timeout"
