"""What an OSError from storage means: a passing fault, a lasting one, or bad credentials."""

import errno
import os
import stat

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


def folder_fault(error: OSError, flag: str) -> str:
    """Why a run's folder cannot be written, and what to do."""
    if has_bad_credentials(error) or is_transient(error):
        return f"{reason(error)}."
    return f"{reason(error)}. Check its name, free space and permissions, or choose another {flag}."
