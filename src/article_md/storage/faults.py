"""What an OSError from storage means: a passing fault, a lasting one, or bad credentials."""

import errno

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


def reason(error: OSError) -> str:
    return (error.strerror or str(error)).rstrip(".")


def folder_fault(error: OSError, flag: str) -> str:
    """Why a run's folder cannot be written, and what to do."""
    if has_bad_credentials(error) or is_transient(error):
        return f"{reason(error)}."
    return f"{reason(error)}. Check its name, free space and permissions, or choose another {flag}."
