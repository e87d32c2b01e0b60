"""Which archive an output folder is, also after it was moved or copied.

The catalog's head stores the folder's address, its inode and where the reports lay. No marker is
put among the documents, so a copy is known by the digests that the catalog has of them.
"""

import os
from hashlib import sha256
from operator import eq
from posixpath import relpath

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.documents import read_document
from article_md.archive.entry import HAS_DOCUMENT
from article_md.archive.folders import identity_of
from article_md.archive.history import History
from article_md.archive.replay import StoredCatalog
from article_md.archive.rows import from_storable, storable

_READS_PER_COUNT = 256


def identify(
    output_dir: str, history: History, catalogs: list[StoredCatalog]
) -> tuple[StoredCatalog, Catalog | None]:
    """The folder's catalog, which may be a new one. For a new copy, its original's too."""
    if known := _archive_at(output_dir, history.store.folder, catalogs):
        return known, None
    original = _source_of(output_dir, catalogs)
    if original is not None and not _lives_on(original, history.store.folder):  # it was moved
        return StoredCatalog(history, original.archive_id, history.store.names("catalog")), None
    return StoredCatalog(history, os.urandom(6).hex(), []), original


def _archive_at(
    output_dir: str, report_dir: str, catalogs: list[StoredCatalog]
) -> StoredCatalog | None:
    """The archive that was last written there, or whose folder was renamed to it."""
    address, folder = storable(output_dir), identity_of(output_dir)
    latest_first = catalogs[::-1]
    for stored in latest_first:
        if stored.places()[0] == address:
            return stored
    for stored in latest_first:
        old_output, old_reports = stored.places()
        if carried_along(old_output, old_reports, report_dir) == address:
            return stored
        # A deleted folder's inode is soon given to a new one, which is then empty.
        if folder and folder == stored.head.output_folder and has_files(output_dir):
            return stored
    return None


def carried_along(path: str, old_report_dir: str, report_dir: str) -> str | None:
    """Where a path is now if it moved together with the reports. None if they have not moved."""
    new = storable(report_dir)
    if old_report_dir in ("", new) or not path:
        return None
    if storage.is_remote(path) != storage.is_remote(old_report_dir):
        return None
    return storage.place(f"{new}/{relpath(path, old_report_dir)}")


def has_files(folder: str) -> bool:
    try:
        return any(storage.at(folder).walk(folder))
    except OSError:
        return False


def _source_of(output_dir: str, catalogs: list[StoredCatalog]) -> Catalog | None:
    """The archive that an unknown output folder was moved or copied from."""
    if catalogs and has_files(output_dir):
        for stored in reversed(catalogs):
            if _holds_documents_of(output_dir, catalog := stored.open(None)):
                return catalog
    return None


def _lives_on(original: Catalog, report_dir: str) -> bool:
    """Whether it still has its documents, and these reports rather than a copy of them."""
    has_these_reports = original.head.report_dir in ("", storable(report_dir))
    return has_these_reports and has_files(from_storable(original.head.output_dir))


def _holds_documents_of(output_dir: str, catalog: Catalog) -> bool:
    """Whether at least half of an archive's documents stand in another folder."""
    documents = catalog.where(HAS_DOCUMENT, ["output_path", "output_sha256"])
    start, found, lacking = len(catalog.head.output_dir), 0, 0
    for batch in documents.to_batches(_READS_PER_COUNT):
        paths = [storable(output_dir) + path[start:] for path in batch[0].to_pylist()]
        digests = storage.map_requests(_digest_of, paths, storage.is_remote(output_dir))
        matching = sum(map(eq, digests, batch[1].to_pylist()))
        found, lacking = found + matching, lacking + len(batch) - matching
        if 2 * max(found, lacking) > len(documents):
            break
    return found >= lacking and found > 0


def _digest_of(path: str) -> str:
    return sha256(read_document(path) or b"").hexdigest()
