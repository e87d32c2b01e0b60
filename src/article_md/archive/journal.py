"""The rows of documents that are about to be written, stored by the worker that writes them.

A run that is killed leaves documents that no report names. Its journal says that they are ours.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

import msgspec

from article_md import storage
from article_md.archive.rows import FileRow


class Part(NamedTuple):
    """One batch's rows, and the folder in which their documents were to stand."""

    output_dir: str
    rows: list[FileRow]


class Journal(NamedTuple):
    """A run's journal, in `folder`. Each part's name starts with the run's `sequence`."""

    folder: str
    sequence: int

    def write(self, part: Part) -> str:
        """Returns the part's address."""
        address = f"{self.folder}/{self.sequence}-{os.urandom(8).hex()}"
        # Reading checks each column's type, which has no room for None.
        rows = [{name: v for name, v in row.items() if v is not None} for row in part.rows]
        data = msgspec.msgpack.encode((part.output_dir, rows))
        if storage.is_remote(address):
            storage.at(address).write(address, data)
        else:
            # No wait for the disk: after a power cut, the next run finds the same bytes, or else
            # takes the document for somebody's edit, and so loses no text.
            os.makedirs(self.folder, exist_ok=True)
            Path(address).write_bytes(data)
        return address


def addresses_in(folder: str) -> list[str]:
    return sorted(filter(sequence_of, storage.files_below(folder)), key=sequence_of)


def sequence_of(address: str) -> int:
    number = basename(address).partition("-")[0]
    return int(number) if number.isdecimal() else 0


def read(addresses: list[str]) -> Iterator[Part]:
    """A part that is lost or damaged is left out. Its documents are then named as unknown."""
    for address in addresses:
        with storage.trying_to(f"read {address}"), suppress(FileNotFoundError, msgspec.DecodeError):
            yield msgspec.msgpack.decode(storage.at(address).read(address), type=Part)


def clear(folder: str, addresses: list[str]) -> None:
    """Delete its parts, and on disk the journal's folders too."""
    delete(addresses, folder)
    if os.path.isdir(folder):
        with suppress(OSError):
            os.rmdir(folder)
            os.rmdir(os.path.dirname(folder))


def delete(addresses: list[str], root: str) -> None:
    """Delete parts. One that stays does no harm."""
    if addresses:
        with suppress(OSError):
            storage.at(root).delete_together(addresses, root)
