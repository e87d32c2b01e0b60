"""Comparing a run's entries with the catalog, so that only what changed is opened."""

from array import array
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.changes import GONE, without_kept_document
from article_md.archive.rows import SCHEMA_VERSION
from article_md.run.entries import Entries
from article_md.run.jobs import Job
from article_md.run.record import Run
from article_md.run.rule_digests import rule_digests
from article_md.run.stop import StoppedError
from article_md.stages import PreviousOutput

_FILES_PER_LOOK = 20_000
_PREVIOUS = [
    *("status", "error_code", "input_sha256", "output_sha256"),
    *("converter_version", "options", "schema_version", "host", "site_rules"),
]
_COMPARED = [
    *_PREVIOUS,
    *("stage", "input_root", "unfinished"),
    *("input_fingerprint", "output_fingerprint"),
]


class Rerun:
    """Entries are known here by their position in `indexes`."""

    def __init__(
        self, run: Run, entries: Entries, indexes: Sequence[int], catalog: Catalog
    ) -> None:
        self._run = run
        self._entries = entries
        self._indexes = indexes
        self._catalog = catalog
        self._names = entries.names
        self._lines = _arrow(entries.lines)
        if len(indexes) < len(entries.lines):
            chosen = pa.array(indexes, pa.int64())
            self._names, self._lines = self._names.take(chosen), self._lines.take(chosen)
        # Taken before any file is read, so that a later change always shows next time.
        self._inputs, self._outputs = array("q"), array("q")
        for start in range(0, len(indexes), _FILES_PER_LOOK):
            if run.stop.requested:
                raise StoppedError
            paths = [entries.inputs[index] for index in indexes[start : start + _FILES_PER_LOOK]]
            self._inputs.extend(storage.fingerprints(paths))
            self._outputs.extend(storage.fingerprints(list(map(entries.naming.output_path, paths))))
        self.waiting_for_newest: list[int] = []

    def absent_inputs(self) -> pa.Array:
        return self._names.filter(pc.equal(_arrow(self._inputs), storage.ABSENT))

    def existing_inputs(self, positions: Sequence[int]) -> Iterator[str]:
        present = (at for at in positions if self._inputs[at] != storage.ABSENT)
        return (self._entries.inputs[self._indexes[at]] for at in present)

    def settle_unchanged(self) -> Sequence[int]:
        """Give a row to each entry whose outcome still stands, and return the others."""
        parameters = self._run.parameters
        settled = [pa.array([], pa.int32())]
        for positions, known in () if parameters.force else self._catalog.matches(self._names):
            if self._run.stop.requested:
                raise StoppedError
            facts = self._with_rules(self._with_fingerprints(known, positions))
            stands, waits = (
                _mask(facts, condition) for condition in (self._stands(), self._waits_for_newest())
            )
            self._repeat(positions.filter(stands), known.filter(stands))
            self.waiting_for_newest += positions.filter(waits).to_pylist()
            settled.append(positions.filter(pc.or_(stands, waits)))
        everything = pa.arange(0, len(self._indexes))
        is_settled = pc.is_in(everything, pa.concat_arrays(settled))
        return array("q", everything.filter(pc.invert(is_settled)).to_pylist())

    def take_winners(self, losers: set[str]) -> list[int]:
        """Of the entries that wait for the newest crawls, those that need a document."""
        waiting = self.waiting_for_newest
        names = self._names.take(pa.array(waiting, pa.int64())).to_pylist()
        has_lost = dict(zip(waiting, (name in losers for name in names), strict=True))
        self.waiting_for_newest = [at for at in waiting if has_lost[at]]
        return [at for at in waiting if not has_lost[at]]

    def settle_superseded(self) -> list[int]:
        """Give a row to each entry that still waits. Returns those whose digest must decide."""
        lost, touched = pa.array(self.waiting_for_newest, pa.int64()), []
        for found, known in self._catalog.matches(self._names.take(lost)):
            positions = lost.take(found)
            is_same = _mask(self._with_fingerprints(known, positions), self._has_same_input())
            lines = self._lines.take(positions.filter(is_same))
            self._run.ledger.repeat(known.filter(is_same), lines, "superseded")
            touched += positions.filter(pc.invert(is_same)).to_pylist()
        return touched

    def jobs(self, positions: Sequence[int], may_stay_superseded: bool = False) -> Iterator[Job]:
        """Known inputs come first, shard by shard, so that few of their rows are in memory."""
        is_given = bytearray(len(positions))
        names = self._names.take(pa.array(positions, pa.int64()))
        for found, known in self._catalog.matches(names, _PREVIOUS):
            is_current = _mask(self._with_rules(known), self._is_current()).to_pylist()
            for at, row, current in zip(
                found.to_pylist(), known.to_pylist(), is_current, strict=True
            ):
                is_given[at] = True
                is_superseded = may_stay_superseded and row["status"] == "superseded"
                was_done = row["status"] in ("converted", GONE) and not row["error_code"]
                may_skip = (
                    is_superseded or (current and was_done)
                ) and not self._run.parameters.force
                digest = row["input_sha256"] if may_skip else None
                yield self._job(positions[at], digest, row["output_sha256"], is_superseded)
        for at, position in enumerate(positions):
            if not is_given[at]:
                yield self._job(position, None, None, False)

    def _job(
        self, at: int, input_sha256: str | None, output_sha256: str | None, is_superseded: bool
    ) -> Job:
        index = self._indexes[at]
        output_path, previous = self._entries.output_path(index), None
        if input_sha256 or output_sha256:
            previous = PreviousOutput(input_sha256, output_path, output_sha256, is_superseded)
        return Job(
            self._entries.lines[index],
            self._entries.inputs[index],
            output_path,
            previous,
            self._inputs[at],
            self._outputs[at],
        )

    def _with_fingerprints(self, known: pa.Table, positions: pa.Array) -> pa.Table:
        known = known.select(_COMPARED)
        known = known.append_column("input_now", _arrow(self._inputs).take(positions))
        return known.append_column("output_now", _arrow(self._outputs).take(positions))

    def _with_rules(self, known: pa.Table) -> pa.Table:
        digests = rule_digests(known["host"], self._run.parameters.options)
        return known.append_column("site_rules_now", digests.fill_null(""))

    def _repeat(self, positions: pa.Array, known: pa.Table) -> None:
        if len(positions):
            self._run.ledger.repeat(without_kept_document(known), self._lines.take(positions))

    def _is_current(self) -> pc.Expression:
        """A row of an older format lacks columns, which only a conversion can fill."""
        return (
            (pc.field("converter_version") == self._run.row["converter_version"])
            & (pc.field("options") == str(self._run.parameters.options))
            & (pc.coalesce(pc.field("site_rules"), "") == pc.field("site_rules_now"))
            & (pc.field("schema_version") == SCHEMA_VERSION)
        )

    def _has_same_input(self) -> pc.Expression:
        is_here = pc.field("input_root") == self._run.row["input_root"]
        return _has_same("input") & is_here & ~pc.field("unfinished")

    def _stands(self) -> pc.Expression:
        status = pc.field("status")
        stands = (status == "converted") & _has_same("output")
        if not self._run.parameters.only_failed:
            # A row that keeps an older document has that one's metadata. It can be repeated only
            # if the input was rejected before it had any of its own.
            is_own_fault = (status == "rejected") & (pc.field("error_code") != "output_collision")
            stands |= is_own_fault & (
                pc.field("output_sha256").is_null() | (pc.field("stage") != "convert")
            )
        return stands & self._has_same_input() & self._is_current()

    def _waits_for_newest(self) -> pc.Expression:
        """Whether such an input gets a document depends on the crawls that are new tonight."""
        if not self._run.parameters.newest_per_url:
            return pc.scalar(False)
        status = pc.field("status")
        is_superseded = (status == "superseded") & (pc.field("input_now") != storage.ABSENT)
        lacks_document = (status == "converted") & ~_has_same("output") & self._has_same_input()
        return is_superseded | lacks_document


def _has_same(side: str) -> pc.Expression:
    now = pc.field(f"{side}_now")
    is_same = pc.coalesce(pc.field(f"{side}_fingerprint"), storage.UNKNOWN) == now
    return is_same & (now != storage.UNKNOWN) & (now != storage.ABSENT)


def _mask(rows: pa.Table, condition: pc.Expression) -> pa.Array:
    numbered = rows.append_column("position", pa.arange(0, len(rows)))
    return pc.is_in(numbered["position"], numbered.filter(condition)["position"]).combine_chunks()


def _arrow(numbers: "array[int]") -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, pa.py_buffer(numbers)])
