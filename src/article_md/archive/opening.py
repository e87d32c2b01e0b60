"""Opening the archive of an output folder for a run: which one it is, its lock, its catalog."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256

from article_md import storage
from article_md.archive import earlier
from article_md.archive.catalog import Catalog
from article_md.archive.history import History
from article_md.archive.lock import lock_file, locked
from article_md.archive.log import Log
from article_md.archive.marker import Marker, carried_along, read_marker, write_marker
from article_md.archive.records import Records, knows, mend_if_changed
from article_md.archive.rows import from_storable, storable
from article_md.archive.store import LockedStore, ReportStore, ScratchStore, Warn
from article_md.model.errors import RunError


class Archive:
    """An archive that a run has opened. In a dry run there is no lock, so `claim` is None."""

    def __init__(
        self,
        output_dir: str,
        marker: Marker | None,
        records: Records,
        catalog: Catalog,
        claim: storage.Claim | None,
    ) -> None:
        self.output_dir = output_dir
        self.marker = marker
        self.records = records
        self.catalog = catalog
        self.claim = claim

    def update_marker(self) -> None:
        head = self.catalog.head
        marker = Marker(
            self.catalog.archive_id, head.report_dir, head.output_dir, head.id_prefix, head.options
        )
        if self.claim and marker != self.marker:
            write_marker(self.output_dir, marker)
            self.marker = marker


@contextmanager
def open_archive(
    output_dir: str, report_dir: str, dry_run: bool, wait: Callable[[], None], warn: Warn
) -> Iterator[Archive]:
    """Take the lock, calling `wait` while another run has it, and bring the catalog up to date."""
    with ExitStack() as held:
        locks = _Locks(held, wait, dry_run)
        store = ScratchStore(report_dir) if dry_run else ReportStore(report_dir)
        if os.path.isdir(output_dir):  # this keeps out a run with other reports, on this machine
            locks.take(output_dir)
        marker = read_marker(output_dir)
        if marker is None:  # two first runs must agree on one archive
            locks.take(
                lock_file(report_dir, sha256(storable(output_dir).encode()).hexdigest()[:16])
            )
            marker = read_marker(output_dir)
        if marker:
            archive_id = marker.archive_id
        else:
            earlier.upgrade(store, wait, warn)
            archive_id = _archive_last_at(output_dir, Records(store, warn)) or os.urandom(6).hex()
        if claim := locks.take(lock_file(report_dir, archive_id)):
            store = LockedStore(report_dir, claim)
        if locks.has_waited:
            marker = read_marker(output_dir)

        records = Records(store, warn)
        log = records.log_of(archive_id)
        if marker and (not log.head.revision or log.head.is_imported):
            earlier.upgrade(store, wait, warn)  # older reports may have been restored
            log = (records := Records(store, warn)).log_of(archive_id)
        others = records.logs(but_for=archive_id)
        if not log.exists:
            _begin(log, marker, output_dir, History(store, warn), bool(others))
            if marker and storage.fingerprints_below(output_dir):
                warn(
                    f"{report_dir} has no records of this archive, so they begin again. A document "
                    "that differs from its input's is replaced, and kept as a version"
                )
        for other in others if claim else ():
            mend_if_changed(other, report_dir, warn)
        catalog = Catalog(store, log, warn)
        # Archives that share a report folder count their runs together.
        catalog.sequence = max(0, *(each.last_sequence() for each in (log, *others))) + 1
        yield Archive(output_dir, marker, records, catalog, claim)


class _Locks:
    def __init__(self, held: ExitStack, wait: Callable[[], None], dry_run: bool) -> None:
        self.has_waited = False
        self._held, self._wait, self._dry_run = held, wait, dry_run

    def take(self, address: str) -> storage.Claim | None:
        return None if self._dry_run else self._held.enter_context(locked(address, self._waiting))

    def _waiting(self) -> None:
        self.has_waited = True
        self._wait()


def _archive_last_at(output_dir: str, records: Records) -> str | None:
    """For a folder with no marker: the archive that the records last saw there."""
    logs = sorted(records.logs(), key=Log.last_sequence, reverse=True)
    for log in logs:
        place, reports = log.head.output_dir, log.head.report_dir
        if output_dir in (
            from_storable(place),
            carried_along(place, reports, records.store.folder),
        ):
            return log.archive_id
    return earlier.archive_of_documents(output_dir, logs, records.store)


def _begin(
    log: Log, marker: Marker | None, output_dir: str, history: History, has_others: bool
) -> None:
    """Start the records of an archive that this report folder does not know."""
    for report_dir in marker.report_dirs(output_dir) if marker else ():
        if report_dir != history.store.folder and knows(report_dir, log.archive_id):
            raise RunError(
                f"No document was written: the records of {output_dir} are in {report_dir}, "
                f"and not in {history.store.folder}. Give --report-dir {report_dir}."
            )
    # The folder's first archive has the export's plain ids.
    log.head.id_prefix = marker.id_prefix if marker else log.archive_id * has_others
    log.head.sequence = history.next_sequence() - 1
