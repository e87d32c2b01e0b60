"""Running the flow once from this process, on the configured server or a temporary one."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

import httpx
from prefect.events.worker import EventsWorker
from prefect.exceptions import Pause
from prefect.logging.handlers import APILogWorker
from prefect.settings import (
    PREFECT_API_URL,
    get_current_settings,
    temporary_settings,
)

from article_md.run.parameters import RunParameters
from article_md.run.watcher import Watcher
from article_md_flows import ui
from article_md_flows.convert import convert_articles
from article_md_flows.server_check import bypass_proxy_on_loopback, check_server
from article_md_flows.temporary_server import temporary_server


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
        check_server(", or use --no-prefect")
        yield
        return
    print("Starting Prefect's temporary server (--no-prefect starts at once)", file=sys.stderr)
    with temporary_server(settings.home) as url, temporary_settings({PREFECT_API_URL: url}):
        bypass_proxy_on_loopback(url)
        yield
