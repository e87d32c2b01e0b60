"""Opening one archive of a report folder, for a command that only reads it."""

from datetime import UTC, datetime
from functools import cached_property

from article_md import storage
from article_md.archive import earlier
from article_md.archive.catalog import Catalog
from article_md.archive.history import History
from article_md.archive.log import Log
from article_md.archive.marker import carried_along, read_marker
from article_md.archive.records import Records, catalog_if_free
from article_md.archive.rows import RunRow, from_storable, storable
from article_md.archive.settling import settle
from article_md.archive.store import ReportStore, ScratchStore, Warn
from article_md.model.errors import RunError


class ReadArchive:
    """Its catalog is as the next run would find it. Changes to that stay in memory."""

    def __init__(self, catalog: Catalog, warn: Warn) -> None:
        self.catalog = catalog
        self.warn = warn

    @cached_property
    def history(self) -> History:
        return History(ReportStore(self.catalog.store.folder), self.warn)


def read_archive(
    report_dir: str, output_dir: str | None, warn: Warn, usual_output_dir: str | None = None
) -> ReadArchive:
    """The archive of `output_dir`. Without that, the one of the usual folder, or the only one."""
    store = ScratchStore(report_dir)
    earlier.upgrade(store, lambda: None, warn)
    records = Records(store, warn)
    log, output_dir = _chosen(records, output_dir, usual_output_dir)
    catalog = Catalog(store, log, warn)
    if catalog.needed_mending and not log.head.is_imported:
        with catalog_if_free(report_dir, log.archive_id, lambda _: None) as mended:
            if mended:
                records = Records(store := ScratchStore(report_dir), warn)
                catalog = Catalog(store, records.log_of(log.archive_id), warn)
    catalog.head.output_dir = storable(output_dir)
    coming: RunRow = {"run_id": "", "archive_id": log.archive_id, "started_at": datetime.now(UTC)}
    coming |= {"sequence": catalog.head.sequence + 1, "input_root": catalog.head.input_root}
    settle(catalog, records.listing, coming)
    return ReadArchive(catalog, warn)


def _chosen(records: Records, wanted: str | None, usual: str | None) -> tuple[Log, str]:
    """An archive's log, and the folder that has its documents."""
    report_dir = records.store.folder
    found = {log.archive_id: (log, _folder_of(log, report_dir)) for log in records.logs()}
    if folder := wanted or usual:
        marker = read_marker(folder)
        for archive_id, (log, place) in found.items():
            if marker.archive_id == archive_id if marker else place == folder:
                return log, folder
    if len(found) == 1 and not wanted:
        return next(iter(found.values()))
    if not found and not wanted:  # no run has got as far as its archive
        return records.log_of("0" * 12), ""
    opening = f"{report_dir} holds {len(found)} archives"
    if wanted:
        opening = f"{report_dir} has no records of {wanted}"
    folders = ", ".join(sorted(place for _, place in found.values()))
    raise RunError(f"{opening}. Give one of these as --output-dir: {folders}" if found else opening)


def _folder_of(log: Log, report_dir: str) -> str:
    """Where its last run wrote, unless that folder has since moved together with the reports."""
    head = log.head
    last = from_storable(head.output_dir)
    moved = carried_along(head.output_dir, head.report_dir, report_dir)
    if moved in (None, last):
        return last
    assert moved
    if head.is_imported:  # it has no marker yet
        return moved if storage.at(moved).is_folder(moved) else last
    marker = read_marker(moved)
    return moved if marker and marker.archive_id == log.archive_id else last
