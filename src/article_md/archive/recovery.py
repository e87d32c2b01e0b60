"""Finding the documents that a run wrote and never reported, from its journal."""

import os
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from typing import cast

from article_md.archive import journal, upgrade
from article_md.archive.documents import read_document
from article_md.archive.opening import Archive
from article_md.archive.rows import Row

_ROWS_AT_ONCE = 2_000


class Recovery:
    """Keeps an archive's journal to the parts that no report has made needless."""

    def __init__(
        self, archive: Archive, input_root: str, record: Callable[[list[Row]], None]
    ) -> None:
        self._archive = archive
        self._input_root = input_root
        self._record = record
        self._dealt_with: set[str] = set()  # for where a part may not be deleted

    def discard(self, addresses: list[str]) -> None:
        """Delete parts whose rows are stored."""
        self._dealt_with.update(addresses)
        if addresses and self._may_delete():
            journal.delete(addresses, addresses[0].rpartition("/")[0])

    def recover(self) -> None:
        """Record the rows of the documents that only the journal names, and then clear it."""
        archive, catalog = self._archive, self._archive.catalog
        old_journal = upgrade.old_journal(archive.history.store.folder, catalog.archive_id)
        self._record_written(upgrade.rows_in_old_journal(old_journal, self._input_root))
        for folder in archive.journal_folders:
            addresses = journal.addresses_in(folder)
            self._record_unreported(addresses)
            self._dealt_with.update(addresses)
            if self._may_delete():
                journal.clear(folder, addresses)
        if self._may_delete():
            with suppress(OSError):
                os.unlink(old_journal)

    def _may_delete(self) -> bool:
        return self._archive.claim is not None and self._archive.claim.is_held()

    def _record_unreported(self, addresses: list[str]) -> None:
        head, rows = self._archive.catalog.head, []
        later = [address for address in addresses if journal.sequence_of(address) > head.recovered]
        for part in journal.read([address for address in later if address not in self._dealt_with]):
            for row in part.rows:  # the folder may have moved since
                name = row["output_path"].removeprefix(part.output_dir)
                rows.append(cast(Row, row) | {"output_path": head.output_dir + name})
            if len(rows) >= _ROWS_AT_ONCE:
                self._record_written(rows)
                rows = []
        self._record_written(rows)

    def _record_written(self, rows: list[Row]) -> None:
        """Those rows whose documents stand, and are news to the catalog or to an export."""
        known = self._archive.catalog.get(row["input_name"] for row in rows)
        ours = {name: entry["output_sha256"] for name, entry in known.items()}
        news = (
            row
            for row in rows
            if ours.get(row["input_name"]) != row["output_sha256"]
            or row.get("change") == "restored"
        )
        self._record(list(filter(_stands, news)))


def _stands(row: Row) -> bool:
    """Whether the row's document was written. Under a new name it may have been edited since."""
    content = read_document(row["output_path"]) or b""
    if sha256(content).hexdigest() == row["output_sha256"]:
        return True
    signs = (row[name].encode() for name in ("title", "original_url") if name in row)
    return bool(row.get("added")) and any(sign in content for sign in signs)
