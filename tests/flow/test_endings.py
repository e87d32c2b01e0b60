"""However a run ends, it emits one event with its cause and a link."""

import json

from support.articles import article, save, save_many
from support.cli import article_md
from support.prefect_api import call, event_of, log_of, summary_of

# The flow's parameters, its state, and words of its message.
ENDINGS = {
    "bad parameter": ({"max_failure_rate": 2}, "Failed", "max_failure_rate"),
    "nothing given": ({"manifest": None}, "Failed", "Give a manifest"),
    "no manifest": ({"manifest": "absent.txt"}, "Failed", "absent.txt"),
    "unwritable reports": ({"report_dir": "bad.jinja/r"}, "Failed", "bad.jinja/r"),
    "bad template": ({"template": "bad.jinja"}, "Failed", "bad.jinja, line 1"),
    "too few files": ({"min_files": 2}, "Failed", "where min_files is 2"),
    "dry run": ({"dry_run": True, "min_files": 2}, "Failed", "Dry run: 1 would be converted."),
}


def test_the_event_the_state_and_the_log_say_how_it_ended(server, run_flow, tmp_path):
    save(tmp_path / "in/a.json")
    (tmp_path / "bad.jinja").write_text("{% if %}")
    usual = {"manifest": "in", "task_mode": "chunked"}
    runs = {
        name: run_flow(**usual | {"output_dir": name} | parameters)
        for name, (parameters, _, _) in ENDINGS.items()
    }
    for name, (_, state, cause) in ENDINGS.items():
        event = event_of(server, runs[name])
        labels, payload = event["resource"], event["payload"]
        assert labels["article-md.state"] == payload["state"] == state, name
        expected = ("partial", "false") if name == "dry run" else ("whole", "true")
        assert (labels["article-md.scope"], labels["article-md.alert"]) == expected, name
        assert cause in payload["message"] and "--" not in payload["message"]
        shown = call(server, f"flow_runs/{runs[name]}")["state"]
        assert shown["name"] == state and cause in shown["message"]
        if name != "bad parameter":  # which Prefect refuses before the run has a log
            assert "Traceback" not in log_of(server, runs[name], cause)


def test_only_new_failures_alert_and_a_remedy_is_told_how_to_last(server, run_flow, tmp_path):
    save_many(tmp_path / "in", 10)
    save(tmp_path / "in/empty.json", article("") | {"readability": {"cleaned_html": "<p>Sim.</p>"}})
    first, second, retry, *later = (
        run_flow("in", task_mode="chunked", **parameters)
        for parameters in ({}, {}, {"only_failed": True, "fallback_extractor": True}, {}, {})
    )
    events = [event_of(server, run)["resource"] for run in (first, second, retry, later[1])]
    assert [event["article-md.alert"] for event in events] == ["true", "false", "false", "false"]
    assert events[1]["article-md.state"] == "CompletedWithFailures"
    assert "last good" not in log_of(server, second, "empty.json: convert: empty_body")
    assert "article-md.toml" in log_of(server, retry, "will not use fallback_extractor")
    for run in later:
        assert "keep their last good document: 1. If an option" in summary_of(server, run)


def test_json_is_printed_by_a_flow_that_could_not_begin_a_report(server, tmp_path):
    save(tmp_path / "in/a.json")
    flags = ["--json", "--report-dir", "in/a.json/r"]
    done = article_md("run", "in", *flags, cwd=tmp_path, env=server)
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["state"], printed["run_id"]) == (1, "Failed", None)
    assert "a.json/r" in printed["message"] and printed["message"] in done.stderr
