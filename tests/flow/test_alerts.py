"""The shipped automations, from a run through to a webhook."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
import yaml

from support.articles import EXAMPLES, ROOT, last_run, read_table, save_many
from support.cli import article_md, prefect, start_run, wait_for_outputs, with_faults
from support.prefect_api import call, events_of, final_state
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
        [block] = json.loads(prefect(server, "block", "ls", "--output", "json", cwd=desk))
        text = (ROOT / "deployments/alert.yaml").read_text().replace("BLOCK_ID", block["id"])
        (desk / "alert.yaml").write_text(text)
        prefect(server, "automation", "create", "--from-file", "alert.yaml", cwd=desk)
        created = call(server, "automations/filter", offset=0)
        assert len(created) == len(yaml.safe_load(text)["automations"])
        yield alerts
        for automation in created:
            delete(server, automation)


def delete(server, automation):
    httpx.delete(f"{server['PREFECT_API_URL']}/automations/{automation['id']}", timeout=60)


@contextmanager
def impatient_copy(server, name):
    [shipped] = call(server, "automations/filter", automations={"name": {"any_": [name]}})
    trigger = shipped["trigger"] | {"within": SHORTEST_WAIT}
    del trigger["id"]
    copy = call(server, "automations/", name="copy", trigger=trigger, actions=shipped["actions"])
    try:
        yield
    finally:
        delete(server, copy)


def body_of(alerts, subject):
    subject = f"article-md: {subject}"
    return wait_for(lambda: [a["body"] for a in alerts if a["subject"] == subject], subject)[0]


def test_failures_are_counted_by_code_with_a_link(server, alerts, tmp_path):
    article_md("run", EXAMPLES / "articles", "--task-mode", "chunked", cwd=tmp_path, env=server)
    *lines, link = body_of(alerts, "CompletedWithFailures").splitlines()
    assert lines == ["11 converted, 1 rejected.", "empty_body: 1", f"Report: {tmp_path}/reports"]
    assert link.startswith("http://127.0.0.1:")
    assert link.endswith(last_run(tmp_path / "reports")[0]["flow_run_id"])


def test_a_failed_run_names_its_cause(server, alerts, tmp_path):
    article_md("run", "R&D's.txt", cwd=tmp_path, env=server)
    assert f"{tmp_path}/R&D's.txt" in body_of(alerts, "Failed").splitlines()[0]


def test_a_run_that_dies_with_its_machine_becomes_crashed(server, alerts, tmp_path):
    save_many(tmp_path / "in", 200)
    with impatient_copy(server, "article-md lost a run"):
        with start_run(tmp_path, with_faults(server, delay=1), "--workers", 1):
            wait_for_outputs(tmp_path, 1)
            [run] = read_table(tmp_path / "reports", "runs")
            events_of(server, run["flow_run_id"], "prefect.flow-run.heartbeat")
        assert final_state(server, run["flow_run_id"])["type"] == "CRASHED"
    body = body_of(alerts, "Crashed")
    assert body.startswith(f"{run['flow_run_name']} crashed: Its heartbeat stopped.")
    assert body.endswith(run["flow_run_id"])


def test_a_schedule_that_has_gone_silent_is_reported(server, alerts):
    assert not [alert for alert in alerts if "silent" in alert["subject"]]
    with impatient_copy(server, "article-md has gone silent"):
        assert "article-md serve" in body_of(alerts, "the schedule has gone silent")
