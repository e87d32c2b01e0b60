"""An S3 object as a seekable file, fetched a block at a time."""

import errno
import io
import os
from typing import Any

from article_md.storage.s3_client import patient_request

_BLOCK_BYTES = 4 << 20


class ObjectStream(io.RawIOBase):
    def __init__(self, address: str) -> None:
        self._address = address
        self._position = self._size = self._block_start = 0
        self._block = b""
        self._etag: str | None = None
        try:
            self._fetch_block()
        except OSError as error:
            if error.errno != errno.ERANGE:  # an empty object has no range
                raise

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}
        self._position = origins[whence] + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        if not 0 <= self._position - self._block_start < len(self._block):
            self._fetch_block()
        start = self._position - self._block_start
        data = self._block[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _fetch_block(self) -> None:
        span = f"bytes={self._position}-{self._position + _BLOCK_BYTES - 1}"
        reply = patient_request("get_object", self._address, Range=span)
        if self._etag not in (None, reply["ETag"]):
            raise OSError(errno.ESTALE, "It was replaced while it was being read")
        self._etag = reply["ETag"]
        self._block = reply["Body"]
        if "ContentRange" in reply:
            self._block_start = self._position
            self._size = int(reply["ContentRange"].rpartition("/")[2])
        else:  # the server sent the whole object
            self._block_start, self._size = 0, len(self._block)
