"""The hidden file that says which archive an output folder is, as `.git` does for a repository."""

import json
from posixpath import relpath
from typing import Annotated, Any

import msgspec

from article_md import storage
from article_md.archive.rows import from_storable, storable
from article_md.model.errors import RunError

MARKER = ".article-md.json"


class Marker(msgspec.Struct, frozen=True):
    """The file that names a folder's archive.

    `output_dir` is where it was written, to notice a move.
    """

    archive_id: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{12}$")]
    report_dir: str
    output_dir: str
    id_prefix: str = ""
    options: dict[str, Any] = {}

    def report_dirs(self, output_dir: str) -> list[str]:
        """Where its records may be, now that it stands in this folder."""
        moved = carried_along(self.report_dir, self.output_dir, output_dir)
        return list(dict.fromkeys(filter(None, (moved, from_storable(self.report_dir)))))


def read_marker(output_dir: str) -> Marker | None:
    """A folder's marker, or None. Raises RunError if it cannot be used."""
    address = f"{output_dir}/{MARKER}"
    with storage.trying_to(f"read {address}"):
        try:
            data = storage.at(address).read(address)
        except (FileNotFoundError, NotADirectoryError):
            return None
    try:
        return msgspec.convert(json.loads(data), Marker)
    except ValueError as error:
        raise RunError(
            f"{address} is damaged ({error}). Restore it, or delete it: "
            "a folder that has not moved is still known by its place."
        ) from None


def write_marker(output_dir: str, marker: Marker) -> None:
    data = msgspec.json.format(msgspec.json.encode(marker)) + b"\n"
    with storage.writing_in(output_dir, "--output-dir"):
        storage.at(output_dir).write(f"{output_dir}/{MARKER}", data)


def carried_along(path: str, old_neighbour: str, neighbour: str) -> str | None:
    """Where a stored path is now, if it has moved together with another folder."""
    if not path or not old_neighbour or storage.is_remote(path) != storage.is_remote(old_neighbour):
        return None
    return from_storable(storage.place(f"{storable(neighbour)}/{relpath(path, old_neighbour)}"))
