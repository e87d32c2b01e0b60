"""Starting the flow from this process: once, or as a served deployment."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import cast

import httpx
from prefect import get_client, serve
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.deployments.runner import RunnerDeployment
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.schedules import Cron
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings
from prefect.types.entrypoint import EntrypointType

from article_md import storage
from article_md.errors import RunError
from article_md.run.parameters import RunParameters
from article_md.run.watcher import Watcher
from article_md.text import printable
from article_md_flows.convert import convert_articles, flow_for
from article_md_flows.temporary_server import temporary_server

_START_A_SERVER = (
    "Start one in another terminal with `prefect server start`, then point this one at it "
    "with `export PREFECT_API_URL=http://127.0.0.1:4200/api`"
)


def run_flow(parameters: RunParameters, terminal: Watcher) -> str:
    """Returns the flow's last message, for a run that ended before the terminal got a summary."""
    with _server():
        try:
            message = flow_for(terminal)(**asdict(parameters), return_state=True).message
        except httpx.HTTPError as error:
            message = f"The Prefect server failed ({error!r:.100}). Try again, or use --no-prefect."
        # Prefect would do this at exit, when a temporary server is gone.
        APILogWorker.drain_all()
        EventsWorker.drain_all()
    return message or "The flow ended before it began a report."


@contextmanager
def _server() -> Iterator[None]:
    settings = get_current_settings()
    if settings.api.url:
        _check_server(f"{_START_A_SERVER}, or use --no-prefect.")
        yield
        return
    print("Starting Prefect's temporary server (--no-prefect starts at once)", file=sys.stderr)
    with temporary_server(settings.home) as url, temporary_settings({PREFECT_API_URL: url}):
        yield


def _check_server(remedy: str) -> None:
    url = get_current_settings().api.url
    if not url:
        raise RunError(f"No Prefect server is configured. {remedy}")
    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            where = storage.without_credentials(url)
            raise RunError(f"No Prefect server answers at {where} ({error!s:.80}). {remedy}")


def serve_flow(parameters: RunParameters, name: str, cron: str | None, timezone: str) -> None:
    """Serve a deployment until interrupted."""
    try:
        schedule = Cron(cron, timezone=timezone) if cron else None
    except ValueError as error:
        raise RunError(f"{str(error).rstrip('.')}. Try, say, --cron '0 6 * * *'.") from None
    _check_server(f"{_START_A_SERVER}.")
    # The UI then shows where the files really are.
    places = ("manifest", "output_dir", "report_dir", "input_root")
    values = asdict(parameters)
    values |= {key: storage.place(values[key]) for key in places if values[key]}
    manifest, files = values["manifest"], storage.at(values["manifest"])
    with suppress(OSError):  # only a warning, because a crawler may make it before the first run
        if not (files.is_readable_file(manifest) or files.is_folder(manifest)):
            print(f"Warning: the manifest {printable(manifest)} is not there yet.", file=sys.stderr)
    one_at_a_time = ConcurrencyLimitConfig(
        limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
    )
    deployment = convert_articles.to_deployment(
        name,
        schedule=schedule,
        parameters=values,
        concurrency_limit=one_at_a_time,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    serve(cast(RunnerDeployment, deployment))
