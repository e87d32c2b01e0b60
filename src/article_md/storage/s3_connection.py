"""This process's S3 client, which follows the usual AWS settings as they change."""

import errno
import os
import threading
from contextlib import suppress
from functools import lru_cache
from typing import Any

import botocore.session
from botocore.config import Config

from article_md.storage.faults import CredentialsError

REMEDY = "Renew or correct them (AWS_PROFILE, or AWS_ACCESS_KEY_ID and its secret), and run again"

# A server that has gone silent costs two timeouts and a pause: under 20 seconds.
_ATTEMPTS, _CONNECT_SECONDS, _READ_SECONDS = 2, 5, 8
_FILES = {"AWS_CONFIG_FILE": "~/.aws/config", "AWS_SHARED_CREDENTIALS_FILE": "~/.aws/credentials"}

_connecting = threading.Lock()


def client() -> Any:
    # A provider of credentials fails in its own way and may quote a secret, so only name its error.
    try:
        with _connecting:
            session = _session(os.getpid(), _settings())
            credentials = session.get_credentials()
    except Exception as error:
        cause = f"The AWS credentials cannot be loaded ({type(error).__name__})"
        raise CredentialsError(errno.EACCES, f"{cause}. {REMEDY}") from None
    if not credentials:
        remedy = "Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and its secret"
        raise CredentialsError(errno.EACCES, f"No AWS credentials were found. {remedy}")
    try:
        keys = credentials.get_frozen_credentials()  # refreshes them, if that is due
    except Exception as error:  # whatever issues them may be back in a moment
        cause = f"The AWS credentials cannot be refreshed ({type(error).__name__})"
        raise OSError(errno.EAGAIN, f"{cause}. {REMEDY}") from None
    with _connecting:
        return _client(session, keys)


def forget() -> None:
    """Make the next request load its credentials afresh."""
    _session.cache_clear()


def _settings() -> tuple[object, ...]:
    """A value that changes with the AWS variables and files, which botocore reads only once."""
    found: list[object] = [(n, os.environ[n]) for n in os.environ if n.startswith("AWS_")]
    for name, usual in _FILES.items():
        with suppress(OSError):
            status = os.stat(os.path.expanduser(os.environ.get(name, usual)))
            found.append((status.st_size, status.st_mtime_ns))
    return tuple(found)


@lru_cache(maxsize=1)
def _session(process_id: int, settings: object) -> Any:
    """One for each process, because a forked one must not share its parent's connections."""
    return botocore.session.get_session()


@lru_cache(maxsize=1)
def _client(session: Any, keys: Any) -> Any:
    config = Config(
        connect_timeout=_CONNECT_SECONDS,
        read_timeout=_READ_SECONDS,
        retries={"total_max_attempts": session.get_config_variable("max_attempts") or _ATTEMPTS},
        max_pool_connections=64,
        # Google Cloud Storage, among others, refuses botocore's own checksums.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    return session.create_client(
        "s3",
        aws_access_key_id=keys.access_key,
        aws_secret_access_key=keys.secret_key,
        aws_session_token=keys.token,
        config=config,
    )
