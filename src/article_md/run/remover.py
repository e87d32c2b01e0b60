"""Deleting documents that a run has decided on, after a last look at each."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from hashlib import sha256
from operator import itemgetter
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive import entry as entries
from article_md.archive.documents import read_document
from article_md.archive.lock import LOCK_LOST
from article_md.archive.protection import State, may_delete, state_of
from article_md.archive.rows import GONE, VANISHED, Row, from_storable
from article_md.archive.schema import joined_column, repeated_in
from article_md.model.errors import RunError
from article_md.run.report import RunReport
from article_md.run.start import Run

_DELETIONS_AT_ONCE = 200
_OF_THE_ENTRY = ("input_name", "input_path", "output_path", "output_sha256")


class Look(NamedTuple):
    """How a document stands, and the catalog's columns that say so."""

    state: State
    columns: Row


class Remover:
    """Deletes, and then records. After a kill in between, the next run finds a document missing."""

    def __init__(self, run: Run, report: RunReport) -> None:
        self.kept: list[str] = []  # documents that stay because they were edited
        self._run = run
        self._report = report
        self._catalog = run.archive.catalog

    def remove(
        self, names: pa.Array, reason: str, winners: Mapping[str, str] | None = None
    ) -> None:
        """`winners` has the path of the input that each superseded one gives way to."""
        for batch in self._with_own_documents(names):
            lifted = self._overwritable(batch)
            removals, withdrawals = [], []
            for entry in self._report.stop.until_requested(batch):
                removal = self._row_of(entry, reason, (winners or {}).get(entry["input_name"]))
                look = self._look_at(entry)
                if may_delete(look.state, reason, entry["input_name"] in lifted):
                    removals.append(removal)
                else:
                    self.kept.append(entry["output_path"])
                    entry = entries.changed(entry, look.columns, self._report.row)
                    self._catalog.put([entry])
                    if entries.after_withdrawal(entry, removal, self._report.row) != entry:
                        withdrawals.append(removal)
            self._report.parts.record("withdrawals", withdrawals)
            self._delete_and_record(removals)

    def remove_renamed(self, before: list[Row]) -> None:
        """Delete the documents that entries had under another name, once they have the new one."""
        now = self._catalog.get(entry["input_name"] for entry in before)
        removals, withdrawals = [], []
        for entry in before:
            if now[entry["input_name"]]["output_path"] == entry["output_path"]:
                continue
            if may_delete(self._look_at(entry).state, "renamed", self._run.parameters.overwrite):
                removals.append(self._row_of(entry, "renamed"))
            else:
                self.kept.append(entry["output_path"])
                withdrawals.append(self._row_of(entry, "renamed"))
        self._report.parts.record("withdrawals", withdrawals)
        self._delete_and_record(removals)

    def mark_gone(self, names: pa.Array) -> None:
        """Record that these inputs no longer exist. Any document stays as it is."""
        for batch in self._catalog.each(names):
            news = [self._row_of(entry, VANISHED) for entry in batch if entry["status"] != GONE]
            self._report.parts.record("withdrawals", news)

    def follow(self, names: pa.Array) -> None:
        """Note which of these documents somebody else has edited or deleted."""
        for batch in self._with_own_documents(names):
            missing = []
            for entry in self._report.stop.until_requested(batch):
                look = self._look_at(entry)
                if look.state == "absent":
                    missing.append(self._row_of(entry, "missing"))
                else:
                    self._catalog.put([entries.changed(entry, look.columns, self._report.row)])
            self._report.parts.record("removals", missing)

    def _with_own_documents(self, names: pa.Array) -> Iterator[list[Row]]:
        """The entries, less those whose document is now another's, as `a.JSON`'s is `a.json`'s."""
        owners = self._owners_of_documents(names)
        for batch in self._catalog.each(names):
            own = []
            for entry in filter(itemgetter("output_sha256"), batch):
                rivals = owners.get(entry["output_path"].lower(), ())
                if any(_has_taken_over(rival, entry) for rival in rivals):
                    self._catalog.put([entries.without_document(entry, self._report.row)])
                else:
                    own.append(entry)
            yield own

    def _owners_of_documents(self, names: pa.Array) -> dict[str, list[Row]]:
        """By path in lower case, the converted inputs at those of their names that two claim."""
        if not len(names):
            return {}
        parts = (part for _, part in self._catalog.matches(names, ["output_path"]))
        paths = pc.utf8_lower(joined_column(parts, "output_path").combine_chunks().drop_null())
        key = pc.utf8_lower(pc.field("output_path"))
        claims = self._catalog.where(key.isin(paths), ["input_name", "output_path", "status"])
        contested = repeated_in(pc.utf8_lower(claims["output_path"]))
        owners = defaultdict(list)
        for owner in claims.filter(
            key.isin(contested) & (pc.field("status") == "converted")
        ).to_pylist():
            owners[owner["output_path"].lower()].append(owner)
        return owners

    def _overwritable(self, batch: list[Row]) -> set[str]:
        if not self._run.parameters.overwrite:
            return set()
        names = pa.array([entry["input_name"] for entry in batch], pa.string())
        ours = self._run.entries.names.take(pa.array(self._run.selected, pa.int64()))
        return set(names.filter(pc.is_in(names, ours)).to_pylist())

    def _look_at(self, entry: Row) -> Look:
        address = from_storable(entry["output_path"])
        if not address.startswith(f"{self._run.archive.output_dir.rstrip('/')}/"):
            return Look("unknown", {})
        [fingerprint] = storage.fingerprints([address])
        if fingerprint == storage.ABSENT:
            return Look("absent", {})
        if entry["edited_sha256"] and fingerprint == entry["output_fingerprint"] != storage.UNKNOWN:
            return Look("edited", {})
        if (content := read_document(entry["output_path"])) is None:
            return Look("edited", {})
        state = state_of(content, entry["output_sha256"])
        is_edited = state == "edited"
        columns = {
            "output_fingerprint": fingerprint,
            "edited_sha256": sha256(content).hexdigest() if is_edited else None,
            "warnings": entries.with_warning(entry["warnings"], "edited_output", is_edited),
        }
        return Look("edited" if os.path.islink(address) else state, columns)

    def _delete_and_record(self, removals: list[Row]) -> None:
        done: list[Row] = []
        try:
            starts = range(0, len(removals), _DELETIONS_AT_ONCE)
            for start in self._report.stop.until_requested(starts):
                done += self._delete(removals[start : start + _DELETIONS_AT_ONCE])
        finally:
            self._report.parts.record("removals", done)

    def _delete(self, removals: list[Row]) -> list[Row]:
        """Returns the removals whose documents are no more."""
        claim, folder = self._run.archive.claim, self._run.archive.output_dir
        if claim is None:
            return removals
        if not claim.is_held():
            raise RunError(LOCK_LOST)
        by_address = {from_storable(removal["output_path"]): removal for removal in removals}
        for address, error in storage.at(folder).delete_together(list(by_address), folder).items():
            if not isinstance(error, FileNotFoundError):
                self._report.stop.fail(f"Cannot delete {address}: {storage.reason(error)}.")
                del by_address[address]
        return list(by_address.values())

    def _row_of(self, entry: Row, reason: str, winner: str | None = None) -> Row:
        run: Mapping[str, object] = self._report.row
        row = {name: entry[name] for name in _OF_THE_ENTRY}
        row |= {name: run[name] for name in ("archive_id", "dry_run", "schema_version")}
        winner = winner or (entry["superseded_by"] if reason == "superseded" else None)
        return row | {"reason": reason, "superseded_by": winner, "removed_at": datetime.now(UTC)}


def _has_taken_over(rival: Row, entry: Row) -> bool:
    if rival["input_name"] == entry["input_name"]:
        return False
    one, other = from_storable(rival["output_path"]), from_storable(entry["output_path"])
    try:
        return one == other or os.path.samefile(one, other)
    except OSError:
        return False
