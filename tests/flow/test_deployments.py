"""The files in deployments/: prefect.yaml on a worker and in a container, and systemd's units."""

import json
import shlex
import shutil
import subprocess
import tempfile
from types import SimpleNamespace

import httpx
import pytest

from article_md.model.errors import RunError
from article_md.run.parameters import RunParameters
from article_md_cli.arguments import parse_arguments
from article_md_flows.deployed import check_deployed_run
from support.articles import EXAMPLES, ROOT, read_table, save_many
from support.cli import prefect, wait_for_outputs, with_faults, workers_of
from support.prefect_api import (
    call,
    deployment,
    deployment_with_a_stuck_slot,
    event_of,
    final_state,
    submit,
)
from support.servers import BIN, background, wait_for


@pytest.fixture(scope="module")
def manual(server, tmp_path_factory):
    """The deployment, made over one whose concurrency limit is stuck."""
    desk = tmp_path_factory.mktemp("desk")
    (desk / "article-md.toml").write_text("prune = true\nretries = 4\nfile_timeout = 90")
    deployment_with_a_stuck_slot(server, "manual")
    call(server, "work_pools/", name="article-md", type="process")
    shipped = shutil.copy(ROOT / "deployments/prefect.yaml", desk)
    prefect(server, "deploy", "--all", "--prefect-file", shipped, cwd=desk)
    assert str(desk) not in json.dumps(deployment(server, "manual"))
    return deployment(server, "manual")


def test_the_shipped_deployments_have_the_settings_and_check_a_form(server, manual):
    daily = deployment(server, "daily")
    assert daily["schedules"][0]["schedule"]["timezone"] and not manual["schedules"]
    assert daily["parameters"]["retries"] == 4 and not manual["global_concurrency_limit"]
    assert daily["description"] == "Converts articles to markdown every morning."
    with pytest.raises(httpx.HTTPStatusError):
        submit(server, manual, max_failure_rate=2)


def test_a_workers_runs_take_turns_and_say_that_they_were_cancelled_or_killed(
    server, manual, tmp_path
):
    save_many(tmp_path / "in", 400)
    (tmp_path / "article-md.toml").write_text('manifest = "in"\nretries = 5\ntidy = true')
    (tmp_path / "flows").mkdir()
    for module in ("tasks.py", "flows/__init__.py"):
        (tmp_path / module).write_text("raise SystemExit('the user module was imported')")
    env = with_faults(server, delay=0.3) | {"ARTICLE_MD_DATA": str(tmp_path)}
    env["PREFECT_WORKER_QUERY_SECONDS"] = "1"
    form = {"manifest": "in", "workers": 1}
    first, log = submit(server, manual, **form, file_timeout=70), tmp_path / "log"
    with background(
        [BIN / "prefect", "worker", "start", "--pool", "article-md"], env, log, "/"
    ) as worker:
        wait_for_outputs(tmp_path, 1)
        second = submit(server, deployment(server, "daily"), **form)
        wait_for(lambda: "Waiting for another run" in log.read_text(), "the second run")
        call(server, f"flow_runs/{first}/set_state", state={"type": "CANCELLING"})
        cancelled = event_of(server, first)["payload"]
        assert final_state(server, first)["type"] == "CANCELLED"

        wait_for_outputs(tmp_path, cancelled["converted"] + 1)
        [converter] = workers_of(worker)
        converter.parent().kill()
        assert final_state(server, second)["type"] == "CRASHED"
        killed = event_of(server, second)["payload"]
    assert (cancelled["state"], killed["state"]) == ("Cancelled", "Crashed")
    assert cancelled["message"].endswith("Cancelled from Prefect.") and killed["message"]
    runs = read_table(tmp_path / "reports", "runs")
    assert [run["deployment_name"] for run in runs] == ["manual", "daily"]
    used = json.loads(runs[0]["parameters"])  # as in the form, whatever the file says now
    assert (used["tidy"], used["retries"], used["file_timeout"]) == (False, 4, 70)


def test_a_container_refuses_to_write_in_its_temporary_folder(server, manual, tmp_path):
    run = submit(server, manual, manifest=str(EXAMPLES / "articles"))
    command = [BIN / "prefect", "flow-run", "execute", run]  # as a container's
    with background(command, server, tmp_path / "log", tmp_path):
        refused = final_state(server, run)
    assert refused["type"] == "FAILED" and "with ARTICLE_MD_DATA set" in refused["message"]
    assert "Traceback" not in (tmp_path / "log").read_text()


@pytest.mark.parametrize(
    ("folder", "data", "cause"),
    [
        ("tmp12prefect", "", "with ARTICLE_MD_DATA set"),
        ("prefect-flow-run-12/clone", "", "with ARTICLE_MD_DATA set"),
        ("tmp12prefect", "/srv/nwes", "DATA is /srv/nwes"),
        ("news", "", "unknown key 'prun'"),
    ],
)
def test_a_worker_in_no_fit_place_says_so(tmp_path, monkeypatch, folder, data, cause):
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "article-md.toml").write_text("prun = false")
    monkeypatch.chdir(tmp_path / folder)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("ARTICLE_MD_DATA", data)
    run = SimpleNamespace(deployment_id=1, work_pool_name="article-md")
    with pytest.raises(RunError, match=cause):
        check_deployed_run(RunParameters(manifest="/srv/in"), run)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_finds_no_fault_in_the_units(tmp_path):
    for unit in (*ROOT.glob("deployments/*.service"), *ROOT.glob("deployments/*.timer")):
        text = unit.read_text().replace("/opt/article-md/.venv/bin", str(BIN))
        (tmp_path / unit.name).write_text(text)
    units = sorted(tmp_path.iterdir())
    done = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    ours = [line for line in done.stderr.splitlines() if any(u.name in line for u in units)]
    assert (len(units), done.returncode, ours) == (4, 0, [])


@pytest.mark.parametrize("command", ["run", "serve"])
def test_the_units_give_flags_that_exist(command, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    unit = (ROOT / f"deployments/article-md-{command}.service").read_text()
    _, *words = shlex.split(unit.partition("ExecStart=")[2].splitlines()[0])
    assert parse_arguments(words).command == command
    assert "OOMPolicy=continue" in unit.splitlines()
