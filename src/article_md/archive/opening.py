"""An archive as a run holds it: its reports, its catalog, and the lock on both."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.folders import InputFolders
from article_md.archive.history import History, Warn
from article_md.archive.identity import archive_at, has_files, holds_documents_of
from article_md.archive.lock import locked, locked_if_free
from article_md.archive.replay import StoredCatalog, read_again, stored_catalogs
from article_md.archive.rows import SCHEMA_VERSION, from_storable, storable
from article_md.archive.store import ReportStore
from article_md.archive.upgrade import add_new_columns, mounts_in


@dataclass(frozen=True)
class Archive:
    """`claim` is None in a dry run, which takes no lock and changes the catalog only in memory."""

    output_dir: str
    history: History
    catalog: Catalog
    folders: InputFolders
    claim: storage.Claim | None
    copied_from: str | None

    @property
    def journal_folders(self) -> tuple[str, str]:
        """Among the reports, and for workers that cannot see those, among the documents."""
        name = f".journal/{self.catalog.archive_id}"
        return f"{self.history.store.folder}/{name}", f"{self.output_dir}/{name}"


@contextmanager
def open_archive(
    output_dir: str, store: ReportStore, dry_run: bool, wait: Callable[[], None], warn: Warn
) -> Iterator[Archive]:
    """Take the lock, calling `wait` while another run has it, and bring the catalog up to date."""
    with ExitStack() as held:
        claim = None if dry_run else held.enter_context(locked(output_dir, store.folder, wait))
        if claim:
            add_new_columns(store)
        history = History(store, warn)
        catalogs = stored_catalogs(history)
        own = archive_at(output_dir, store.folder, catalogs)
        original = None if own else _original_of(output_dir, catalogs)
        if original is not None and not _lives_on(original, store):
            own, original = (
                StoredCatalog(history, original.archive_id, store.names("catalog")),
                None,
            )
        own = own or StoredCatalog(history, os.urandom(6).hex(), [])
        if claim and (old_place := own.places()[0]) not in ("", storable(output_dir)):
            held.enter_context(locked(old_place, store.folder, wait, only_reports=True))
        if claim:
            _update_others(
                history, [each for each in catalogs if each.archive_id != own.archive_id]
            )

        folders = InputFolders(store, own.archive_id)
        folders.note(mounts_in(own.shards))
        if claim:
            folders.save()
        catalog = own.open(claim)
        if original is not None:
            catalog.copy_from(original)
            catalog.move_output(storable(output_dir))
            catalog.commit()
        copied_from = None if original is None else original.archive_id
        yield Archive(output_dir, history, catalog, folders, claim, copied_from)


def _original_of(output_dir: str, catalogs: list[StoredCatalog]) -> Catalog | None:
    """The archive that an unknown output folder was moved or copied from."""
    if catalogs and has_files(output_dir):
        for stored in reversed(catalogs):
            if holds_documents_of(output_dir, catalog := stored.open(None)):
                return catalog
    return None


def _lives_on(original: Catalog, store: ReportStore) -> bool:
    """Whether it still has its documents, and these reports rather than a copy of them."""
    has_these_reports = original.head.report_dir in ("", storable(store.folder))
    return has_these_reports and has_files(from_storable(original.head.output_dir))


def _update_others(history: History, others: list[StoredCatalog]) -> None:
    """Queries read the catalogs of a report folder together, so each should be current."""
    for other in others:
        if other.is_behind() or other.head.format < SCHEMA_VERSION:
            with locked_if_free(other.places()[0], history.store.folder) as claim:
                if claim:
                    read_again(history, other.archive_id).open(claim)
