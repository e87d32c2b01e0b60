"""Requests to S3, with every failure as an OSError."""

import errno
import time
from base64 import b64encode
from hashlib import md5
from typing import Any

import urllib3
from botocore import exceptions
from botocore.parsers import ResponseParserError

from article_md.storage import s3_connection
from article_md.storage.faults import CredentialsError, is_transient

Reply = dict[str, Any]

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


def bucket_and_key(address: str) -> tuple[str, str]:
    bucket, _, key = address.removeprefix("s3://").partition("/")
    return bucket, key


def request(operation: str, address: str, **parameters: Any) -> Reply:
    """One call on an object, or on a bucket if the address has no key. `Body` comes as bytes."""
    bucket, key = bucket_and_key(address)
    parameters["Bucket"] = bucket
    if key:
        parameters["Key"] = key
    if "Body" in parameters:  # the one checksum that every provider accepts
        digest = md5(parameters["Body"], usedforsecurity=False).digest()
        parameters["ContentMD5"] = b64encode(digest).decode()
    try:
        return _send(operation, parameters)
    except CredentialsError:  # their source may have newer ones
        s3_connection.forget()
        return _send(operation, parameters)


def _send(operation: str, parameters: dict[str, Any]) -> Reply:
    try:
        reply: Reply = getattr(s3_connection.client(), operation)(**parameters)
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


def _refusal(reply: Reply) -> OSError:
    """The error for a reply. The server's own message is left out, as it may quote a key."""
    status = reply.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    code = reply.get("Error", {}).get("Code", "")
    # In a reply with no body, the code is only the status again.
    answer = f"S3 answered {status}" if code == str(status) else f"S3 answered {status} {code}"
    if code in _EXPIRED_CODES:
        cause = f"The AWS credentials have expired ({answer})"
        return CredentialsError(errno.EACCES, f"{cause}. {s3_connection.REMEDY}")
    if code in _REFUSED_CODES or status == 401:
        cause = f"The AWS credentials were refused ({answer})"
        return CredentialsError(errno.EACCES, f"{cause}. {s3_connection.REMEDY}")
    if code == "RequestTimeTooSkewed":
        cause = f"The request's signature was refused ({answer})"
        return CredentialsError(errno.EACCES, f"{cause}. Set this machine's clock, and run again")
    if code == "InvalidObjectState":
        return OSError(errno.EACCES, f"It is archived, as in Glacier ({answer}). Restore it first")
    if code in _PASSING_CODES:
        return OSError(errno.EAGAIN, answer)
    number = _STATUS_ERRNO.get(status, errno.EAGAIN if status >= 500 else errno.EINVAL)
    if number == errno.EACCES:
        answer += " (wrong AWS credentials, or too few permissions)"
    return OSError(number, answer)
