"""Making sure that the configured Prefect server answers, and saying why it does not."""

import os
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx
from prefect import get_client
from prefect.settings import get_current_settings

from article_md import storage
from article_md.model.errors import RunError

_START_A_SERVER = (
    "Start one in another terminal with `prefect server start`, then point this one at it "
    "with `export PREFECT_API_URL=http://127.0.0.1:4200/api`"
)


def bypass_proxy_on_loopback(url: str) -> None:
    """A proxy cannot reach this machine's loopback. Prefect's clients read only the environment."""
    proxies = getproxies()
    address = urlsplit(url)
    is_loopback = address.hostname in ("127.0.0.1", "localhost")
    if is_loopback and proxies and proxies.get("no") != "*":
        hosts = [proxies.get("no"), address.netloc.rpartition("@")[2]]
        os.environ["no_proxy"] = ",".join(filter(None, hosts))  # it outranks NO_PROXY


def check_server(alternative: str = "") -> None:
    """Raise RunError unless the Prefect server answers."""
    remedy = f"{_START_A_SERVER}{alternative}."
    url = get_current_settings().api.url
    if not url:
        raise RunError(f"No Prefect server is configured. {remedy}")
    bypass_proxy_on_loopback(url)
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
