import json
import re
import signal
import subprocess
import sys
from collections import Counter

import pytest

from article_md import convert_article
from support.articles import (
    EXAMPLES,
    article,
    comparable,
    last_run,
    outputs,
    read_table,
    save,
    save_many,
)
from support.cli import (
    article_md,
    is_gone,
    start_run,
    wait_for_outputs,
    with_faults,
    workers_of,
)
from support.prefect_api import call, events_of, finished_tasks, log_of, of_run
from support.servers import wait_for

STAGES = ("load", "validate", "resolve", "convert", "write")


def test_all_modes_give_the_same_outputs_and_rows(server, tmp_path):
    results = []
    for flags in (["--no-prefect"], ["--task-mode", "per-file"], ["--task-mode", "chunked"]):
        (folder := tmp_path / flags[-1]).mkdir()
        done = article_md("run", EXAMPLES / "manifest.txt", *flags, cwd=folder, env=server)
        assert (done.returncode, done.stderr) == (0, "")
        run, rows = last_run(folder / "reports")
        results.append((run["state"], outputs(folder / "markdown"), comparable(rows)))
    assert results[0] == results[1] == results[2]
    assert len(results[0][1]) == 11

    run_id = run["flow_run_id"]
    assert call(server, f"flow_runs/{run_id}")["state_name"] == "CompletedWithFailures"
    assert any(" files from entry " in name for name in finished_tasks(server, run_id, 3))
    assert "orquesta.json: convert: empty_body" in log_of(server, run_id)
    artifacts = {
        artifact["type"]: artifact["data"] for artifact in of_run(server, "artifacts", run_id)
    }
    assert artifacts["progress"] == 100
    assert "| empty_body | 1 | Use fallback_extractor" in artifacts["markdown"]
    assert "/markdown/articles/ponte.md |" in artifacts["markdown"]
    assert "orquesta.json | convert | empty_body |" in artifacts["markdown"]


def test_each_file_has_five_named_tasks_and_each_try_shows(server, tmp_path):
    for name in ("{odd} name", "flaky", "crash-once", "hangs"):
        save(tmp_path / f"in/{name}.json")
    save(tmp_path / "in/rejected.json", {})
    flags = ["--file-timeout", 3, "--json"]
    done = article_md("run", "in", *flags, cwd=tmp_path, env=with_faults(server))
    run, rows = last_run(tmp_path / "reports")
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["state"], printed["run_id"]) == (1, "Failed", run["run_id"])

    assert [(row["error_code"], row["attempts"]) for row in rows] == [
        *[(None, 2), (None, 2), ("timeout", 1)],
        *[("invalid_extractor", 1), (None, 1)],
    ]
    tasks = finished_tasks(server, run_id := run["flow_run_id"], 25)
    assert {f"{{odd}} name.json: {stage}" for stage in STAGES} <= set(tasks)
    tries = Counter((run["name"], run["state_type"]) for run in of_run(server, "task_runs", run_id))
    for name in ("flaky", "crash-once"):
        assert (
            tries[f"{name}.json: load", "FAILED"] == tries[f"{name}.json: load", "COMPLETED"] == 1
        )
    assert tries["rejected.json: validate", "FAILED"] == 1
    assert "/in/rejected.json: validate: invalid_extractor: " in log_of(server, run_id)
    assert tasks["flaky.json"]["state_type"] == "COMPLETED"
    assert call(server, f"flow_runs/{run['flow_run_id']}")["state_type"] == "FAILED"


@pytest.mark.parametrize("how", ["cancel in the UI", "SIGTERM"])
def test_a_flow_shows_its_progress_and_when_stopped_reports_every_entry(server, tmp_path, how):
    save_many(tmp_path / "in", 400)
    with start_run(tmp_path, with_faults(server, delay=0.3), "--workers", 1) as process:
        wait_for_outputs(tmp_path)
        workers = workers_of(process)
        [run] = read_table(tmp_path / "reports", "runs")
        progress = r"(?m)^\d+ of 400 files \([\d.]+%\), [\d.]+ files/s, about \d+ (s|min) left$"
        wait_for(lambda: re.search(progress, log_of(server, run["flow_run_id"])), "progress")
        if how == "SIGTERM":
            process.send_signal(signal.SIGTERM)
        else:
            call(server, f"flow_runs/{run['flow_run_id']}/set_state", state={"type": "CANCELLING"})
        assert process.wait(60) == 130
        assert workers and all(map(is_gone, workers))
    run, rows = last_run(tmp_path / "reports")
    assert (run["state"], len(rows)) == ("Cancelled", 400) and run["cancelled"]
    assert call(server, f"flow_runs/{run['flow_run_id']}")["state_type"] == "CANCELLED"
    assert "Traceback" not in (tmp_path / "run.log").read_text()
    [event] = events_of(server, run["flow_run_id"])
    cause = "Stopped by SIGTERM." if how == "SIGTERM" else "Cancelled from Prefect."
    assert event["payload"]["message"].endswith(f"{run['cancelled']} cancelled. {cause}")
    assert event["payload"]["url"].endswith(run["flow_run_id"])


def test_the_tasks_work_in_a_flow_of_the_users_own(server, tmp_path):
    save(tmp_path / "a.json")
    script = """
from pathlib import Path
from prefect import flow
from article_md_tasks import *

@flow
def mine():
    article = validate_article.submit(load_article.submit(Path("a.json")))
    write_markdown(convert_body(article, resolve_metadata(article)), "out/a.md")

mine()
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=server, check=True)
    assert outputs(tmp_path / "out") == {"a.md": convert_article(article()).markdown.encode()}
