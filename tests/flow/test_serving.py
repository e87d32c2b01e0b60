"""`article-md serve`: its deployment, and that deployment's runs."""

from datetime import UTC, datetime, timedelta

import pytest
from prefect.schedules import Cron

from article_md.model.errors import RunError
from article_md.run.config import FOLDERS, Settings
from article_md_flows.publishing import publish
from article_md_flows.serving import serve_flow
from support.articles import last_run, outputs, read_table, save_many
from support.cli import COMMAND, is_gone, wait_for_outputs, with_faults, workers_of
from support.prefect_api import (
    call,
    deployment,
    deployment_with_a_stuck_slot,
    event_of,
    final_state,
    log_of,
    send,
    submit,
)
from support.servers import background, wait_for


def restart(name, cron=None, **given):
    """What `serve` says as it starts."""
    said = []
    settings = Settings({"manifest": "in"} | given, FOLDERS)
    publish(name, cron and Cron(cron, timezone="UTC"), settings, said.append)
    return said


def edit(server, path, method="PATCH", **body):
    send(server, method, f"deployments/{path}", [body] if method == "POST" else body)


def test_a_restart_keeps_the_uis_parameters_and_names_those_it_replaces(
    server, connected, tmp_path
):
    deployment_with_a_stuck_slot(server, "saved")
    assert "concurrency limit" in restart("saved", prune=True, retries=1)[-1]
    stored = deployment(server, "saved")
    assert not stored["global_concurrency_limit"]
    assert stored["description"].replace("\\", "").endswith(f"/in to {tmp_path}/markdown.")
    saved = stored["parameters"] | {"retries": 5, "fallback_extractor": True, "keep_field": None}
    edit(server, stored["id"], parameters=saved, tags=["news"])

    kept = "Kept fallback_extractor = true, which was saved in the UI."
    assert restart("saved", retries=1) == [
        kept,
        "Changed prune from true to false.",
        "Replaced retries = 5, which was saved in the UI, with 1.",
    ]
    assert restart("saved", retries=1) == [kept]
    stored = deployment(server, "saved")
    found = [stored["parameters"][name] for name in ("retries", "fallback_extractor", "prune")]
    assert (found, stored["tags"]) == ([1, True, False], ["news"])


def test_a_restart_keeps_the_uis_schedules_and_names_those_it_replaces(server, connected):
    def schedules():
        return {one["schedule"]["cron"]: one for one in deployment(server, "timed")["schedules"]}

    restart("timed")
    path = f"{deployment(server, 'timed')['id']}/schedules"
    weekly = {"schedule": {"cron": "0 1 * * 0"}, "parameters": {"force": True}, "slug": "weekly"}
    edit(server, path, "POST", **weekly)
    kept = "Kept the schedule '0 1 * * 0' (UTC), which was saved in the UI."
    assert restart("timed", "0 6 * * *") == [kept]

    edit(server, f"{path}/{schedules()['0 6 * * *']['id']}", active=False)
    assert restart("timed", "0 6 * * *") == [kept]
    assert not schedules()["0 6 * * *"]["active"]

    edit(server, f"{path}/{schedules()['0 6 * * *']['id']}", schedule={"cron": "0 7 * * *"})
    replaced = "Replaced the schedule '0 7 * * *' (UTC), which was saved in the UI, with "
    assert set(restart("timed", "0 6 * * *")) == {kept, f"{replaced}'0 6 * * *' (UTC)."}
    assert set(restart("timed")) == {kept, "Removed the schedule '0 6 * * *' (UTC)."}
    [left] = deployment(server, "timed")["schedules"]
    assert (left["slug"], left["parameters"], left["active"]) == ("weekly", {"force": True}, True)


def test_a_bad_cron_expression_is_named():
    with pytest.raises(RunError, match="daily"):
        serve_flow("any", "daily", "UTC", lambda: Settings({}, FOLDERS))


