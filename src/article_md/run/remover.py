"""Deleting the documents that a run has decided on, after a last look at each."""

import os
from collections import defaultdict
from datetime import UTC, datetime
from typing import NamedTuple

import pyarrow as pa

from article_md import storage
from article_md.archive import changes
from article_md.archive.catalog import Catalog, Row
from article_md.archive.removal import document_state, is_gone
from article_md.archive.rows import RemovalRow, from_storable
from article_md.archive.schema import SCHEMAS, table_of
from article_md.inputs.naming import name_key
from article_md.run.record import Run

_REMOVALS_PER_PART = 5_000


class Removal(NamedTuple):
    """The catalog's row of a document to delete. With no `successor`, its input is gone."""

    row: Row
    successor: Row | None = None


class Remover:
    def __init__(self, run: Run, catalog: Catalog) -> None:
        self.edited: list[str] = []  # the documents that were kept for that reason
        self._run = run
        self._catalog = catalog

    def remove(self, removals: list[Removal], reason: str) -> None:
        """A deletion comes before its record, so after a kill the next run finds and records it."""
        taken_over = self._taken_over([removal.row for removal in removals])
        disowned = pa.Table.from_pylist(list(taken_over.values()))
        self._catalog.mark(disowned, changes.DELETED, self._run.row)
        removals = [removal for removal in removals if removal.row["input_name"] not in taken_over]
        for start in range(0, len(removals), _REMOVALS_PER_PART):
            part = self._run.stop.until_requested(removals[start : start + _REMOVALS_PER_PART])
            if rows := [self._row_of(removal, reason) for removal in part if self._delete(removal)]:
                table = table_of(rows, SCHEMAS["removals"])
                self._run.ledger.add_removals(table)
                self._catalog.add_removals(table, self._run.row)

    def _taken_over(self, rows: list[Row]) -> dict[str, Row]:
        """By name, the inputs whose document is now another's, as when `a.JSON` became `a.json`."""
        if not rows:
            return {}
        by_document = defaultdict(list)
        for row in rows:
            by_document[name_key(row["output_path"])].append(row)
        leaving = {row["input_name"] for row in rows}
        taken_over = {}
        for part in self._catalog.shards(["input_name", "output_path"]):
            part = part.drop_null()
            names, paths = part["input_name"].to_pylist(), part["output_path"].to_pylist()
            for name, path in zip(names, paths, strict=True):
                for row in by_document.get(name_key(path), ()):
                    if name not in leaving and _is_same_file(path, row["output_path"]):
                        taken_over[row["input_name"]] = row
        return taken_over

    def _delete(self, removal: Removal) -> bool:
        """Returns whether the document is no more."""
        row, successor = removal
        run, address = self._run, from_storable(row["output_path"])
        if not address.startswith(f"{run.output_dir.rstrip('/')}/"):
            return False
        if successor and not run.parameters.dry_run and not _has_document(successor):
            return False
        if not successor and not is_gone(row["input_path"], self._catalog.head.mounts):
            return False  # it has come back during the run
        state = document_state(row["output_path"], row["output_sha256"])
        if state == "edited":
            self.edited.append(row["output_path"])
            return False
        try:
            if state == "ours" and not run.parameters.dry_run:
                storage.at(address).delete(address, run.output_dir)
        except OSError as error:
            run.stop.fail(f"Cannot delete {address}: {storage.reason(error)}.")
            return False
        return True

    def _row_of(self, removal: Removal, reason: str) -> RemovalRow:
        run, (row, successor) = self._run.row, removal
        removed: RemovalRow = {
            "run_id": run["run_id"],
            "archive_id": run["archive_id"],
            "input_name": row["input_name"],
            "input_path": row["input_path"],
            "output_path": row["output_path"],
            "output_sha256": row["output_sha256"],
            "reason": reason,
            "removed_at": datetime.now(UTC),
            "dry_run": run["dry_run"],
            "schema_version": run["schema_version"],
        }
        if successor:
            removed["superseded_by"] = successor["input_path"]
        return removed


def _has_document(row: Row) -> bool:
    address = from_storable(row["output_path"] or "")
    return bool(address) and storage.at(address).is_readable_file(address)


def _is_same_file(one: str, other: str) -> bool:
    try:
        return one == other or os.path.samefile(from_storable(one), from_storable(other))
    except OSError:
        return False
