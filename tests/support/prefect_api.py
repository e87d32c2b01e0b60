"""Reading a Prefect server's REST API."""

from functools import cache, partial

import httpx

from support import servers

wait_for = partial(servers.wait_for, pause=0.2)  # each look costs the server a query


@cache
def _client():
    """One for all calls, since making one takes longer than a call."""
    return httpx.Client(timeout=60, limits=httpx.Limits(max_keepalive_connections=0))


def send(server, method, path, body=None):
    def answered():
        reply = _client().request(method, f"{server['PREFECT_API_URL']}/{path}", json=body)
        # The server's way to say that SQLite is busy. Prefect's own client tries again too.
        return reply if reply.status_code != 503 else None

    return wait_for(answered, f"an answer to {path}").raise_for_status()


def call(server, path, **body):
    return send(server, "POST" if body else "GET", path, body or None).json()


def of_run(server, kind, flow_run_id):
    """A flow run's task_runs, artifacts or logs."""
    return call(server, f"{kind}/filter", **{kind: {"flow_run_id": {"any_": [flow_run_id]}}})


def log_of(server, flow_run_id, awaited=""):
    """The log, once it holds the awaited words."""

    def holding():
        log = "\n".join(line["message"] for line in of_run(server, "logs", flow_run_id))
        return awaited in log and [log]

    return wait_for(holding, f"{awaited!r} in the log")[0]


def summary_of(server, flow_run_id):
    artifacts = of_run(server, "artifacts", flow_run_id)
    [summary] = [artifact["data"] for artifact in artifacts if artifact["type"] == "markdown"]
    return summary


def events_of(server, flow_run_id, name="article-md.run.finished"):
    """Waits for the first."""
    about_run = {"id": [f"prefect.flow-run.{flow_run_id}"]}
    wanted = {"event": {"name": [name]}, "any_resource": about_run}
    return wait_for(lambda: call(server, "events/filter", filter=wanted)["events"], name)


def event_of(server, flow_run_id):
    """The one event that ends the run, by its link: Prefect relates a hook's to other runs too."""
    link = server["PREFECT_API_URL"].replace("api", f"runs/flow-run/{flow_run_id}")

    def its_own():
        return [one for one in events_of(server, flow_run_id) if one["payload"]["url"] == link]

    [event] = wait_for(its_own, "the run's event")
    return event


def finished_tasks(server, flow_run_id, count):
    def all_recorded():
        runs = of_run(server, "task_runs", flow_run_id)
        done = {run["name"]: run for run in runs if run["state_type"] in ("COMPLETED", "FAILED")}
        return done if len(done) >= count else None

    return wait_for(all_recorded, f"{count} finished task runs")


def deployment(server, name):
    found = call(server, "deployments/filter", deployments={"name": {"any_": [name]}})
    return found[0] if found else None


def deployment_with_a_stuck_slot(server, name):
    """Register one with a concurrency limit of 1, which a run that will never end has taken."""
    stuck = call(
        server,
        "deployments/",
        name=name,
        flow_id=call(server, "flows/", name="convert-articles")["id"],
        concurrency_limit=1,
        concurrency_options={"collision_strategy": "CANCEL_NEW"},
    )
    call(server, f"flow_runs/{submit(server, stuck)}/set_state", state={"type": "PENDING"})
    assert deployment(server, name)["global_concurrency_limit"]["active_slots"] == 1


def submit(server, deployment, **parameters):
    path = f"deployments/{deployment['id']}/create_flow_run"
    return call(server, path, parameters=parameters)["id"]


def final_state(server, flow_run_id):
    def ended():
        state = call(server, f"flow_runs/{flow_run_id}")["state"]
        return state["type"] in ("COMPLETED", "FAILED", "CRASHED", "CANCELLED") and state

    return wait_for(ended, "the end of the flow run")
