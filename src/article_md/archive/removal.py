"""Finding the inputs that are gone, and deleting documents without ever losing a wanted one."""

import os
from collections.abc import Iterable
from hashlib import sha256
from typing import Literal

from article_md import storage
from article_md.archive.rows import from_storable
from article_md.model.packing import twin_names

DocumentState = Literal["ours", "absent", "edited"]


def document_state(path: str, digest: str) -> DocumentState:
    """One that cannot be read, or has become a link, counts as edited."""
    address = from_storable(path)
    if os.path.islink(address):
        return "edited"
    try:
        data = storage.at(address).read(address)
    except FileNotFoundError:
        return "absent"
    except OSError:
        return "edited"
    return "ours" if sha256(data).hexdigest() == digest else "edited"


def mounts_seen(mounts: list[str], inputs: Iterable[str]) -> list[str]:
    """The known mount points, corrected by what lies above these inputs, which exist."""
    found, visited = set(mounts), {"/"}
    for folder in {path.rpartition("/")[0] for path in inputs if not storage.is_remote(path)}:
        folder = os.path.realpath(folder or "/")
        while folder not in visited:
            visited.add(folder)
            found.discard(folder)
            if os.path.ismount(folder):
                found.add(folder)
            folder = os.path.dirname(folder)
    return sorted(found)


def is_gone(path: str, mounts: list[str]) -> bool:
    """Whether an input certainly no longer exists, rather than being out of reach or gzipped."""
    address = from_storable(path)
    if not all(map(storage.at(address).is_absent, (address, *twin_names(address)))):
        return False
    real = address if storage.is_remote(address) else os.path.realpath(address)
    return all(os.path.ismount(mount) for mount in mounts if real.startswith(f"{mount}/"))


def digest_of(address: str) -> str | None:
    try:
        return sha256(storage.at(address).read(address)).hexdigest()
    except OSError:
        return None
