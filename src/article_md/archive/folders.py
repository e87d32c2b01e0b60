"""Telling an input that is gone from one that is out of reach, as on a disk that is not mounted."""

import os
from collections.abc import Iterable

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.rows import Row, from_storable, storable
from article_md.model.packing import twin_names


class InputFolders:
    """The folders that have held an archive's inputs."""

    def __init__(self, catalog: Catalog) -> None:
        self._known = {row["path"]: row for p in catalog.folders.scan() for row in p.to_pylist()}
        self._obstacles: dict[str, str | None] = {}

    def is_absent(self, path: str) -> bool:
        """Whether there is certainly no file of that name, gzipped or not."""
        address = from_storable(path)
        return all(map(storage.at(address).is_absent, (address, *twin_names(address))))

    def obstacle_to(self, path: str) -> str | None:
        """The folder that may be hiding an absent input, if there is one."""
        if storage.is_remote(path):
            return None
        folder = os.path.dirname(from_storable(path))
        if folder not in self._obstacles:
            self._obstacles[folder] = self._obstacle(os.path.realpath(folder))
        return self._obstacles[folder]

    def _obstacle(self, folder: str) -> str | None:
        above = list(_with_parents(folder))
        for path in above:
            was_mount = self._known.get(storable(path), {}).get("is_mount")
            if was_mount and not os.path.ismount(path):
                return path
        nearest = next((path for path in above if os.path.isdir(path)), "/")
        held_it = self._known.get(storable(nearest), {}).get("identity") == _identity_of(nearest)
        return None if held_it or _has_files(nearest) else nearest


def note_folders(catalog: Catalog, folders: list[Row]) -> None:
    known = catalog.folders.get(folder["path"] for folder in folders)
    catalog.apply(catalog.folders, [row for row in folders if known.get(row["path"]) != row])


def folders_above(inputs: Iterable[str]) -> list[Row]:
    """The folders that hold these inputs, which exist."""
    found: dict[str, Row] = {}
    for folder in {path.rpartition("/")[0] for path in inputs if not storage.is_remote(path)}:
        for path in _with_parents(os.path.realpath(folder or "/")):
            if path in found:
                break
            is_mount = os.path.ismount(path)
            found[path] = {
                "path": storable(path),
                "identity": _identity_of(path),
                "is_mount": is_mount,
            }
    return list(found.values())


def _identity_of(folder: str) -> str | None:
    """A local folder's device and inode."""
    try:
        status = os.stat(folder)
    except (OSError, ValueError):
        return None
    return f"{status.st_dev}:{status.st_ino}"


def _with_parents(folder: str) -> Iterable[str]:
    while folder != "/":
        yield folder
        folder = os.path.dirname(folder)


def _has_files(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(entries)
    except OSError:
        return False
