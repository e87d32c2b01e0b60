"""The log's pending files, which anybody may add, and which the lock's holder then settles.

A worker stores its rows in one before it writes their documents. So after any kill the next run
knows which documents are ours, and has those that they replaced.
"""

import os
from pathlib import Path
from typing import NamedTuple

import msgspec

from article_md import storage
from article_md.archive.rows import WrittenRow

ENDING = ".pending"
# In the output folder, for the files of Dask workers that cannot see the report folder.
AMONG_DOCUMENTS = ".article-md-pending"


class PendingFile(NamedTuple):
    """Rows of documents that the run of this sequence is about to write.

    An export's part has no rows. It names the inputs whose documents it found edited.
    """

    sequence: int
    rows: list[WrittenRow]
    exported: tuple[str, ...] = ()


def write(folder: str, file: PendingFile) -> str:
    """Store a pending file in the folder, and return its address."""
    address = f"{folder}/{file.sequence:010d}-{os.urandom(8).hex()}{ENDING}"
    # Reading checks each column's type, which has no room for None.
    rows = [{name: value for name, value in row.items() if value is not None} for row in file.rows]
    data = msgspec.msgpack.encode((file.sequence, rows, file.exported))
    if storage.is_remote(address) or any("to_keep" in row for row in rows):
        storage.at(address).write(address, data)
    else:
        # No wait for the disk: after a power cut, the next run finds the same bytes, or else
        # takes the document for somebody's edit, and so loses no text.
        os.makedirs(folder, exist_ok=True)
        Path(address).write_bytes(data)
    return address


def read(address: str) -> PendingFile | None:
    """A pending file.

    None if it is gone, or if a kill cut it short before any document was written.
    """
    with storage.trying_to(f"read {address}"):
        try:
            return msgspec.msgpack.decode(storage.at(address).read(address), type=PendingFile)
        except (FileNotFoundError, ValueError):
            return None
