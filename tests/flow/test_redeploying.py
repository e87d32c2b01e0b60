"""What a deployment keeps when it is made again, and what its runs say of its schedule."""

import shutil
from dataclasses import replace
from types import SimpleNamespace
from uuid import uuid4

from prefect import get_client
from prefect.schedules import Cron
from prefect.variables import Variable

from article_md.run.config import FOLDERS, Settings
from article_md.run.parameters import RunParameters
from article_md_flows import deployed
from article_md_flows.publishing import publish
from article_md_flows.schedules import deployment_warnings
from support.articles import ROOT, save_many
from support.cli import prefect
from support.prefect_api import call, deployment, final_state, send, submit, wait_for
from support.servers import BIN, background


def serve(name, schedule=None, **given):
    said = []
    publish(name, schedule, Settings({"manifest": "in"} | given, FOLDERS), said.append)
    return said


def test_serve_keeps_a_description_and_takes_any_number_of_paths(server, connected):
    paths = [f"in/{'long-' * 20}{number}.json" for number in range(70)]
    serve("long", paths=paths)
    assert serve("long", paths=paths[1:], output_dir="md")[0].startswith("Changed paths")
    stored = deployment(server, "long")
    assert stored["description"].endswith("/md.")
    send(server, "PATCH", f"deployments/{stored['id']}", {"description": "Ask Ana."})
    for _ in range(2):
        assert "Kept the description, which was saved in the UI." in serve("long")
    assert deployment(server, "long")["description"] == "Ask Ana."


def test_serve_reads_the_record_of_the_last_release(server, connected):
    serve("old", retries=4)
    found = call(server, "variables/filter", sort="CREATED_DESC")[0]["name"]
    record = {"parameters": deployment(server, "old")["parameters"], "schedule": None}
    Variable.set(found, record, overwrite=True)
    assert serve("old") == ["Changed retries from 4 to 2."]


def test_a_run_is_told_only_of_a_schedule_that_it_would_fail(server, connected):
    serve("nightly", Cron("0 6 29 2 *"), tidy=True, output_dir="its-own")
    with get_client(sync_client=True) as client:
        run = client.read_flow_run(submit(server, deployment(server, "nightly")))
    usual = RunParameters.from_form(run.parameters)

    def warnings(**form):
        return list(deployment_warnings(run, replace(usual, **form)))

    [warning] = warnings(curate=True, template="body")
    assert "nightly will now fail, since it lacks --curate --template body" in warning
    for harmless in ({"curate": False}, {"dry_run": True}, {"limit": 1}, {"output_dir": "other"}):
        assert not warnings(**{"curate": True} | harmless)


def test_on_a_work_pool_the_form_runs_and_only_the_schedule_follows_the_file(
    server, connected, tmp_path, monkeypatch
):
    save_many(tmp_path / "articles", 3)
    (config := tmp_path / "article-md.toml").write_text('task_mode = "chunked"\nworkers = 1\n')
    pool = f"pool-{uuid4()}"
    call(server, "work_pools/", name=pool, type="process")
    shipped = shutil.copy(ROOT / "deployments/prefect.yaml", tmp_path)
    text = (tmp_path / shipped).read_text().replace("&daily daily", "&daily pooled")
    (tmp_path / shipped).write_text(text.replace("      name: article-md", f"      name: {pool}"))
    prefect(server, "deploy", "--name", "pooled", cwd=tmp_path)
    stored = deployment(server, "pooled")
    saved = stored["parameters"] | {"retries": 5, "workers": 2}
    send(server, "PATCH", f"deployments/{stored['id']}", {"parameters": saved})
    said = prefect(server, "deploy", "--name", "pooled", cwd=tmp_path)
    assert "Kept retries = 5" in said and "Replaced workers = 2" in said
    stored = deployment(server, "pooled")
    assert (stored["parameters"]["retries"], stored["parameters"]["workers"]) == (5, 1)

    config.write_text(f"{config.read_text()}prune = true")
    custom = submit(server, stored, curate=True)
    command, env = (
        [BIN / "prefect", "flow-run", "execute", custom],
        {"ARTICLE_MD_DATA": str(tmp_path)},
    )
    with background(command, server | env, tmp_path / "log", tmp_path):
        message = final_state(server, custom)["message"]
    assert call(server, f"flow_runs/{custom}")["parameters"]["prune"] is False
    assert "the schedule of pooled will now fail, since it lacks curate," in message
    assert "once with force" in message and "has new values for prune. Deploy again" in message

    wanted = {"deployment_id": {"any_": [stored["id"]]}, "tags": {"all_": ["auto-scheduled"]}}
    night = wait_for(lambda: call(server, "flow_runs/filter", flow_runs=wanted), "a night")[0]["id"]
    monkeypatch.setattr(deployed, "flow_run", SimpleNamespace(id=night))
    deployed.follow_settings(**stored["pull_steps"][1]["article_md_flows.deployed.follow_settings"])
    followed = call(server, f"flow_runs/{night}")["parameters"]
    assert (followed["prune"], followed["retries"]) == (True, 5)
