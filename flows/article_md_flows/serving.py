"""Serving a deployment that follows the settings file."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import httpx
from prefect import get_client, serve
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings

from article_md import storage
from article_md.model.errors import RunError
from article_md.model.text import printable
from article_md.run.config import Settings
from article_md_flows.publishing import publish
from article_md_flows.server_check import check_server

# The waits double, so ten retries last half an hour. Prefect's own five last a minute.
_PATIENT_RETRIES = 10
_POLL_SECONDS = 2


def serve_flow(name: str, cron: str | None, timezone: str, read: Callable[[], Settings]) -> None:
    """Serve until interrupted, one run at a time. `read` gives the settings as they are now."""
    try:
        schedule = Cron(cron, timezone=timezone) if cron else None
    except ValueError as error:
        raise RunError(f"{str(error).rstrip('.')}. Try, say, --cron '0 6 * * *'.") from None
    check_server()
    settings = read()
    _check_manifest(settings.parameters().manifest)
    deployment = publish(name, schedule, settings, _say)
    following = (settings, read, lambda edited: publish(name, schedule, edited, _say))
    threading.Thread(target=_follow_edits, args=following, daemon=True).start()
    try:
        # The runs inherit this, so one that ends while the server is away can still record it.
        with temporary_settings(set_defaults={PREFECT_CLIENT_MAX_RETRIES: _PATIENT_RETRIES}):
            serve(deployment, limit=1, pause_on_shutdown=False)
    except Exception:
        check_server()  # if the server is the cause, say so in one line
        raise
    finally:
        # Prefect would pause it with those retries, and so be slow to stop without a server.
        with suppress(httpx.HTTPError, ObjectNotFound), get_client(sync_client=True) as client:
            client.pause_deployment(client.read_deployment_by_name(deployment.full_name).id)


def _follow_edits(
    settings: Settings, read: Callable[[], Settings], apply: Callable[[Settings], object]
) -> None:
    complaint = ""
    while True:
        time.sleep(_POLL_SECONDS)
        try:
            if (edited := read()) != settings:
                apply(edited)
                settings = edited
                _say("The deployment now has the edited settings.")
            complaint = ""
        except Exception as error:  # a slip in the file, or a server that is away, may pass
            if str(error) != complaint:
                _say(f"Warning: the deployment keeps its settings for now. {error}")
            complaint = str(error)


def _check_manifest(manifest: str | None) -> None:
    """Warn of a missing manifest. A crawler may still make it before the first run."""
    if not manifest:
        return
    files = storage.at(address := storage.place(manifest))
    with suppress(OSError):
        if not (files.is_readable_file(address) or files.is_folder(address)):
            _say(f"Warning: the manifest {address} is not there yet.")


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)
