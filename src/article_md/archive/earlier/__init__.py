"""The importer of formats 1 to 3. Nothing outside this folder knows how those were stored.

An archive is imported in memory, and written as a log whose head comes last. Until then nothing
older is touched, so after a kill the import just begins again.
"""

from collections.abc import Callable
from contextlib import nullcontext, suppress

from article_md import storage
from article_md.archive.documents import read_document
from article_md.archive.earlier import stored
from article_md.archive.earlier.first_format import completed
from article_md.archive.earlier.importing import import_archive
from article_md.archive.history import History
from article_md.archive.lock import lock_file, locked
from article_md.archive.log import Log
from article_md.archive.protection import digest_of
from article_md.archive.rows import SCHEMA_VERSION, from_storable, storable
from article_md.archive.store import DamagedFileError, ReportStore, Warn

_FORMAT_FILE, _CURRENT = ".format", f"{SCHEMA_VERSION}\n".encode()
_DOCUMENTS_COMPARED = 200


def upgrade(store: ReportStore, wait: Callable[[], None], warn: Warn) -> None:
    """Bring a report folder up to today's format. A scratch store gets only the archives' logs."""
    with suppress(DamagedFileError):
        if store.read(_FORMAT_FILE) == _CURRENT:
            return
    with locked(lock_file(store.folder, "upgrade"), wait) if store.is_durable else nullcontext():
        history = History(ReportStore(store.folder), warn)
        old_runs = [run for run in history.runs() if run["schema_version"] < SCHEMA_VERSION]
        runs = [run for run in completed(old_runs, history.rows) if not run["dry_run"]]
        runs.sort(key=lambda run: run["sequence"])
        named = (run["archive_id"] for run in runs if run["archive_id"])
        listing = store.listing("log")
        for number, archive_id in enumerate(dict.fromkeys([*named, *stored.archive_ids(store)])):
            log = Log(store, archive_id, listing, lambda _: None)
            if not log.head.revision:
                own = [run for run in runs if run["archive_id"] == archive_id]
                import_archive(log, history, own, id_prefix=archive_id if number else "")
        if store.is_durable:
            stored.add_new_columns(store)
            stored.delete_what_the_log_replaces(store)
            store.save(_FORMAT_FILE, _CURRENT)


def archive_of_documents(output_dir: str, logs: list[Log], store: ReportStore) -> str | None:
    """An imported archive has no marker yet, so one that has moved is known by its documents."""
    for log in logs:
        if log.head.is_imported and not _is_still_in_place(log, store):
            first = next((s.name for s in log.segments() if s.table == "catalog"), None)
            columns = ["output_name", "output_sha256"]
            rows = store.load(first).read("catalog", columns).drop_null() if first else None
            sample = rows.slice(0, _DOCUMENTS_COMPARED).to_pylist() if rows else []
            found = sum(
                digest_of(read_document(f"{output_dir}/{from_storable(name)}") or b"") == digest
                for name, digest in map(dict.values, sample)
            )
            if found and 2 * found >= len(sample):
                return log.archive_id
    return None


def _is_still_in_place(log: Log, store: ReportStore) -> bool:
    """Whether its own folder exists, and has these reports rather than a copy of them."""
    folder = from_storable(log.head.output_dir)
    has_these_reports = log.head.report_dir in ("", storable(store.folder))
    return has_these_reports and bool(folder) and storage.at(folder).is_folder(folder)
