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
    """An archive as the next run would find it. Changes to its catalog stay in memory."""

    def __init__(self, catalog: Catalog, other_ids: list[str], warn: Warn) -> None:
        self.catalog = catalog
        self.warn = warn
        self._other_ids = other_ids

    @cached_property
    def history(self) -> History:
        """Its own runs, and those that never found their archive."""
        return History(ReportStore(self.catalog.store.folder), self.warn, self._other_ids)

    @cached_property
    def all_runs(self) -> History:
        return History(ReportStore(self.catalog.store.folder), self.warn)


def read_archive(
    report_dir: str,
    output_dir: str | None,
    warn: Warn,
    usual_output_dir: str | None = None,
    run: str | None = None,
) -> ReadArchive:
    """The archive of `output_dir`. Else that of a run or of the usual folder, or the only one."""
    store = ScratchStore(report_dir)
    earlier.upgrade(store, lambda: None, warn)
    records = Records(store, warn)
    logs = records.logs()
    folders = {log: _folder_of(log, report_dir) for log in logs}
    if not logs:
        History(store, warn).find(None)  # it raises if there is no report either
    if run and len(logs) > 1:
        row = History(store, warn).find(run)
        own = (
            log
            for log in logs
            if row["run_id"] in log.head.runs or row["archive_id"] == log.archive_id
        )
        folders = {log: folders[log] for log in own} or folders
    log, output_dir = _chosen(records, folders, output_dir, usual_output_dir)
    other_ids = [other.archive_id for other in logs if other is not log]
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
    return ReadArchive(catalog, other_ids, warn)


def _chosen(
    records: Records, found: dict[Log, str], wanted: str | None, usual: str | None
) -> tuple[Log, str]:
    """An archive's log, and the folder that has its documents."""
    report_dir = records.store.folder
    if folder := wanted or usual:
        marker = read_marker(folder)
        for log, place in found.items():
            if marker.archive_id == log.archive_id if marker else place == folder:
                return log, folder
    if len(found) == 1 and not wanted:
        return next(iter(found.items()))
    if not found and not wanted:  # no run has got as far as its archive
        return records.log_of("0" * 12), ""
    opening = f"{report_dir} holds {len(found)} archives"
    if wanted:
        opening = f"{report_dir} has no records of {wanted}"
    folders = ", ".join(sorted(found.values()))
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
