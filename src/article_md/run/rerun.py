"""Comparing a run's entries with the catalog, so that only what changed is opened."""

import os
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.input_state import HAS_DOCUMENT, IDENTITY, IS_LIVE, IS_SUPERSEDED
from article_md.archive.protection import KnownDocument
from article_md.archive.rows import GONE, Row, storable
from article_md.archive.schema import mask, rows_of
from article_md.engine.jobs import Job
from article_md.model.errors import DISMISSED
from article_md.run.entries import Entries
from article_md.run.parameters import RunParameters
from article_md.run.rules import RuleColumns
from article_md.version import converter_version

_FILES_PER_LOOK = 20_000
_HELD_BACK = ["shrunk_recrawl", "doubtful_recrawl", "older_recrawl"]
_COMPARED = [
    *(
        "input_name",
        "status",
        "error_code",
        "input_root",
        "input_fingerprint",
        "output_fingerprint",
    ),
    *("converter_version", "options", "site_rules", *IDENTITY),
    *("edited_sha256", "superseded_by", "output_sha256"),
]
_FOR_A_JOB = [
    *("input_sha256", "first_seen_at", "modified_at", "output_name"),
    *("status", "output_fingerprint", "edited_sha256", "superseded_by", *KnownDocument._fields),
]


class Comparison(NamedTuple):
    """Entries by index: those whose outcome still stands, and those that need work."""

    standing: pa.Array
    to_do: pa.Array
    with_document: pa.Array  # of those to do