def test_a_served_deployment_follows_its_file_and_its_run_can_be_paused(server, tmp_path):
    save_many(tmp_path / "in", 300)
    config, log = tmp_path / "article-md.toml", tmp_path / "serve.log"
    config.write_text('manifest = "in"\nworkers = 1\n')
    flow = call(server, "flows/", name="convert-articles")
    call(server, "deployments/", name="served", flow_id=flow["id"], paused=True)  # stopped before
    env = with_faults(server, delay=0.3) | {"PREFECT_RUNNER_POLL_FREQUENCY": "1"}
    schedule = ["--cron", "0 6 29 2 *", "--timezone", "America/Sao_Paulo"]
    with background([COMMAND, "serve", "--name", "served", *schedule], env, log, tmp_path) as serve:
        wait_for(lambda: "being served" in log.read_text(), "serve")
        config.write_text('manifest = "in"\nworkers = 1\ntdy = true')
        wait_for(lambda: "keeps its settings for now. article-md.toml: " in log.read_text(), "it")
        config.write_text('manifest = "in"\nworkers = 1\nfront_matter = true')
        wait_for(lambda: "now has the edited settings" in log.read_text(), "the edit")
        served = deployment(server, "served")
        assert not served["paused"]
        assert served["schedules"][0]["schedule"]["timezone"] == "America/Sao_Paulo"

        run = submit(server, served)
        wait_for_outputs(tmp_path, 1)
        engine = workers_of(serve)[0].parent()
        until = (datetime.now(UTC) + timedelta(minutes=5)).isoformat()
        details = {"pause_reschedule": True, "pause_timeout": until}
        pause = {"type": "PAUSED", "name": "Suspended", "state_details": details}  # as the UI's
        call(server, f"flow_runs/{run}/set_state", state=pause, force=True)
        event = event_of(server, run)["resource"]
        assert (event["article-md.state"], event["article-md.alert"]) == ("Paused", "false")
        paused, rows = last_run(tmp_path / "reports")
        written = outputs(tmp_path / "markdown")
        assert (paused["converted"], len(rows)) == (len(written), 300)
        assert paused["state"] == "Cancelled" and paused["message"].startswith("Suspended")
        wait_for(lambda: is_gone(engine), "the paused run's exit")
        assert call(server, f"flow_runs/{run}")["state_type"] == "PAUSED"

        for rest in sorted(tmp_path.glob("in/*.json"))[len(written) + 2 :]:
            rest.unlink()
        call(server, f"flow_runs/{run}/resume", run_input=None)
        assert final_state(server, run)["name"] == "Completed"
        serve.terminate()
        serve.wait(60)
    assert deployment(server, "served")["paused"]
    resumed = read_table(tmp_path / "reports", "runs")[-1]
    assert (resumed["deployment_name"], resumed["converted"]) == ("served", 2)
    assert written["0000.md"].startswith(b"---\n")
    assert "Traceback" not in log.read_text() + log_of(server, run)


def test_a_schedule_fires_and_its_run_outlives_a_restart_of_the_server(
    server, server_process, tmp_path
):
    save_many(tmp_path / "in", 30)
    env = with_faults(server, delay=0.1) | {"PREFECT_RUNNER_POLL_FREQUENCY": "1"}
    flags = ["--name", "often", "--cron", "* * * * * */5", "--workers", 1]
    with background([COMMAND, "serve", "in", *flags], env, tmp_path / "log", tmp_path) as serve:
        wait_for_outputs(tmp_path, 1)
        server_process.kill()
        try:
            [row] = read_table(tmp_path / "reports", "runs")
        finally:
            server_process.start()
        assert row["state"] == "Running"
        assert final_state(server, row["flow_run_id"])["name"] == "Completed"
        assert serve.poll() is None
    assert call(server, f"flow_runs/{row['flow_run_id']}")["auto_scheduled"]
    assert len(outputs(tmp_path / "markdown")) == 30
    edit(server, deployment(server, "often")["id"], "DELETE")
