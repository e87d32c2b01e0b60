"""Requests to S3, set up by the usual AWS settings, with every failure as an OSError."""

import errno
import os
import threading
import time
from functools import cache
from typing import Any

import botocore.session
import urllib3
from botocore import exceptions
from botocore.config import Config
from botocore.parsers import ResponseParserError

from article_md.storage.faults import CredentialsError, is_transient

Reply = dict[str, Any]

# A server that has gone silent costs two timeouts and a pause: under 20 seconds.
_ATTEMPTS, _CONNECT_SECONDS, _READ_SECONDS = 2, 5, 8
_PAUSES, _PATIENCE_SECONDS = (0.2, 0.5, 1, 2, 4), 8

_PASSING_CODES = {"RequestTimeout", "SlowDown", "Throttling", "ThrottlingException"}
_EXPIRED_CODES = {"ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired"}
_REFUSED_CODES = {"InvalidAccessKeyId", "InvalidSecurity", "InvalidToken", "SignatureDoesNotMatch"}
_STATUS_ERRNO = {
    403: errno.EACCES,
    404: errno.ENOENT,
    409: errno.EAGAIN,  # another conditional write is under way
    412: errno.EEXIST,  # the request's condition does not hold
    416: errno.ERANGE,
    429: errno.EAGAIN,
    501: errno.ENOTSUP,
}
_CUT_TRANSFERS = (
    exceptions.IncompleteReadError,
    exceptions.ResponseStreamingError,
    exceptions.FlexibleChecksumError,
    ResponseParserError,
    urllib3.exceptions.HTTPError,
)
_REMEDY = "Renew or correct them (AWS_PROFILE, or AWS_ACCESS_KEY_ID and its secret), and run again"

_connecting = threading.Lock()


def bucket_and_key(address: str) -> tuple[str, str]:
    bucket, _, key = address.removeprefix("s3://").partition("/")
    return bucket, key


def request(operation: str, address: str, **parameters: Any) -> Reply:
    """One call on an object, or on a bucket if the address has no key. `Body` comes as bytes."""
    bucket, key = bucket_and_key(address)
    if key:
        parameters["Key"] = key
    try:
        reply: Reply = getattr(_client(), operation)(Bucket=bucket, **parameters)
        if "Body" in reply:
            reply["Body"] = reply["Body"].read()
    except exceptions.ClientError as error:
        raise _refusal(error.response) from None
    except _CUT_TRANSFERS:
        raise OSError(errno.EAGAIN, "The transfer from S3 was cut short or damaged") from None
    except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
        raise OSError(errno.EAGAIN, f"S3 cannot be reached ({type(error).__name__})") from None
    except (exceptions.BotoCoreError, ValueError) as error:
        raise OSError(errno.EINVAL, " ".join(str(error).split())) from None
    return reply


def patient_request(operation: str, address: str, **parameters: Any) -> Reply:
    """A request that is repeated for a few seconds, for what a whole run depends on."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for pause in _PAUSES:
        try:
            return request(operation, address, **parameters)
        except OSError as error:
            if not is_transient(error) or time.monotonic() + pause > deadline:
                raise
        time.sleep(pause)
    return request(operation, address, **parameters)


def _client() -> Any:
    try:
        with _connecting:
            session = _session(os.getpid())
            credentials = session.get_credentials()
        if credentials:
            credentials.get_frozen_credentials()  # refreshes them, if that is due
    except Exception as error:  # each provider fails in its own way, and may quote a secret
        cause = f"The AWS credentials cannot be loaded or refreshed ({type(error).__name__})"
        raise CredentialsError(errno.EACCES, f"{cause}. {_REMEDY}") from None
    if not credentials:
        remedy = "Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and its secret"
        raise CredentialsError(errno.EACCES, f"No AWS credentials were found. {remedy}")
    with _connecting:
        return _client_of(session)


@cache
def _session(process_id: int) -> Any:
    """One for each process, because a forked one must not share its parent's connections."""
    return botocore.session.get_session()


@cache
def _client_of(session: Any) -> Any:
    config = Config(
        connect_timeout=_CONNECT_SECONDS,
        read_timeout=_READ_SECONDS,
        retries={"total_max_attempts": session.get_config_variable("max_attempts") or _ATTEMPTS},
        max_pool_connections=64,
    )
    return session.create_client("s3", config=config)


def _refusal(reply: Reply) -> OSError:
    """The error for a reply. The server's own message is left out, as it may quote a key."""
    status = reply.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    code = reply.get("Error", {}).get("Code", "")
    # In a reply with no body, the code is only the status again.
    answer = f"S3 answered {status}" if code == str(status) else f"S3 answered {status} {code}"
    if code in _EXPIRED_CODES:
        cause = f"The AWS credentials have expired ({answer})"
        return CredentialsError(errno.EACCES, f"{cause}. {_REMEDY}")
    if code in _REFUSED_CODES or status == 401:
        cause = f"The AWS credentials were refused ({answer})"
        return CredentialsError(errno.EACCES, f"{cause}. {_REMEDY}")
    if code == "RequestTimeTooSkewed":
        cause = f"The request's signature was refused ({answer})"
        return CredentialsError(errno.EACCES, f"{cause}. Set this machine's clock, and run again")
    if code in _PASSING_CODES:
        return OSError(errno.EAGAIN, answer)
    number = _STATUS_ERRNO.get(status, errno.EAGAIN if status >= 500 else errno.EINVAL)
    if number == errno.EACCES:
        answer += " (wrong AWS credentials, or too few permissions)"
    return OSError(number, answer)
