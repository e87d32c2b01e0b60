import json
import shutil

import httpx
import pytest

from support.articles import EXAMPLES, ROOT, outputs, read_table, save, save_many
from support.cli import COMMAND, article_md, prefect, wait_for_outputs, with_faults, workers_of
from support.prefect_api import (
    call,
    deployment,
    deployment_with_a_stuck_slot,
    events_of,
    final_state,
    finished_run,
    submit,
)
from support.servers import BIN, background, wait_for


def test_a_served_schedule_fires_until_serve_is_stopped(server, tmp_path):
    save(tmp_path / "in/a.json")
    flow = call(server, "flows/", name="convert-articles")
    call(server, "deployments/", name="often", flow_id=flow["id"], paused=True)  # stopped before
    env = server | {"PREFECT_RUNNER_POLL_FREQUENCY": "1"}
    schedule = ["--cron", "* * * * * */5", "--timezone", "America/Sao_Paulo"]
    command = [COMMAND, "serve", "in", "--name", "often", "--tidy", *schedule]
    with background(command, env, tmp_path / "serve.log", tmp_path) as process:
        wait_for(lambda: deployment(server, "often")["schedules"], "the schedule")
        served = deployment(server, "often")
        run = finished_run(server, served["id"])
        process.terminate()
        process.wait(60)
    assert deployment(server, "often")["paused"]
    assert (run["state_name"], run["auto_scheduled"]) == ("Completed", True)
    assert served["schedules"][0]["schedule"]["timezone"] == "America/Sao_Paulo"
    assert served["parameter_openapi_schema"]["properties"]["paths"]["position"] == 1
    assert list(outputs(tmp_path / "markdown")) == ["a.md"]
    first = read_table(tmp_path / "reports", "runs")[0]
    assert first["deployment_name"] == "often" and json.loads(first["parameters"])["tidy"]


def test_a_bad_cron_expression_is_named(server, tmp_path):
    done = article_md("serve", "in", "--cron", "daily", cwd=tmp_path, env=server)
    assert done.returncode == 1 and "daily" in done.stderr and done.stderr.count("\n") == 1


WORKER = [BIN / "prefect", "worker", "start", "--pool", "article-md"]


@pytest.fixture(scope="module")
def deployed(server, tmp_path_factory):
    """`daily` and `manual`, deployed over a `daily` whose concurrency limit is stuck."""
    desk = tmp_path_factory.mktemp("desk")
    shutil.copytree(ROOT / "deployments", desk / "deployments")
    deployment_with_a_stuck_slot(server, "daily")
    call(server, "work_pools/", name="article-md", type="process")
    prefect(server, "deploy", "--all", "--prefect-file", "deployments/prefect.yaml", cwd=desk)
    both = deployment(server, "daily"), deployment(server, "manual")
    assert str(desk) not in json.dumps(both)
    return both


def test_the_shipped_deployments_have_no_limit_and_check_their_parameters(server, deployed):
    daily, manual = deployed
    assert daily["schedules"][0]["schedule"]["timezone"] and not manual["schedules"]
    assert not daily["global_concurrency_limit"] and not manual["global_concurrency_limit"]
    assert manual["parameter_openapi_schema"]["properties"]["paths"]["position"] == 1
    with pytest.raises(httpx.HTTPStatusError):
        submit(server, manual, max_failure_rate=2)


def test_daily_and_manual_take_turns_on_a_worker_beside_the_users_modules(
    server, deployed, tmp_path
):
    daily, manual = deployed
    save_many(tmp_path / "articles", 60)
    (tmp_path / "flows").mkdir()
    for module in ("tasks.py", "flows/__init__.py"):
        (tmp_path / module).write_text("raise SystemExit('the user module was imported')")
    env = server | {"ARTICLE_MD_DATA": str(tmp_path), "PREFECT_WORKER_QUERY_SECONDS": "1"}
    log = tmp_path / "log"
    full = submit(server, daily, workers=1, file_timeout=600)
    with background([*WORKER, "--limit", 2], with_faults(env, delay=0.05), log, "/") as worker:
        wait_for_outputs(tmp_path, 1)
        [converter] = workers_of(worker)
        converter.suspend()
        try:
            pasted = submit(server, manual, paths="0001.json\n'0059.json'")
            wait_for(lambda: "Waiting for another run" in log.read_text(), "the second run")
        finally:
            converter.resume()
        assert [final_state(server, run)["name"] for run in (full, pasted)] == ["Completed"] * 2
    first, second = read_table(tmp_path / "reports", "runs")
    assert (first["deployment_name"], first["converted"]) == ("daily", 60)
    assert (second["deployment_name"], second["files"], second["unchanged"]) == ("manual", 2, 2)


def test_a_workers_run_says_that_it_was_cancelled_or_crashed(server, deployed, tmp_path):
    save_many(tmp_path / "articles", 400)
    env = server | {"ARTICLE_MD_DATA": str(tmp_path), "PREFECT_WORKER_QUERY_SECONDS": "1"}
    with background(WORKER, with_faults(env, delay=0.5), tmp_path / "log", "/") as worker:
        cancelled = submit(server, deployed[1], workers=1)
        wait_for_outputs(tmp_path, 1)
        call(server, f"flow_runs/{cancelled}/set_state", state={"type": "CANCELLING"})
        [event] = events_of(server, cancelled)
        assert event["payload"]["message"].endswith("Cancelled from Prefect.")
        assert final_state(server, cancelled)["type"] == "CANCELLED"

        crashed = submit(server, deployed[1], workers=1)
        wait_for_outputs(tmp_path, event["payload"]["converted"] + 3)
        [converter] = workers_of(worker)
        converter.parent().kill()
        assert final_state(server, crashed)["type"] == "CRASHED"
        [event] = events_of(server, crashed)
    assert event["payload"]["state"] == "Crashed" and event["payload"]["message"]
    assert event["payload"]["url"].endswith(crashed)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({}, "with ARTICLE_MD_DATA set"), ({"ARTICLE_MD_DATA": "/srv/nwes"}, "DATA is /srv/nwes")],
    ids=["unset", "mistyped"],
)
def test_a_worker_with_no_data_folder_says_so(server, deployed, tmp_path, setting, cause):
    run = submit(server, deployed[0], manifest=str(EXAMPLES / "articles"))
    with background([*WORKER, "--run-once"], server | setting, tmp_path / "log", tmp_path) as once:
        refused = final_state(server, run)
        once.wait(60)
    assert refused["type"] == "FAILED" and cause in refused["message"]
    assert "Traceback" not in (tmp_path / "log").read_text()
