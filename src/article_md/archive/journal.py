"""A note of each document, made just before it is written.

A run that is killed leaves documents that no report names. If their inputs then go, only this
note shows that they are ours to prune. It is a best effort, so no error here stops a run.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple


class Note(NamedTuple):
    input_path: str
    output_path: str
    output_sha256: str
    output_bytes: int


def begin(report_dir: str, archive_id: str) -> str | None:
    """The archive's journal, or None if it cannot have one."""
    path = f"{report_dir}/.journal-{archive_id}"
    with suppress(OSError), open(path, "ab"):
        return path
    return None


def append(path: str, notes: list[Note]) -> None:
    """The first line end parts these from a line that a kill cut short."""
    text = "".join(f"\n{json.dumps(note)}" for note in notes)
    with suppress(OSError), open(os.open(path, os.O_WRONLY | os.O_APPEND), "wb", 0) as file:
        file.write(text.encode())


def read(path: str) -> Iterator[Note]:
    with suppress(OSError), open(path, "rb") as lines:
        for line in lines:
            with suppress(ValueError, TypeError):
                input_path, output_path, digest, size = json.loads(line)
                yield Note(str(input_path), str(output_path), str(digest), int(size))


def clear(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
