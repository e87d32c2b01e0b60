"""Which archive a run belongs to, also after its folders were moved or copied.

An archive is an output folder with the history of what was written there. No marker is put in
that folder, so a moved one is recognised by its documents.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from posixpath import basename, relpath

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.changes import GONE
from article_md.archive.history import History
from article_md.archive.removal import digest_of
from article_md.archive.rows import from_storable, storable
from article_md.archive.turns import turn_if_free
from article_md.model.packing import twin_names

_SAMPLE, _CANDIDATES = 8, 10_000


def all_catalogs(history: History) -> list[Catalog]:
    """Unopened."""
    names = history.store.names("catalog")
    stored = (basename(name).removesuffix(".parquet").partition("-")[0] for name in names)
    ids = dict.fromkeys([*history.archive_ids(), *(id for id in stored if _is_id(id))])
    return [Catalog(history, archive_id, names) for archive_id in ids]


def _is_id(text: str) -> bool:
    return len(text) == 12 and not text.strip("0123456789abcdef")


def current_catalogs(history: History) -> Iterator[Catalog]:
    """Every archive's catalog for a reader. One that is behind is saved again if that can be."""
    for catalog in all_catalogs(history):
        with ExitStack() as held:
            catalog.open(catalog.is_behind() and _take_turn(catalog, history, held))
        yield catalog


def catalog_for(history: History, output_dir: str, turns: ExitStack | None) -> Catalog:
    """The opened catalog of the output folder, for a run that holds its turn among `turns`."""
    catalogs, report_dir = all_catalogs(history), history.store.folder
    own = next((c for c in catalogs[::-1] if c.places()[0] == storable(output_dir)), None)
    if own is not None:
        own.open(may_write=turns is not None)
    has_documents = own is None and has_files(output_dir)
    for other in catalogs[::-1]:
        came_along = carried_along(other, other.places()[0], report_dir) == storable(output_dir)
        may_have_moved = own is None and (came_along or has_documents)
        if other is own or not (may_have_moved or other.is_behind()):
            continue
        with ExitStack() as held:
            if turns is not None and not _take_turn(other, history, held):
                continue
            other.open(may_write=turns is not None)
            if own is None and (came_along or _has_its_documents(other, output_dir)):
                own = other
                if turns is not None:
                    turns.enter_context(held.pop_all())
    if own is None:
        own = Catalog(history, os.urandom(6).hex(), [])
        own.open(may_write=False)  # so that a run that never starts leaves no catalog
        own.allow_writing(turns is not None)
    return own


def _take_turn(catalog: Catalog, history: History, held: ExitStack) -> bool:
    return held.enter_context(turn_if_free(catalog.places()[0], history.store.folder))


def has_files(folder: str) -> bool:
    try:
        return storage.at(folder).is_folder(folder)
    except OSError:
        return False


def carried_along(catalog: Catalog, path: str, report_dir: str) -> str | None:
    """Where a path is now if it moved together with the reports. None if they have not moved."""
    old, new = catalog.places()[1], storable(report_dir)
    if old in ("", new) or not path or storage.is_remote(path) != storage.is_remote(old):
        return None
    return storage.place(f"{new}/{relpath(path, old)}")


def _has_its_documents(catalog: Catalog, output_dir: str) -> bool:
    old_output = catalog.places()[0]
    sample = _sample(catalog, "output_path", "output_sha256", pc.scalar(True))
    found = [
        digest_of(output_dir + from_storable(path[len(old_output) :])) == digest
        for path, digest in sample
    ]
    return 2 * sum(found) >= len(found) > 0


def moved_root(catalog: Catalog, root: str, report_dir: str) -> str | None:
    """The input root that this one was moved or copied from.

    Another crawl may share the output folder, and some file names. So the old root must have
    moved together with the reports, or most of its inputs must be here, with their contents.
    """
    if storable(root) in catalog.head.input_roots or not len(catalog):
        return None
    for old_root in catalog.head.input_roots:
        if carried_along(catalog, old_root, report_dir) == storable(root):
            return old_root
    for old_root in catalog.head.input_roots:
        was_there = (pc.field("input_root") == old_root) & (pc.field("status") != GONE)
        sample = _sample(catalog, "input_name", "input_sha256", was_there)
        paths = [(f"{root}/{from_storable(name)}", digest) for name, digest in sample]
        if 2 * sum(_holds(path, digest) for path, digest in paths) > len(paths):
            return old_root
    return None


def _holds(path: str, digest: str) -> bool:
    return any(digest_of(name) == digest for name in (path, *twin_names(path)))


def _sample(
    catalog: Catalog, path: str, digest: str, condition: pc.Expression
) -> list[tuple[str, str]]:
    """Paths with their digests, from all over the catalog."""
    found: list[tuple[str, str]] = []
    for part in catalog.shards([path, digest, "input_root", "status"]):
        rows = part.filter(condition).drop_null()
        rows = rows.take(pa.arange(0, len(rows), max(len(catalog) // _CANDIDATES, 1)))
        found += zip(rows[path].to_pylist(), rows[digest].to_pylist(), strict=True)
    return found[:: max(len(found) // _SAMPLE, 1)]
