"""A run with no server, and with one that is silent, refuses or goes away."""

from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil
import pytest
from prefect.settings import temporary_settings

from article_md.model.errors import RunError
from article_md_flows.server_check import check_server
from support.articles import EXAMPLES, last_run, outputs, save_many
from support.cli import article_md, start_run, wait_for_outputs, with_faults
from support.proxy import proxy
from support.servers import clean_env, free_port, skip_if_quick


def behind_a_dead_proxy(env):
    direct = {name: value for name, value in env.items() if not name.lower().endswith("_proxy")}
    return direct | {"HTTP_PROXY": f"http://127.0.0.1:{free_port()}"}


def test_the_temporary_server_starts_and_ends_quietly_whatever_the_proxy(tmp_path):
    skip_if_quick()
    env = behind_a_dead_proxy(clean_env(PREFECT_HOME=tmp_path / "home"))
    done = article_md("run", EXAMPLES / "manifest.txt", "--limit", 2, cwd=tmp_path, env=env)
    assert done.returncode == 0
    assert done.stderr.startswith("Starting Prefect's temporary") and done.stderr.count("\n") == 1
    assert len(outputs(tmp_path / "markdown")) == 2
    assert last_run(tmp_path / "reports")[0]["flow_run_name"]
    assert not [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(tmp_path)]


@pytest.mark.parametrize("is_configured", [False, True])
def test_with_no_server_it_says_how_to_start_one(is_configured):
    url = f"http://127.0.0.1:{free_port()}/api" if is_configured else None
    with (
        temporary_settings({"PREFECT_API_URL": url}),
        pytest.raises(RunError, match=r"`prefect server start`.*PREFECT_API_URL="),
    ):
        check_server()


def test_refused_credentials_are_named_and_not_repeated(server):
    refusing = proxy(urlsplit(server["PREFECT_API_URL"]).port, refuse=lambda *_: (401, "No"))
    with refusing as port:
        url = f"http://127.0.0.1:{port}/api"
        with (
            temporary_settings({"PREFECT_API_URL": url, "PREFECT_API_AUTH_STRING": "me:mistyped"}),
            pytest.raises(RunError, match=r"\(401 .*PREFECT_API_AUTH_STRING") as refusal,
        ):
            check_server()
    assert "mistyped" not in str(refusal.value)


def test_finished_work_is_reported_when_the_server_goes_away(server, tmp_path):
    save_many(tmp_path / "in", 60)
    with ExitStack() as link:
        port = link.enter_context(proxy(urlsplit(server["PREFECT_API_URL"]).port))
        env = with_faults(server | {"PREFECT_API_URL": f"http://127.0.0.1:{port}/api"}, delay=0.05)
        with start_run(tmp_path, env) as process:
            wait_for_outputs(tmp_path)
            link.close()
            assert process.wait(120) == 0
    run, rows = last_run(tmp_path / "reports")
    assert (run["state"], run["converted"], len(rows)) == ("Completed", 60, 60)
    log = (tmp_path / "run.log").read_text()
    assert "may have missed the end" in log and "Traceback" not in log and "ERROR" not in log
