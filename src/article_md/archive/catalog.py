"""What an archive knows: a checkpoint of its log, which only `Catalog.apply` changes."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.input_state import IS_FORGOTTEN
from article_md.archive.log import Log
from article_md.archive.rows import Row, from_storable
from article_md.archive.schema import SCHEMAS, table_of
from article_md.archive.store import ReportStore, Warn, encoded
from article_md.archive.table import Table


class Catalog:
    """Three tables, brought up to date from the log as they are opened.

    `inputs` has a row for each known input. `past` has one for each document that was replaced or
    deleted, and for each kept version. `folders` has the folders that have held inputs.
    """

    def __init__(self, store: ReportStore, log: Log, warn: Warn) -> None:
        self.store = store
        self.log = log
        self.head = log.head
        self.archive_id = log.archive_id
        self.sequence = log.last_sequence()  # a run gives its own
        self.inputs = Table(store, self.archive_id, "catalog", "input_name", IS_FORGOTTEN)
        self.past = Table(store, self.archive_id, "past", "key")
        self.folders = Table(store, self.archive_id, "folders", "path")
        self._tables = {table.name: table for table in (self.inputs, self.past, self.folders)}
        self._past_documents: pa.Table | None = None
        self.needed_mending = self._bring_up_to_date(warn) and log.exists
        if self.needed_mending and store.is_durable:
            self.commit()

    def apply(self, table: Table, rows: Sequence[Row] | pa.Table) -> None:
        """Log whole rows, and then put them in the place of those with the same keys."""
        if not len(rows):
            return
        if not isinstance(rows, pa.Table):
            latest = {row[table.key]: row for row in rows}
            rows = table_of(list(latest.values()), SCHEMAS[table.name])
        if self.store.is_durable:
            self.log.append(table.name, encoded(rows), self.sequence)
        if table is self.past:
            self._past_documents = None
        table.put(rows, self.head.revision + 1)

    def commit(self, erases_history: bool = False) -> None:
        """Save the checkpoint. With `erases_history`, the log keeps only what the tables hold."""
        tables, head = self._tables.values(), self.head
        for table in tables:
            table.save(head.revision + 1)
            head.shards[table.name] = list(table.revisions)
            head.shard_files |= table.fingerprints
        if erases_history or self.log.needs_compacting(sum(map(len, head.shards.values()))):
            self.log.compact(self.shard_files(), self.sequence)
        else:
            head.position = self.log.last_position()
            self.log.save_head()

    def shard_files(self) -> Iterable[tuple[str, bytes]]:
        return ((name, data) for name, table in self._tables.items() for data in table.files())

    def earlier_digests(self, output_names: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """By name, the digests of the documents that the archive once wrote there."""
        if not (wanted := list(output_names)):
            return {}
        if self._past_documents is None:
            columns = ["output_name", "output_sha256"]
            self._past_documents = self.past.where(pc.field("output_name").is_valid(), columns)
        found = self._past_documents.filter(pc.field("output_name").isin(wanted))
        groups = found.group_by("output_name", use_threads=False).aggregate(
            [("output_sha256", "list")]
        )
        return {
            name: tuple(digests) for name, digests in zip(*groups.to_pydict().values(), strict=True)
        }

    def address_of(self, output_name: str) -> str:
        """Where a document stands."""
        return from_storable(f"{self.head.output_dir.rstrip('/')}/{output_name}")

    def _bring_up_to_date(self, warn: Warn) -> bool:
        """Returns whether anything was not as the last commit left it."""
        head, log = self.head, self.log
        # A run that was killed as it replayed the log has changed only the shards.
        is_as_saved = log.is_as_saved and head.position == log.last_position()
        lost = [
            (table, number)
            for table in self._tables.values()
            for number in table.open(head.shards.get(table.name, []), is_as_saved, warn)
        ]
        if lost:
            log.replay_from_start()
        for table, number in lost:
            table.write(number, SCHEMAS[table.name].empty_table(), head.revision + 1)
        for name, rows in log.unapplied():
            self._tables[name].put(rows, head.revision + 1)
        return bool(lost) or not is_as_saved
