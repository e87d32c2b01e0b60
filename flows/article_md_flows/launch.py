"""Starting the flow from this process: once, or as a served deployment."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import cast
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx
from prefect import get_client, serve
from prefect.deployments.runner import RunnerDeployment
from prefect.events.worker import EventsWorker
from prefect.exceptions import ObjectNotFound, Pause
from prefect.logging.handlers import APILogWorker
from prefect.schedules import Cron
from prefect.settings import (
    PREFECT_API_URL,
    PREFECT_CLIENT_MAX_RETRIES,
    get_current_settings,
    temporary_settings,
)
from prefect.types.entrypoint import EntrypointType

from article_md import storage
from article_md.model.errors import RunError
from article_md.model.options import built_in_template
from article_md.model.text import printable
from article_md.run.parameters import RunParameters
from article_md.run.watcher import Watcher
from article_md_flows import ui
from article_md_flows.convert import convert_articles
from article_md_flows.temporary_server import temporary_server

_START_A_SERVER = (
    "Start one in another terminal with `prefect server start`, then point this one at it "
    "with `export PREFECT_API_URL=http://127.0.0.1:4200/api`"
)
# The waits double, so ten retries last half an hour. Prefect's own five last a minute.
_PATIENT_RETRIES = 10


def run_flow(parameters: RunParameters, terminal: Watcher) -> str:
    """Returns the flow's last message, for a run that ended before the terminal got a summary."""
    ui.terminal.set(terminal)
    with _server():
        try:
            message = convert_articles(**asdict(parameters), return_state=True).message
        except httpx.HTTPError as error:
            message = f"The Prefect server failed ({error!r:.100}). Try again, or use --no-prefect."
        except Pause:
            message = "The run was paused."
        finally:  # Prefect would do this at exit, when a temporary server is gone
            APILogWorker.drain_all()
            EventsWorker.drain_all()
    return message or "The flow ended before it began a report."


@contextmanager
def _server() -> Iterator[None]:
    settings = get_current_settings()
    if settings.api.url:
        _bypass_proxy_on_loopback(settings.api.url)
        _check_server(f"{_START_A_SERVER}, or use --no-prefect.")
        yield
        return
    print("Starting Prefect's temporary server (--no-prefect starts at once)", file=sys.stderr)
    with temporary_server(settings.home) as url, temporary_settings({PREFECT_API_URL: url}):
        _bypass_proxy_on_loopback(url)
        yield


def _bypass_proxy_on_loopback(url: str) -> None:
    """A proxy cannot reach this machine's loopback. Prefect's clients read only the environment."""
    proxies = getproxies()
    address = urlsplit(url)
    is_loopback = address.hostname in ("127.0.0.1", "localhost")
    if is_loopback and proxies and proxies.get("no") != "*":
        hosts = [proxies.get("no"), address.netloc.rpartition("@")[2]]
        os.environ["no_proxy"] = ",".join(filter(None, hosts))  # it outranks NO_PROXY


def _check_server(remedy: str) -> None:
    url = get_current_settings().api.url
    if not url:
        raise RunError(f"No Prefect server is configured. {remedy}")
    where = storage.without_credentials(url)
    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)  # the health check would pass without credentials
    except httpx.HTTPStatusError as error:
        status = f"{error.response.status_code} {error.response.reason_phrase}"
        if error.response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            raise RunError(
                f"The Prefect server at {where} wants other credentials ({status}). Set "
                "PREFECT_API_AUTH_STRING to its user:password, or PREFECT_API_KEY for Cloud."
            ) from None
        raise RunError(f"No Prefect server answers at {where} ({status}). {remedy}") from None
    except httpx.HTTPError as error:
        raise RunError(f"No Prefect server answers at {where} ({error!s:.80}). {remedy}") from None


def serve_flow(parameters: RunParameters, name: str, cron: str | None, timezone: str) -> None:
    """Serve a deployment until interrupted."""
    try:
        schedule = Cron(cron, timezone=timezone) if cron else None
    except ValueError as error:
        raise RunError(f"{str(error).rstrip('.')}. Try, say, --cron '0 6 * * *'.") from None
    _bypass_proxy_on_loopback(get_current_settings().api.url or "")
    _check_server(f"{_START_A_SERVER}.")
    # The UI then shows where the files really are.
    places = ["manifest", "output_dir", "report_dir", "input_root", "site_rules"]
    if not built_in_template(parameters.template):
        places.append("template")
    values = asdict(parameters)
    values |= {key: storage.place(values[key]) for key in places if values[key]}
    manifest, files = values["manifest"], storage.at(values["manifest"])
    with suppress(OSError):  # only a warning, because a crawler may make it before the first run
        if not (files.is_readable_file(manifest) or files.is_folder(manifest)):
            print(f"Warning: the manifest {printable(manifest)} is not there yet.", file=sys.stderr)
    deployment = convert_articles.to_deployment(
        name,
        schedule=schedule,
        parameters=values,
        # The server's limit is a lease, which a restart strands. None also clears an earlier one.
        concurrency_limit=None,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    _serve_one_run_at_a_time(cast(RunnerDeployment, deployment))


def _serve_one_run_at_a_time(deployment: RunnerDeployment) -> None:
    try:
        # The runs inherit this, so one that ends while the server is away can still record it.
        with temporary_settings(set_defaults={PREFECT_CLIENT_MAX_RETRIES: _PATIENT_RETRIES}):
            serve(deployment, limit=1, pause_on_shutdown=False)
    except Exception:
        _check_server(f"{_START_A_SERVER}.")  # if the server is the cause, say so in one line
        raise
    finally:
        # Prefect would pause it with those retries, and so be slow to stop without a server.
        with suppress(httpx.HTTPError, ObjectNotFound), get_client(sync_client=True) as client:
            client.pause_deployment(client.read_deployment_by_name(deployment.full_name).id)
