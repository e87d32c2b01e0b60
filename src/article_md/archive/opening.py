"""An archive as a run holds it: its reports, its catalog, and the lock on both."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.folders import InputFolders
from article_md.archive.history import History, Warn
from article_md.archive.identity import identify
from article_md.archive.lock import locked, locked_if_free
from article_md.archive.replay import StoredCatalog, read_again, stored_catalogs
from article_md.archive.rows import SCHEMA_VERSION, storable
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
        own, original = identify(output_dir, history, catalogs)
        folders = InputFolders(store, own.archive_id)
        if claim and (old_place := own.places()[0]) not in ("", storable(output_dir)):
            held.enter_context(locked(old_place, store.folder, wait, only_reports=True))
        folders.note(mounts_in(own.shards))
        if claim:
            _update_others(history, catalogs, own.archive_id)
            folders.save()
        catalog = own.open(claim)
        if original is not None:
            catalog.copy_from(original, storable(output_dir))
        copied_from = None if original is None else original.archive_id
        yield Archive(output_dir, history, catalog, folders, claim, copied_from)


def _update_others(history: History, catalogs: list[StoredCatalog], own_id: str) -> None:
    """Bring the other archives' catalogs up to date, since queries read them all together."""
    for other in catalogs:
        if other.archive_id != own_id and (other.is_behind() or other.head.format < SCHEMA_VERSION):
            with locked_if_free(other.places()[0], history.store.folder) as claim:
                if claim:
                    read_again(history, other.archive_id).open(claim)
