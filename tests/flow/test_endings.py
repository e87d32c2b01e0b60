"""However a run ends, it emits one event with its cause and a link."""

import json
import subprocess
import sys

import pytest

from support.articles import outputs, save
from support.cli import article_md
from support.prefect_api import call, events_of, log_of

# The flow's arguments by position and by name, its state, and words of its message.
ENDINGS = {
    # First, because Prefect also relates an event from outside a run to the process's first run.
    "bad parameter": (["in"], {"max_failure_rate": 2}, "Failed", "max_failure_rate"),
    "by position": (["in", "out", "log"], {"task_mode": "chunked"}, "Completed", "1 converted."),
    "dry run": (
        ["in"],
        {"dry_run": True, "task_mode": "chunked"},
        "Completed",
        "Dry run: 1 would be converted.",
    ),
    "nothing given": ([], {}, "Failed", "Give a manifest"),
    "no manifest": (["absent.txt"], {}, "Failed", "absent.txt"),
    "unwritable reports": (["in"], {"report_dir": "bad.jinja/r"}, "Failed", "bad.jinja/r"),
    "bad template": (["in"], {"template": "bad.jinja"}, "Failed", "bad.jinja, line 1"),
    "bad site rules": (["in"], {"site_rules": "absent.toml"}, "Failed", "read absent.toml"),
    "too few files": (["in", "out", "log"], {"min_files": 2}, "Failed", "where min_files is 2"),
}
CALLS = """
import json, sys
from article_md_flows.convert import convert_articles

for arguments, keywords, *_ in json.load(sys.stdin):
    print(convert_articles(*arguments, **keywords, return_state=True).state_details.flow_run_id)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("endings")
    save(folder / "in/a.json")
    (folder / "bad.jinja").write_text("{% if %}")
    return folder


@pytest.fixture(scope="module")
def flow_runs(server, folder):
    """Each ending's flow run. They share a process, because Prefect is slow to import."""
    calls = json.dumps(list(ENDINGS.values()))
    command = [sys.executable, "-c", CALLS]
    ids = subprocess.check_output(command, input=calls, text=True, cwd=folder, env=server)
    return dict(zip(ENDINGS, ids.split(), strict=True))


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_event_the_state_and_the_log_say_how_it_ended(server, flow_runs, ending):
    *_, state, cause = ENDINGS[ending]
    flow_run = flow_runs[ending]
    [event] = events_of(server, flow_run)
    payload = event["payload"]
    assert event["resource"]["article-md.state"] == payload["state"] == state
    assert event["resource"]["article-md.scope"] == ("partial" if ending == "dry run" else "whole")
    assert cause in payload["message"] and "--" not in payload["message"]
    assert payload["url"] == server["PREFECT_API_URL"].replace("api", f"runs/flow-run/{flow_run}")
    shown = call(server, f"flow_runs/{flow_run}")["state"]
    assert shown["name"] == state and cause in shown["message"]
    if ending != "bad parameter":  # which Prefect refuses before the run has a log
        log = log_of(server, flow_run)
        assert cause in log and "Traceback" not in log


def test_arguments_by_position_mean_what_they_did(server, flow_runs, folder):
    [event] = events_of(server, flow_runs["by position"])
    assert list(outputs(folder / "out")) == ["a.md"]
    assert event["payload"]["report_dir"] == str(folder / "log")


def test_json_is_printed_by_a_flow_that_could_not_begin_a_report(server, folder):
    flags = ["--json", "--report-dir", "bad.jinja/r"]
    done = article_md("run", "in", *flags, cwd=folder, env=server)
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["state"], printed["run_id"]) == (1, "Failed", None)
    assert "bad.jinja/r" in printed["message"] and printed["message"] in done.stderr
