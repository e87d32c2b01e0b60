"""The shipped automations, from a run through to a webhook."""

import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from support.articles import EXAMPLES, ROOT, article, last_run, prose, read_table, save, save_many
from support.cli import is_gone, prefect, start_run, wait_for_outputs, with_faults, workers_of
from support.prefect_api import call, event_of, events_of, final_state, log_of, send, summary_of
from support.servers import wait_for

SHORTEST_WAIT = 10  # that Prefect allows


class Inbox(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.alerts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()


@contextmanager
def webhook_block(server):
    """Yield the alerts that reach it."""
    with HTTPServer(("127.0.0.1", 0), Inbox) as inbox:
        inbox.alerts = []
        threading.Thread(target=inbox.serve_forever, daemon=True).start()
        kind = call(server, "block_types/slug/custom-webhook")["id"]
        [schema, *_] = call(
            server, "block_schemas/filter", block_schemas={"block_type_id": {"any_": [kind]}}
        )
        call(
            server,
            "block_documents/",
            name="alerts",
            block_type_id=kind,
            block_schema_id=schema["id"],
            data={
                "name": "inbox",
                "url": f"http://127.0.0.1:{inbox.server_port}/",
                "json_data": {"subject": "{{subject}}", "body": "{{body}}"},
                "allow_private_urls": True,
            },
        )
        yield inbox.alerts
        inbox.shutdown()


@pytest.fixture(scope="module")
def alerts(server, tmp_path_factory):
    """What has been sent, once the automations are created as the manual says."""
    desk = tmp_path_factory.mktemp("alerts")
    with webhook_block(server) as alerts:
        [block] = call(server, "block_documents/filter", offset=0)
        text = (ROOT / "deployments/alert.yaml").read_text().replace("BLOCK_ID", block["id"])
        (desk / "alert.yaml").write_text(text)
        prefect(server, "automation", "create", "--from-file", "alert.yaml", cwd=desk)
        created = call(server, "automations/filter", offset=0)
        assert len(created) == len(yaml.safe_load(text)["automations"])
        yield alerts
        for automation in created:
            delete(server, automation)


def delete(server, automation):
    send(server, "DELETE", f"automations/{automation['id']}")


@contextmanager
def impatient_copy(server, name):
    [shipped] = call(server, "automations/filter", automations={"name": {"any_": [name]}})
    trigger = shipped["trigger"] | {"within": SHORTEST_WAIT}
    del trigger["id"]
    copy = call(
        server, "automations/", name=f"{name}!", trigger=trigger, actions=shipped["actions"]
    )
    try:
        yield
    finally:
        delete(server, copy)


def body_of(alerts, subject, words=""):
    def sent():
        bodies = (alert["body"] for alert in alerts if alert["subject"] == f"article-md: {subject}")
        return [body for body in bodies if words in body]

    [body] = wait_for(sent, subject)
    return body


def test_only_news_is_sent_with_its_cause_and_a_link(server, alerts, run_flow, tmp_path):
    examples = str(EXAMPLES / "articles")
    dry, first, second = (
        run_flow(examples, task_mode="chunked", dry_run=is_dry) for is_dry in (True, False, False)
    )
    run_flow("R&D's.txt")
    *lines, link = body_of(alerts, "CompletedWithFailures", first).splitlines()
    assert lines == ["11 converted, 1 rejected.", "empty_body: 1", f"Report: {tmp_path}/reports"]
    assert link.startswith("http://127.0.0.1:") and link.endswith(first)
    assert f"{tmp_path}/R&D's.txt" in body_of(alerts, "Failed", "R&D").splitlines()[0]
    assert not [alert for alert in alerts if alert["body"].endswith((dry, second))]


def test_sigterm_is_a_crash_with_a_whole_report(server, alerts, tmp_path):
    save_many(tmp_path / "in", 400)
    with start_run(tmp_path, with_faults(server, delay=0.3), "--workers", 1) as process:
        wait_for_outputs(tmp_path, 1)
        [worker] = workers_of(process)
        process.terminate()
        assert process.wait(60) == 130 and is_gone(worker)
    row, rows = last_run(tmp_path / "reports")
    assert (row["message"], len(rows)) == ("Stopped by SIGTERM.", 400)
    assert "Traceback" not in (tmp_path / "run.log").read_text()
    run = row["flow_run_id"]
    assert final_state(server, run)["type"] == "CRASHED"
    labels = event_of(server, run)["resource"]
    assert (labels["article-md.state"], labels["article-md.alert"]) == ("Crashed", "true")
    assert body_of(alerts, "Crashed", run).splitlines()[0].endswith("Stopped by SIGTERM.")


def test_a_run_that_dies_with_its_machine_and_the_silence_after_it(server, alerts, tmp_path):
    save_many(tmp_path / "in", 200)
    assert not [alert for alert in alerts if "silent" in alert["subject"]]
    with (
        impatient_copy(server, "article-md lost a run"),
        impatient_copy(server, "article-md has gone silent"),
    ):
        with start_run(tmp_path, with_faults(server, delay=1), "--workers", 1):
            wait_for_outputs(tmp_path, 1)
            run = read_table(tmp_path / "reports", "runs")[0]["flow_run_id"]
            events_of(server, run, "prefect.flow-run.heartbeat")
        assert final_state(server, run)["type"] == "CRASHED"
        wait_for(lambda: any("gone silent" in alert["subject"] for alert in alerts), "its alert")
    assert "crashed: Its heartbeat stopped." in body_of(alerts, "Crashed", run)


def test_a_live_run_that_was_taken_for_dead_goes_on(server, alerts, tmp_path):
    """It beats every 3 minutes, so to an impatient server it looks as it does after an outage."""
    save_many(tmp_path / "in", 200)
    with (
        impatient_copy(server, "article-md lost a run"),
        start_run(tmp_path, with_faults(server, delay=1), "--workers", 1),
    ):
        wait_for_outputs(tmp_path, 1)
        run = read_table(tmp_path / "reports", "runs")[0]["flow_run_id"]
        log_of(server, run, "was marked Crashed, but it is alive")
        assert call(server, f"flow_runs/{run}")["state_type"] == "RUNNING"
    assert "goes back to Running" in body_of(alerts, "Crashed", run)


def test_a_worse_site_is_in_the_alert_and_the_summary(server, alerts, run_flow, tmp_path):
    for number in range(5, 40):
        days_ago = number // 5
        data = article(f"<p>{prose(str(number), 60 if days_ago == 1 else 400)}</p>")
        data["crawled_url"] = f"https://alfa.example/{number}"
        data["crawled_at"] = (datetime.now(UTC) - timedelta(days_ago)).isoformat()
        save(tmp_path / f"in/{number}.json", data)
    run, change = run_flow("in", task_mode="chunked"), "articles fell from 400 to 60 words"
    assert f"alfa.example is worse: {change}" in body_of(alerts, "Completed", run)
    assert change in summary_of(server, run).partition("### Worse sites (1 of 1)")[2]
