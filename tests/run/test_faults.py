import os
import resource
import signal
import sys

import pytest

from support.articles import article, last_run, outputs, read_table, save, save_many
from support.cli import (
    is_gone,
    run_here,
    start_run,
    wait_for_outputs,
    with_faults,
    workers_of,
)
from support.servers import clean_env, wait_for
from support.small_disk import small_disk


def troubles(folder):
    """By file name: (error code or status, stage, attempts), for the files with a fault."""
    rows = {os.path.basename(row["input_path"]): row for row in last_run(folder / "reports")[1]}
    assert all(row["status"] == "converted" for name, row in rows.items() if name[:4].isdigit())
    return {
        name.removesuffix(".json"): (
            row["error_code"] or row["status"],
            row["stage"],
            row["attempts"],
        )
        for name, row in rows.items()
        if not name[:4].isdigit()
    }


def test_only_what_can_recover_is_retried(tmp_path):
    folder = save_many(tmp_path / "in", 4)
    for name in ("flaky", "bad-disk"):
        save(folder / f"{name}.json")
    save(folder / "rejected.json", {})
    (folder / "absent.json").symlink_to("nowhere")
    run_here(tmp_path, env=with_faults())
    assert troubles(tmp_path) == {
        "flaky": ("converted", "write", 2),
        "bad-disk": ("unreadable", "load", 3),
        "rejected": ("invalid_extractor", "validate", 1),
        "absent": ("input_not_found", "load", 1),
    }


def test_only_a_file_that_kills_workers_again_and_again_fails(tmp_path):
    folder = save_many(tmp_path / "in", 30)
    for name in ("0-poison", "001-crash-once"):
        save(folder / f"{name}.json")
    run_here(tmp_path, "--workers", 1, env=with_faults())
    found = troubles(tmp_path)
    assert found["0-poison"] == ("worker_died", "load", 3)
    assert found["001-crash-once"] == ("converted", "write", 2)
    assert len(outputs(tmp_path / "markdown")) == 31


def test_a_file_that_hangs_times_out_alone(tmp_path):
    folder = save_many(tmp_path / "in", 30)
    for name in ("0-hangs", "002-spins"):
        save(folder / f"{name}.json")
    run_here(tmp_path, "--file-timeout", 1, env=with_faults())
    assert troubles(tmp_path) == dict.fromkeys(("0-hangs", "002-spins"), ("timeout", "load", 1))


