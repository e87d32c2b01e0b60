"""Keeping the archive true: inputs that are gone, `--prune`, and `--newest-per-url`.

What goes is decided early, and deleted only at the end of a run that was not stopped.
"""

import os
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive import changes, newest
from article_md.archive.catalog import Catalog
from article_md.archive.naming import name_key
from article_md.archive.removal import document_state, is_gone
from article_md.report.rows import DONE, RemovalRow, from_storable
from article_md.report.schema import SCHEMAS, table_of
from article_md.run.entries import Entries
from article_md.run.record import Run

_COLUMNS = ["input_name", "input_path", "input_root", "status", "output_path", "output_sha256"]
_REMOVALS_PER_PART = 5_000

Row = dict[str, Any]


class Upkeep:
    def __init__(self, run: Run, entries: Entries, catalog: Catalog) -> None:
        self._run = run
        self._entries = entries
        self._catalog = catalog
        self._unlisted_and_gone: list[Row] = []
        self._to_prune: list[Row] = []
        self._edited: list[str] = []
        self._refusal = run.fault

    def find_gone(self, listed_and_absent: pa.Array) -> None:
        parameters, entries = self._run.parameters, self._entries
        is_listed = pc.field("input_name").isin(entries.names)
        is_doubtful = ~is_listed | pc.field("input_name").isin(listed_and_absent)
        if not parameters.prune:
            is_doubtful = ~is_listed & (pc.field("status") != changes.GONE)
            if not entries.is_listing:  # a short list must not cost a look at the whole archive
                is_doubtful &= ~pc.field("status").isin([*DONE, "superseded"])
        is_doubtful &= pc.field("input_root") == self._run.row["input_root"]
        parts = list(self._catalog.shards(["input_name", "input_root", "status", "output_bytes"]))
        if not parts:
            return
        known = pa.concat_tables(parts)
        documents = len(known) - known["output_bytes"].null_count
        doubtful = known.filter(is_doubtful)["input_name"].combine_chunks()
        del parts, known
        listed = set(listed_and_absent.to_pylist())
        for _, rows in self._catalog.matches(doubtful, _COLUMNS):
            for row in self._gone_among(rows.to_pylist()):
                if row["input_name"] not in listed:
                    self._unlisted_and_gone.append(row)
                if parameters.prune and row["output_sha256"]:
                    self._to_prune.append(row)
        self._check_rate(documents)

    def _gone_among(self, rows: list[Row]) -> list[Row]:
        """A listing says so first, cheaply, and then the storage is asked about each."""
        found = storage.fingerprints([from_storable(row["input_path"]) for row in rows])
        absent = (row for row, seen in zip(rows, found, strict=True) if seen == storage.ABSENT)
        mounts = self._catalog.head.mounts
        going = self._run.stop.until_requested(absent)
        return [row for row in going if is_gone(row["input_path"], mounts)]

    def _check_rate(self, documents: int) -> None:
        rate, deletable = self._run.parameters.max_prune_rate, 0
        if self._refusal or len(self._to_prune) <= rate * documents:
            return
        for row in self._run.stop.until_requested(self._to_prune):
            deletable += document_state(row["output_path"], row["output_sha256"]) == "ours"
            if deletable / documents > rate:
                self._refusal = (
                    f"Nothing was deleted: the inputs of {len(self._to_prune):,} of the "
                    f"{documents:,} documents are gone, and the limit is {rate:.1%}. Check that "
                    "the input folder is whole, or raise --max-prune-rate."
                )
                return

    def superseded(self) -> list[tuple[Row, Row]]:
        leaving = set() if self._refusal else {row["input_name"] for row in self._to_prune}
        return newest.superseded(self._catalog, leaving)

    def finish(self) -> None:
        run = self._run
        if run.stop.requested:
            return
        self._mark(self._unlisted_and_gone, changes.GONE)
        if self._refusal:
            run.fault = self._refusal
            return
        self._remove([(row, None) for row in self._not_taken_over(self._to_prune)], "input_gone")
        if run.parameters.newest_per_url:
            pairs = [(old, new) for old, new in self.superseded() if old["output_sha256"]]
            self._remove(pairs, "superseded")
        if self._edited:
            run.warn(
                f"{len(self._edited):,} of the documents to delete were kept, because they were "
                f"edited or cannot be read, such as {self._edited[0]}"
            )

    def _not_taken_over(self, rows: list[Row]) -> list[Row]:
        """A document whose name a live input now has, as after `a.JSON` became `a.json`, stays."""
        by_name = {name_key(row["output_path"]): row for row in rows}
        leaving = {row["input_name"] for row in rows}
        taken_over = []
        for part in self._catalog.shards(["input_name", "output_path"]) if rows else ():
            for name, path in zip(*part.drop_null().to_pydict().values(), strict=True):
                row = by_name.get(name_key(path))
                if row and name not in leaving and _is_same_file(path, row["output_path"]):
                    taken_over.append(row)
        self._mark(taken_over, changes.DELETED)
        spared = {row["input_name"] for row in taken_over}
        return [row for row in rows if row["input_name"] not in spared]

    def _remove(self, pairs: list[tuple[Row, Any]], reason: str) -> None:
        """A deletion comes before its record, so after a kill the next run finds and records it."""
        for start in range(0, len(pairs), _REMOVALS_PER_PART):
            part = self._run.stop.until_requested(pairs[start : start + _REMOVALS_PER_PART])
            removals = [self._removal(*pair, reason) for pair in part if self._delete(*pair)]
            if removals:
                table = table_of(removals, SCHEMAS["removals"])
                self._run.ledger.add_removals(table)
                if reason == "superseded":
                    self._catalog.mark(table, "superseded", self._run.row)
                self._catalog.mark(table, changes.DELETED, self._run.row)

    def _delete(self, row: Row, successor: Row | None) -> bool:
        """Returns whether the document is no more."""
        run, address = self._run, from_storable(row["output_path"])
        if not address.startswith(f"{run.output_dir.rstrip('/')}/"):
            return False
        if successor and not run.parameters.dry_run and not _has_document(successor):
            return False
        if not successor and not is_gone(row["input_path"], self._catalog.head.mounts):
            return False  # it has come back during the run
        state = document_state(row["output_path"], row["output_sha256"])
        if state == "edited":
            self._edited.append(row["output_path"])
            return False
        try:
            if state == "ours" and not run.parameters.dry_run:
                storage.at(address).delete(address, run.output_dir)
        except OSError as error:
            run.stop.fail(f"Cannot delete {address}: {storage.reason(error)}.")
            return False
        return True

    def _removal(self, row: Row, successor: Row | None, reason: str) -> RemovalRow:
        run = self._run.row
        removal: RemovalRow = {"reason": reason, "removed_at": datetime.now(UTC)}
        removal |= {"run_id": run["run_id"], "archive_id": run["archive_id"]}
        removal |= {"dry_run": run["dry_run"], "schema_version": run["schema_version"]}
        removal |= {"input_name": row["input_name"], "input_path": row["input_path"]}
        removal |= {"output_path": row["output_path"], "output_sha256": row["output_sha256"]}
        if successor:
            removal["superseded_by"] = successor["input_path"]
        return removal

    def _mark(self, rows: list[Row], status: str) -> None:
        if rows:
            self._catalog.mark(pa.Table.from_pylist(rows), status, self._run.row)


def _has_document(row: Row) -> bool:
    address = from_storable(row["output_path"] or "")
    return bool(address) and storage.at(address).is_readable_file(address)


def _is_same_file(one: str, other: str) -> bool:
    try:
        return one == other or os.path.samefile(one, other)
    except OSError:
        return False
