"""What a run shows in Prefect."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from prefect import flow

import article_md_tasks as tasks
from article_md import convert_article
from support.archive import Archive
from support.articles import (
    EXAMPLES,
    article,
    last_run,
    outputs,
    read_table,
    save,
    save_many,
)
from support.cli import wait_for_outputs
from support.prefect_api import call, event_of, finished_tasks, log_of, of_run, summary_of
from support.servers import wait_for

STAGES = ("load", "validate", "resolve", "convert", "write")


def test_a_large_run_shows_its_chunks_its_failures_and_a_summary(server, run_flow, tmp_path):
    run = run_flow(str(EXAMPLES / "articles"), task_mode="chunked", output_dir="out\n")
    assert len(outputs(tmp_path / "out")) == 11
    assert call(server, f"flow_runs/{run}")["state_name"] == "CompletedWithFailures"
    names = {name.partition("-")[0] for name in finished_tasks(server, run, 4)}
    assert names == {"plan_run", "12 files from entry 1", "remove_documents", "write_report"}
    assert "Traceback" not in log_of(server, run, "orquesta.json: convert: empty_body")
    summary = summary_of(server, run)
    assert "| empty_body | 1 | Use fallback_extractor" in summary
    assert "\n| ponte.md |" in summary and "\n| orquesta.json | empty_body |" in summary
    assert [a["data"] for a in of_run(server, "artifacts", run) if a["type"] == "progress"] == [100]


def test_a_small_run_shows_each_file_stage_and_try(server, run_flow, tmp_path):
    for name in ("{odd} name", "flaky", "bad-disk"):
        save(tmp_path / f"in/{name}.json")
    save(tmp_path / "in/rejected.json", article(""))
    run = run_flow("in", retries=1, workers=2)
    assert [row["attempts"] for row in last_run(tmp_path / "reports")[1]] == [2, 2, 1, 1]

    found = finished_tasks(server, run, 22)
    assert {f"{{odd}} name.json: {stage}" for stage in STAGES} <= set(found)
    files = [found[f"{name}.json"] for name in ("flaky", "bad-disk", "rejected")]
    tries = [(task["state_name"], task["run_count"]) for task in files]
    assert tries == [("Completed", 2), ("Failed", 2), ("Failed", 1)]
    assert files[2]["state"]["message"].startswith("empty_body: ")
    stages = [found[f"rejected.json: {stage}"] for stage in STAGES[:4]]
    assert [task["state_name"] for task in stages] == ["Completed"] * 3 + ["Failed"]
    assert stages[3]["state"]["message"] in files[2]["state"]["message"]
    assert "RolledBack" not in {task["state_name"] for task in of_run(server, "task_runs", run)}


def test_no_log_message_is_too_long_for_prefect_cloud(server, run_flow):
    deep = "/".join(["folder" * 40] * 12)
    paths = [f"{deep}/{number}.json" for number in range(60)]
    runs = {"Check the path": run_flow(paths=paths), "name too long": run_flow("x" * 30_000)}
    for cause, run in runs.items():
        assert cause in log_of(server, run, "Finished in state")
        assert 5_000 < max(len(line["message"]) for line in of_run(server, "logs", run)) < 25_000


def test_a_run_shows_its_progress_until_it_is_cancelled(server, run_flow, tmp_path, monkeypatch):
    def cancel():
        wait_for_outputs(tmp_path, 1)
        run = read_table(tmp_path / "reports", "runs")[0]["flow_run_id"]
        progress = r"(?m)^\d+ of 400 files \([\d.]+%\), [\d.]+ files/s, about \d+ (s|min) left$"
        wait_for(lambda: re.search(progress, log_of(server, run)), "progress")
        call(server, f"flow_runs/{run}/set_state", state={"type": "CANCELLING"})

    save_many(tmp_path / "in", 400)
    monkeypatch.setenv("FAULT_DELAY", "0.2")
    with ThreadPoolExecutor(1) as thread:
        cancelling = thread.submit(cancel)
        run = run_flow("in")
    cancelling.result()
    row, rows = last_run(tmp_path / "reports")
    assert (row["state"], len(rows)) == ("Cancelled", 400)
    assert call(server, f"flow_runs/{run}")["state_type"] == "CANCELLED"
    event = event_of(server, run)
    assert event["payload"]["message"].endswith(" cancelled. Cancelled from Prefect.")
    assert event["resource"]["article-md.alert"] == "false"


def test_the_flow_prunes_and_keeps_the_newest_crawl(run_flow, tmp_path):
    archive = Archive(tmp_path).fill(3)
    archive.run(newest_per_url=True)
    archive.remove("01")
    archive.add("recrawl", "00", "Segunda versão")
    run_flow("in", prune=True, max_prune_rate=0.5, newest_per_url=True)
    assert archive.documents() == {"02", "recrawl"}


def test_the_tasks_work_in_a_flow_of_the_users_own(connected, tmp_path):
    @flow
    def mine():
        valid = tasks.validate_article.submit(tasks.load_article.submit(Path("a.json")))
        tasks.write_markdown(tasks.convert_body(valid, tasks.resolve_metadata(valid)), "out/a.md")

    save(tmp_path / "a.json")
    mine()
    assert outputs(tmp_path / "out") == {"a.md": convert_article(article()).markdown.encode()}
