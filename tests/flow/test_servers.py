"""A run with no server, and with one that is silent, refuses, goes away or restarts."""

from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from urllib.parse import urlsplit

import psutil
import pytest

from support.articles import EXAMPLES, last_run, outputs, read_table, save_many
from support.cli import COMMAND, article_md, start_run, wait_for_outputs, with_faults
from support.prefect_api import deployment, deployment_with_a_stuck_slot, final_state, submit
from support.proxy import proxy
from support.servers import PrefectServer, background, clean_env, free_port, wait_for

LOGIN = "desk:dummy-password"


def behind_a_dead_proxy(env):
    direct = {name: value for name, value in env.items() if not name.lower().endswith("_proxy")}
    return direct | {"HTTP_PROXY": f"http://127.0.0.1:{free_port()}"}


def test_the_temporary_server_starts_and_ends_quietly_whatever_the_proxy(tmp_path):
    env = behind_a_dead_proxy(clean_env(PREFECT_HOME=tmp_path / "home"))
    done = article_md("run", EXAMPLES / "manifest.txt", cwd=tmp_path, env=env)
    assert done.returncode == 0
    assert done.stderr.startswith("Starting Prefect's temporary") and done.stderr.count("\n") == 1
    assert len(outputs(tmp_path / "markdown")) == 11
    assert last_run(tmp_path / "reports")[0]["flow_run_name"]
    assert not [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(tmp_path)]


@pytest.mark.parametrize(("command", "is_configured"), [("serve", False), ("run", True)])
def test_with_no_server_it_says_how_to_start_one(tmp_path, command, is_configured):
    env = clean_env(PREFECT_HOME=tmp_path / "home")
    if is_configured:
        env["PREFECT_API_URL"] = f"http://127.0.0.1:{free_port()}/api"
    done = article_md(command, "in", cwd=tmp_path, env=env)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "`prefect server start`" in done.stderr and "PREFECT_API_URL=" in done.stderr


def test_finished_work_is_reported_when_the_server_goes_away(server, tmp_path):
    save_many(tmp_path / "in", 200)
    with ExitStack() as link:
        port = link.enter_context(proxy(urlsplit(server["PREFECT_API_URL"]).port))
        env = with_faults(server | {"PREFECT_API_URL": f"http://127.0.0.1:{port}/api"}, delay=0.05)
        with start_run(tmp_path, env) as process:
            wait_for_outputs(tmp_path)
            link.close()
            assert process.wait(120) == 0
    run, rows = last_run(tmp_path / "reports")
    assert (run["state"], run["converted"], len(rows)) == ("Completed", 200, 200)
    log = (tmp_path / "run.log").read_text()
    assert "may have missed the end" in log and "Traceback" not in log and "ERROR" not in log


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """A server that asks for a password, and that these tests may kill."""
    settings = {"PREFECT_SERVER_API_AUTH_STRING": LOGIN, "PREFECT_SERVER_UI_ENABLED": "false"}
    with PrefectServer(tmp_path_factory.mktemp("own"), **settings) as server:
        server.start()
        yield server


@pytest.mark.parametrize(
    ("command", "login"), [("run", {}), ("serve", {"PREFECT_API_AUTH_STRING": "desk:mistyped"})]
)
def test_refused_credentials_are_named_in_one_line(own_server, tmp_path, command, login):
    done = article_md(command, "in", cwd=tmp_path, env=behind_a_dead_proxy(own_server.env | login))
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "401 Unauthorized" in done.stderr and "PREFECT_API_AUTH_STRING" in done.stderr
    assert "mistyped" not in done.stderr


@contextmanager
def serving(folder, env):
    """`serve`, once it has registered. The block's end kills it and all below it outright."""
    log = folder / "serve.log"
    log.write_text("")
    env = with_faults(behind_a_dead_proxy(env), delay=0.05)
    env |= {"PREFECT_RUNNER_POLL_FREQUENCY": "1"}
    with background([COMMAND, "serve", "in", "--workers", 1], env, log, folder) as process:
        wait_for(lambda: "being served" in log.read_text(), "serve")
        try:
            yield process
        finally:
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()


def test_a_served_deployment_outlives_a_stuck_limit_a_reboot_and_a_restart(own_server, tmp_path):
    env = own_server.env | {"PREFECT_API_AUTH_STRING": LOGIN}
    runs = partial(read_table, tmp_path / "reports", "runs")
    save_many(tmp_path / "in", 80)
    deployment_with_a_stuck_slot(env, "article-md")

    with serving(tmp_path, env):
        served = deployment(env, "article-md")
        assert served["global_concurrency_limit"] is None
        submit(env, served)
        wait_for_outputs(tmp_path, 1)
        own_server.kill()
    written = len(list(tmp_path.glob("markdown/*.md")))
    assert written < 80

    own_server.start()
    with serving(tmp_path, env) as process:
        full = submit(env, served)
        one_path = submit(env, served, paths="0079.json")
        wait_for_outputs(tmp_path, written + 1)
        own_server.kill()
        assert runs()[-1]["state"] == "Running"
        wait_for(lambda: runs()[-1]["finished_at"], "the run's report")
        own_server.start()
        assert [final_state(env, run)["name"] for run in (full, one_path)] == ["Completed"] * 2
        assert process.poll() is None

    killed, first, second = runs()
    assert killed["finished_at"] is None and first["finished_at"] < second["started_at"]
    assert (first["converted"] + first["unchanged"], second["unchanged"]) == (80, 1)