class Rerun:
    def __init__(
        self,
        parameters: RunParameters,
        entries: Entries,
        catalog: Catalog,
        output_fingerprints: Callable[[list[str]], list[int]] = storage.fingerprints,
        already_forced: Sequence[pa.Array] = (),
    ) -> None:
        self._already_forced = pa.chunked_array(already_forced, pa.string()).combine_chunks()
        self._output_fingerprints = output_fingerprints
        self._parameters = parameters
        self._entries = entries
        self._catalog = catalog
        self._rules = RuleColumns(parameters.options.rules)
        self._inputs = array("q", bytes(8 * len(entries)))
        self._outputs = array("q", bytes(8 * len(entries)))

    def compare(self, indexes: pa.Array) -> Comparison:
        self._take_fingerprints(indexes)
        standing, with_document = [indexes[:0]], [indexes[:0]]
        for found, known in self._known(indexes, _COMPARED):
            stands = mask(known, self._stands())
            standing.append(found.filter(stands))
            has_document = known["output_sha256"].is_valid().combine_chunks()
            with_document.append(found.filter(pc.and_not(has_document, stands)))
        stood = pa.concat_arrays(standing)
        to_do = indexes.filter(pc.invert(pc.is_in(indexes, stood)))
        return Comparison(stood, to_do, pa.concat_arrays(with_document))

    def absent(self, indexes: pa.Array) -> pa.Array:
        return indexes.filter(pc.equal(_arrow(self._inputs).take(indexes), storage.ABSENT))

    def jobs(self, comparison: Comparison) -> Iterator[Job]:
        """A job for each entry to do. Known inputs come first, shard by shard, to save memory."""
        inherited = self._documents_of_other_inputs(comparison)
        known_indexes = [comparison.to_do[:0]]
        for found, known in self._known(comparison.to_do, [*_COMPARED, *_FOR_A_JOB]):
            known_indexes.append(found)
            is_settled = mask(known, self._is_converted() | self._is_superseded())
            known = known.select(_FOR_A_JOB).append_column("settled", is_settled)
            yield from self._jobs(
                list(zip(_numbers(found), rows_of(known), strict=True)), inherited
            )
        is_known = pc.is_in(comparison.to_do, pa.concat_arrays(known_indexes))
        new = ((index, None) for index in _numbers(comparison.to_do.filter(pc.invert(is_known))))
        while some := list(islice(new, _FILES_PER_LOOK)):
            yield from self._jobs(some, inherited)

    def _jobs(
        self, entries: Sequence[tuple[int, Row | None]], inherited: dict[int, KnownDocument]
    ) -> Iterator[Job]:
        # Only a file that is not as the catalog last saw it can be a document of long ago.
        names = {
            index: self._output_name(index)
            for index, known in entries
            if self._outputs[index] != storage.ABSENT and not self._is_as_written(index, known)
        }
        earlier = self._catalog.earlier_digests(names.values())
        for index, known in entries:
            job = Job(
                self._entries.lines[index],
                self._entries.inputs[index],
                self._entries.inputs.name(index),
                self._entries.output_path(index),
                self._inputs[index],
                self._outputs[index],
                inherited.get(index),
                earlier.get(names.get(index, ""), ()),
            )
            if known is not None:
                has_document = known["output_name"] == self._output_name(index)
                job = job._replace(
                    document=_document_of(known) if has_document else job.document,
                    seen=(known["input_sha256"], known["modified_at"] or known["first_seen_at"]),
                    settled_sha256=known["input_sha256"] if known["settled"] else None,
                    is_superseded=bool(known["superseded_by"] and known["settled"]),
                )
            yield job

    def _is_as_written(self, index: int, known: Row | None) -> bool:
        if known is None or known["edited_sha256"] or known["status"] != "converted":
            return False
        return bool(known["output_fingerprint"] == self._outputs[index] != storage.UNKNOWN)

    def _output_name(self, index: int) -> str:
        return storable(self._entries.naming.output_name(self._entries.inputs[index]))

    def _documents_of_other_inputs(self, comparison: Comparison) -> dict[int, KnownDocument]:
        """By index, the documents that new entries take over, as when `a.JSON` becomes `a.json`."""
        to_do = comparison.to_do
        has_file = pc.not_equal(_arrow(self._outputs).take(to_do), storage.ABSENT)
        indexes = to_do.filter(pc.and_not(has_file, pc.is_in(to_do, comparison.with_document)))
        if not len(indexes) or not len(self._catalog.inputs):
            return {}
        names = pc.utf8_lower(pa.array(map(self._output_name, _numbers(indexes))))
        is_there = HAS_DOCUMENT & pc.utf8_lower(pc.field("output_name")).isin(names)
        found = self._catalog.inputs.where(is_there, ["output_name", *KnownDocument._fields])
        heirs = indexes.take(pc.index_in(pc.utf8_lower(found["output_name"]), names))
        return {
            index: _document_of(known)
            for index, known in zip(heirs.to_pylist(), rows_of(found), strict=True)
            if _is_one_file(
                self._catalog.address_of(known["output_name"]), self._entries.output_path(index)
            )
        }

    def _take_fingerprints(self, indexes: pa.Array) -> None:
        """Take fingerprints before any file is read, so that a later change shows next time."""
        entries = self._entries
        if entries.is_remote():  # a bucket is listed in the order of its keys
            indexes = indexes.take(pc.sort_indices(entries.names.take(indexes)))
        for start in range(0, len(indexes), _FILES_PER_LOOK):
            some = indexes.slice(start, _FILES_PER_LOOK).to_pylist()
            paths = [entries.inputs[index] for index in some]
            outputs = self._output_fingerprints(list(map(entries.naming.output_path, paths)))
            inputs = entries.listed_fingerprints(some) or storage.fingerprints(paths)
            for index, of_input, of_output in zip(some, inputs, outputs, strict=True):
                self._inputs[index], self._outputs[index] = of_input, of_output

    def _known(self, indexes: pa.Array, columns: list[str]) -> Iterator[tuple[pa.Array, pa.Table]]:
        """The known ones among these indexes, and their catalog rows with today's fingerprints."""
        names = self._entries.names.take(indexes)
        for positions, known in self._catalog.inputs.matches(names, columns):
            found = indexes.take(positions)
            known = known.append_column("input_now", _arrow(self._inputs).take(found))
            known = known.append_column("output_now", _arrow(self._outputs).take(found))
            yield found, self._rules.added_to(known)

    def _stands(self) -> pc.Expression:
        """Whether the entry's outcome holds without a look at its files' content."""
        status, code = pc.field("status"), pc.field("error_code")
        # What the document at its name decided stands only while that does.
        has_same_output = _has_same("output")
        is_edited = pc.field("edited_sha256").is_valid()
        stands = (status == "converted") & has_same_output
        stands &= self._is_converted() | (is_edited & self._is_current())
        stands |= (status == "superseded") & self._is_superseded()
        stands |= (status == "superseded") & (code == DISMISSED) & self._is_current()
        stands |= (status == "excluded") & pc.field("is_excluded") & self._is_current()
        if not self._parameters.only_failed:
            is_still_held_back = has_same_output & (not self._parameters.overwrite)
            is_own_fault = (code != "output_collision") & (
                ~code.isin(_HELD_BACK) | is_still_held_back
            )
            stands |= (status == "rejected") & is_own_fault & self._is_current()
        is_here = pc.field("input_root") == storable(self._entries.root)
        return stands & is_here & _has_same("input")

    def _is_converted(self) -> pc.Expression:
        """Whether the same input would give the document that it has."""
        was_done = pc.field("status").isin(["converted", GONE]) & pc.field("error_code").is_null()
        is_as_written = pc.field("edited_sha256").is_null() & pc.field("superseded_by").is_null()
        return was_done & is_as_written & HAS_DOCUMENT & self._is_current()

    def _is_superseded(self) -> pc.Expression:
        """Whether an unchanged input is still superseded, even if the winner has been pruned."""
        if self._parameters.force or not self._parameters.newest_per_url:
            return pc.scalar(False)
        gave_way = pc.field("superseded_by").is_valid() & pc.field("error_code").is_null()
        return gave_way & ~pc.field("is_excluded") & ~pc.field("input_name").isin(self._heirs)

    @cached_property
    def _heirs(self) -> pa.Array:
        """The superseded inputs that can bring up to date a document whose own input is gone."""
        inputs, text = self._catalog.inputs, ["page_id", "version"]
        is_orphan = IS_LIVE & (pc.field("status") == GONE) & pc.field("edited_sha256").is_null()
        orphans = self._rules.added_to(inputs.where(is_orphan, [*_COMPARED, "version"]))
        if not len(outdated := orphans.filter(~self._is_current()).select(text)):
            return pa.array([], pa.string())
        others = inputs.where(IS_SUPERSEDED, ["input_name", *text])
        heirs = others.join(outdated, text, join_type="left semi", use_threads=False)
        last = heirs.group_by(text, use_threads=False).aggregate([("input_name", "max")])
        return last["input_name_max"].combine_chunks()

    def _is_current(self) -> pc.Expression:
        """Whether the entry was made with this code, options and rules."""
        is_current = pc.field("converter_version") == converter_version()
        is_current &= pc.coalesce(pc.field("site_rules"), "") == pc.field("rules_now")
        is_current &= pc.field("options") == str(self._parameters.options)
        if self._parameters.force:
            is_current &= pc.field("input_name").isin(self._already_forced)
        return is_current


def _has_same(side: str) -> pc.Expression:
    now = pc.field(f"{side}_now")
    is_same = pc.coalesce(pc.field(f"{side}_fingerprint"), storage.UNKNOWN) == now
    return is_same & (now != storage.UNKNOWN) & (now != storage.ABSENT)


def _is_one_file(one: str, other: str) -> bool:
    """Whether two paths are one file, as they may be where letter case does not count."""
    try:
        return one == other or os.path.samefile(one, other)
    except OSError:
        return False


def _document_of(known: Row) -> KnownDocument:
    return KnownDocument(*(known[name] for name in KnownDocument._fields))


def _numbers(values: pa.Array) -> Iterator[int]:
    for start in range(0, len(values), _FILES_PER_LOOK):
        yield from values.slice(start, _FILES_PER_LOOK).to_pylist()


def _arrow(numbers: "array[int]") -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, pa.py_buffer(numbers)])
