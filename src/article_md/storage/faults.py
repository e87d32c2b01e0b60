"""What an OSError from storage means: a passing fault, a lasting one, or bad credentials."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager

from article_md.model.errors import RunError

_TRANSIENT = {
    *(errno.EAGAIN, errno.EBUSY, errno.EINTR, errno.EIO, errno.EMFILE, errno.ENFILE),
    *(errno.ECONNABORTED, errno.ECONNRESET, errno.EHOSTUNREACH, errno.ENETDOWN),
    *(errno.ENETUNREACH, errno.ENOMEM, errno.ESTALE, errno.ETIMEDOUT),
}
_UNAVAILABLE = {errno.ENOSPC, errno.EDQUOT, errno.EROFS}


class CredentialsError(OSError):
    """The credentials are no good for any file. A PermissionError is about one file."""


def has_bad_credentials(error: OSError) -> bool:
    return isinstance(error, CredentialsError)


def is_transient(error: OSError) -> bool:
    return error.errno in _TRANSIENT


def is_unavailable(error: OSError) -> bool:
    """Whether no other file could be written there either."""
    return error.errno in _UNAVAILABLE or has_bad_credentials(error)


def require_regular(status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise OSError(errno.EINVAL, "It is a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        # Like a file that may only be written, it has no content to compare a new one with.
        raise PermissionError(errno.EACCES, "It is a pipe, socket or device, not a file")


def reason(error: OSError) -> str:
    return (error.strerror or str(error)).rstrip(".")


@contextmanager
def trying_to(action: str) -> Iterator[None]:
    """Turn an OSError in the block into a RunError that says what was being done."""
    try:
        yield
    except OSError as error:
        raise RunError(f"Cannot {action}: {reason(error)}.") from None


@contextmanager
def writing_in(folder: str, flag: str) -> Iterator[None]:
    """`trying_to` write in the folder that a flag names, with a remedy if that may be at fault."""
    try:
        yield
    except OSError as error:
        fault = f"Cannot write in {folder}: {reason(error)}."
        if not has_bad_credentials(error) and not is_transient(error):
            fault += f" Check its name, free space and permissions, or choose another {flag}."
        raise RunError(fault) from None
