"""Every way to run gives the same rows and bytes under the same faults."""

import json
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
TIMEOUT = 5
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
    for place in ("load", "validate", "resolve", "convert", "write", "commit"):
        stage = "write" if place == "commit" else place
        bug = ("failed", "internal_error", stage, 1)
        kinds = {
            "hang": ("failed", "timeout", stage, 1),
            "dies_once": recovered,
            "dies": ("failed", "worker_died", stage, 2),
        }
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
    strikes: Path


def run(manifest, folder, env, *flags):
    folder.mkdir()
    # Five runs at once, each replacing dozens of workers, are slow on a busy machine.
    article_md("run", manifest, "--workers", 4, *flags, cwd=folder, env=env, timeout=1200)
    rows = last_run(folder / "reports")[1]
    names = [Path(row["input_path"]).stem for row in rows]
    assert len(names) == len(set(names))
    by_name = dict(zip(names, comparable(rows), strict=True))
    for name, row in by_name.items():
        if row["error_message"]:
            row["error_message"] = row["error_message"].replace(str(folder), "")
        if name == SLOW:
            row["stage"] = None
    return Run(by_name, outputs(folder / "markdown"), Path(env["FAULT_STAGES"]))


def run_mode(mode, root, server):
    """One run over all the faults, and one whose waits between tries outlast the timeout."""
    folder = root / mode
    strikes = folder / "strikes"
    strikes.mkdir(parents=True)
    env = with_faults(server, delay=0.6 * TIMEOUT) | {"FAULT_STAGES": str(strikes)}
    flags = MODES[mode]
    with ExitStack() as stack:
        if "dask" in mode:
            cluster = stack.enter_context(DaskCluster(env, folder))
            cluster.add_workers(2)
            flags = [*flags, "--dask-address", cluster.address]
        limits = ["--retries", 1, "--file-timeout", TIMEOUT]
        faults = run(root / "faults", folder / "faults", env, *flags, *limits)
        limits = ["--retries", 5, "--file-timeout", TIMEOUT]
        return faults, run(root / "waits", folder / "waits", env, *flags, *limits)


@pytest.fixture(scope="module")
def runs(server, tmp_path_factory):
    """A future for each mode. They go side by side, because most of their time is sleep."""
    root = tmp_path_factory.mktemp("modes")
    save_articles(root / "faults")
    save(root / "waits" / "fault-load-lasting.json")
    with ThreadPoolExecutor(len(MODES)) as threads:
        return {mode: threads.submit(run_mode, mode, root, server) for mode in MODES}


def outcomes(rows):
    columns = ("status", "error_code", "stage", "attempts")
    return {name: tuple(row[column] for column in columns) for name, row in rows.items()}


@pytest.mark.parametrize("mode", MODES)
def test_each_fault_has_its_stated_outcome(runs, mode):
    faults, _ = runs[mode].result()
    assert outcomes(faults.rows) == EXPECTED
    for row in faults.rows.values():
        if row["error_code"] in ("timeout", "worker_died"):
            assert (row["title"], row["original_url"], row["selected_extractor"]) == (None,) * 3


@pytest.mark.parametrize("mode", MODES)
def test_only_the_converted_files_leave_anything_in_the_output_folder(runs, mode):
    faults, _ = runs[mode].result()
    converted = {f"{name}.md" for name, (status, *_) in EXPECTED.items() if status == "converted"}
    assert set(faults.documents) == converted


@pytest.mark.parametrize("mode", [mode for mode in MODES if mode != "plain"])
def test_rows_and_bytes_are_those_of_the_plain_run(runs, mode):
    for found, plain in zip(runs[mode].result(), runs["plain"].result(), strict=True):
        assert found.rows == plain.rows
        assert found.documents == plain.documents


@pytest.mark.parametrize("mode", MODES)
def test_waits_between_tries_do_not_count_towards_the_timeout(runs, mode):
    _, waits = runs[mode].result()
    assert list(outcomes(waits.rows).values()) == [("failed", "unreadable", "load", 6)]
    times = (waits.strikes / "fault-load-lasting").read_text().split()[-6:]
    assert float(times[-1]) - float(times[0]) > TIMEOUT, "too few retries to outlast the timeout"
