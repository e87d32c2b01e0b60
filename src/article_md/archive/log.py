"""An archive's log: every change to its catalog, in order, as whole rows. The last row wins.

The log alone gives the whole catalog, and the catalog alone gives a whole log, so either mends the
other. For the same reason the head is stored in both.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa

from article_md.archive.schema import SCHEMAS
from article_md.archive.store import DamagedFileError, MissingFileError, ReportStore, Warn, encoded

# The log is compacted when it has this many segments more than twice the catalog's shards.
SPARE_SEGMENTS = 60

_NOTE = "article-md.archive"
_SEGMENT = re.compile(r"log/\w+/(\d+)-([a-z]+)-(\d+)\.parquet")


class Head(msgspec.Struct):
    """What an archive knows besides its rows."""

    # Where its last run found things.
    output_dir: str = ""
    report_dir: str = ""
    input_root: str = ""  # the first that it had, unless that has moved
    id_prefix: str = ""  # which keeps its export's ids apart from those of the folder's others
    is_imported: bool = False  # until its first run in this format

    sequence: int = 0  # of the last run that ended
    runs: dict[str, int] = {}  # the sequence of each run that ended, by id, for cursors
    options: dict[str, Any] = {}  # the lasting ones
    last_whole_run: dict[str, Any] = {}  # its manifest and counts
    is_unfinished: bool = False  # whether a stopped run has left entries since then
    elected: int | None = None  # the crawls of runs up to this sequence have met their rivals
    decisions: dict[str, str] = {}  # the rules' word on versions that was in force then
    worse_sites: list[str] = []  # as of the last whole run
    news: list[datetime] = []  # when runs found new inputs, on the last few days that they did
    cleared: list[str] = []  # the takedowns of which the report folder no longer tells
    linked: int | None = None  # the documents of runs up to this sequence have met their copies
    first_linked: int | None = None  # a feed from before this sequence has no stories

    revision: int = 0  # counts the times that it was saved
    position: int = 0  # the shards hold every segment up to this one
    shards: dict[str, list[int]] = {}  # by table, each shard's revision
    shard_files: dict[str, int] = {}  # fingerprints, by name
    log_files: dict[str, int] = {}


class Segment(NamedTuple):
    """A file of the log, with rows of one table from the run of one sequence."""

    position: int
    table: str
    sequence: int
    name: str


class Log:
    """One archive's log, given a `listing` of `log/`. An unknown archive has an empty head."""

    def __init__(
        self, store: ReportStore, archive_id: str, listing: dict[str, int], warn: Warn
    ) -> None:
        self.archive_id = archive_id
        self.folder = f"log/{archive_id}"
        self.store = store
        self._warn = warn
        self._heads = f"{self.folder}/head.parquet", f"catalog/{archive_id}.parquet"
        self._files = {
            name: fingerprint
            for name, fingerprint in listing.items()
            if name.startswith(f"{self.folder}/") and name.endswith(".parquet")
        }
        head = self._read_head(self._heads[1])
        self.is_as_saved = head is not None and head.log_files == self._files
        if not self.is_as_saved:
            heads = filter(None, (self._read_head(self._heads[0]), head))
            head = max(heads, key=lambda each: each.revision, default=None)
        self.exists = bool(head or self._files)
        self.head = head or Head()
        self._saved_files = self.head.log_files
        saved, found = _segments_among(self._saved_files), self.segments()
        steps = {later.position - earlier.position for earlier, later in pairwise(found)}
        self._has_gaps = found[: len(saved)] != saved or not steps <= {1}

    def segments(self) -> list[Segment]:
        return _segments_among(self._files)

    def last_sequence(self) -> int:
        """The number of the last run that changed the archive, whether or not it ended."""
        return max([self.head.sequence, *(segment.sequence for segment in self.segments())])

    def last_position(self) -> int:
        return max([self.head.position, *(segment.position for segment in self.segments())])

    def replay_from_start(self) -> None:
        """Note that the shards lack rows, before any is emptied, so that a kill forgets nothing."""
        self.head.position = 0
        self.save_head()

    def unapplied(self) -> Iterator[tuple[str, pa.Table]]:
        """The table and the rows of each segment that the shards may lack.

        On the way, any other segment that has changed since it was written is checked.
        """
        for position, table, _, name in self.segments():
            try:
                if position > self.head.position:
                    yield table, self.store.load(name).checked().read(table)
                elif self._files[name] != self._saved_files.get(name):
                    self.store.load(name).checked()
            except DamagedFileError as damage:
                self._has_gaps = True
                if not isinstance(damage, MissingFileError):  # as when a run has just compacted it
                    self._warn(f"{damage}, so the log is written again from the catalog")

    def append(self, table: str, data: bytes, sequence: int) -> None:
        name = f"{self.folder}/{self.last_position() + 1:010d}-{table}-{max(sequence, 0)}.parquet"
        self._files[name] = self.store.save(name, data)

    def needs_compacting(self, shards: int) -> bool:
        return self._has_gaps or len(self._files) > 2 * shards + SPARE_SEGMENTS

    def compact(self, shards: Iterable[tuple[str, bytes]], sequence: int) -> None:
        """Put copies of the shards in the place of all the segments."""
        older = [segment.name for segment in self.segments()]
        for table, data in shards:
            self.append(table, data, sequence)
        self.head.position = self.last_position()
        self._files = {name: seen for name, seen in self._files.items() if name not in older}
        self.save_head()
        self.store.delete(older)  # the oldest first, so that what a kill leaves still replays
        self._has_gaps = False

    def save_head(self) -> None:
        self.head.revision += 1
        for name in self._heads:
            # The second copy has the fingerprint of the first, so that one listing checks both.
            self.head.log_files = dict(self._files)
            note = {_NOTE: msgspec.json.encode(self.head).decode()}
            fingerprint = self.store.save(name, encoded(SCHEMAS["catalog"].empty_table(), note))
            if name.startswith(self.folder):
                self._files[name] = fingerprint
        self.exists = True

    def _read_head(self, name: str) -> Head | None:
        try:
            with suppress(MissingFileError):
                note = self.store.load(name).checked().note(_NOTE)
                return msgspec.json.decode(note, type=Head) if note else None
        except DamagedFileError as damage:
            self._warn(f"{damage}, so its copy takes its place")
        return None


def _segments_among(names: Iterable[str]) -> list[Segment]:
    found = filter(None, map(_SEGMENT.fullmatch, names))
    return sorted(Segment(int(m[1]), m[2], int(m[3]), m[0]) for m in found)