def test_limits_and_odd_files_under_a_cap_on_memory_and_cpu(tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    save(tmp_path / "deep.json", article("<div>" * 200_000 + "fundo"))
    save(tmp_path / "wide.json", article('<table><th colspan="999999999">a<th>b</table>'))
    save(tmp_path / "large.json", article("x" * 40 * 2**20))
    os.mkfifo(tmp_path / "pipe.json")
    (tmp_path / "folder.json").mkdir()
    names = [path.name for path in tmp_path.iterdir()]
    (tmp_path / "list.txt").write_text("\n".join([*names, "/dev/zero"]))
    run_here(tmp_path, manifest="list.txt", preexec_fn=cap)
    assert {name: found[0] for name, found in troubles(tmp_path).items()} == {
        "deep": "too_deep",
        "wide": "converted",
        "large": "too_large",
        **dict.fromkeys(("pipe", "folder", "zero"), "unreadable"),
    }


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_run_reports_every_entry_and_leaves_no_worker(tmp_path, number):
    save(save_many(tmp_path / "in", 300) / "0-hangs.json")
    with start_run(tmp_path, with_faults(delay=0.05), "--no-prefect") as process:
        wait_for_outputs(tmp_path)
        workers = workers_of(process)
        (os.kill if number == signal.SIGTERM else os.killpg)(process.pid, number)
        assert process.wait(60) == 130
        assert workers and all(map(is_gone, workers))
    run, rows = last_run(tmp_path / "reports")
    assert run["state"] == "Cancelled" and run["converted"] and run["cancelled"]
    assert [row["manifest_line"] for row in rows] == list(range(1, 302))
    assert {row["status"] for row in rows} == {"converted", "cancelled"}
    assert "Traceback" not in (tmp_path / "run.log").read_text()

    run_here(tmp_path, "--only-failed")
    assert last_run(tmp_path / "reports")[0]["converted"] == run["cancelled"]
    assert len(outputs(tmp_path / "markdown")) == 301


def test_a_killed_run_is_recognised_and_resumed(tmp_path):
    save(save_many(tmp_path / "in", 200) / "z-hangs.json")
    with start_run(tmp_path, with_faults(delay=0.03), "--no-prefect") as process:
        wait_for(lambda: list(tmp_path.glob("reports/files/*/*.parquet")), "a report part")
        workers = workers_of(process)
        process.kill()
        wait_for(lambda: workers and all(map(is_gone, workers)), "the workers to exit")
    run, rows = last_run(tmp_path / "reports")
    assert (run["state"], run["finished_at"], run["files"]) == ("Running", None, 201)

    (tmp_path / "markdown/.0199.md.article-md-0123456789ab.tmp").write_text("torn")
    run_here(tmp_path)
    assert last_run(tmp_path / "reports")[0]["unchanged"] >= len(rows) > 0  # the journal has more
    run_here(tmp_path, "--output-dir", "undisturbed")
    assert outputs(tmp_path / "markdown") == outputs(tmp_path / "undisturbed")


def test_a_second_run_waits_for_the_lock(tmp_path):
    save_many(tmp_path / "in", 60)
    with start_run(tmp_path, with_faults(delay=0.06), "--no-prefect", "--workers", 1) as first:
        wait_for_outputs(tmp_path, 1)
        second = run_here(tmp_path)
        assert (first.wait(120), second.returncode) == (0, 0)
    assert "Waiting for another run" in second.stderr
    runs = read_table(tmp_path / "reports", "runs")
    assert [(run["converted"], run["unchanged"]) for run in runs] == [(60, 0), (0, 60)]


def test_a_signal_ends_the_wait_for_a_manifest(tmp_path):
    os.mkfifo(tmp_path / "in")
    with start_run(tmp_path, clean_env(), "--no-prefect") as process, open(tmp_path / "in", "w"):
        process.terminate()
        assert process.wait(60) == 130
    assert last_run(tmp_path / "reports")[0]["state"] == "Cancelled"


def test_a_worker_stuck_in_c_code_ends_with_a_killed_run(tmp_path):
    save(save_many(tmp_path / "in", 60) / "z-spins.json")
    with start_run(tmp_path, with_faults(), "--no-prefect", "--workers", 1) as process:
        wait_for_outputs(tmp_path)
        [worker] = workers_of(process)
        wait_for(lambda: worker.cpu_times().user > 0.5, "the worker to spin")
        process.kill()
        wait_for(lambda: is_gone(worker), "the worker to exit")


def test_an_unreadable_subfolder_is_named_and_passed_over(tmp_path):
    save(save_many(tmp_path / "in", 2) / "lost+found/a.json")
    done = run_here(tmp_path, env=with_faults())
    assert done.returncode == 0 and "could not be read, such as" in done.stderr
    assert "lost+found" in done.stderr and len(outputs(tmp_path / "markdown")) == 2


@pytest.mark.parametrize(("options", "says"), [("size=40k", "No space"), ("ro", "Read-only")])
def test_a_full_or_read_only_output_folder_stops_the_run(tmp_path, options, says):
    save_many(tmp_path / "in", 400)
    mount = small_disk(tmp_path / "markdown", options)
    done = run_here(tmp_path, prepare=mount, env=with_faults(delay=0.02))
    assert done.returncode == 1 and says in done.stderr and done.stderr.count("\n") == 1
    run, rows = last_run(tmp_path / "reports")
    assert (run["state"], len(rows)) == ("Failed", 400)
    assert run["cancelled"] > 200 and max(row["attempts"] for row in rows) <= 1


@pytest.mark.parametrize(("options", "says"), [("size=32k", "No space"), ("ro", "Read-only")])
def test_a_full_or_read_only_report_folder_stops_the_run(tmp_path, options, says):
    save_many(tmp_path / "in", 600)
    mount = small_disk(tmp_path / "reports", options)
    done = run_here(tmp_path, "--workers", 2, prepare=mount, env=with_faults(delay=0.03))
    assert done.returncode == 1 and says in done.stderr and done.stderr.count("\n") == 1
    assert len(outputs(tmp_path / "markdown")) < 600


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, SIGIO kills nothing")
def test_a_worker_that_is_still_starting_dies_with_the_run(tmp_path):
    save_many(tmp_path / "in", 1)
    env = with_faults() | {"FAULT_START": str(tmp_path / "starting")}
    with start_run(tmp_path, env, "--no-prefect", fresh=True) as run:
        wait_for((tmp_path / "starting").exists, "the worker's start")
        [worker] = workers_of(run)
        run.kill()
        wait_for(lambda: is_gone(worker), "the worker's end")
