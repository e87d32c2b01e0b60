"""Comparing a run's entries with the catalog, so that only what changed is opened."""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.entry import HAS_DOCUMENT, IDENTITY
from article_md.archive.protection import KnownDocument
from article_md.archive.rows import GONE, SCHEMA_VERSION, Row, storable
from article_md.archive.schema import mask, rows_of
from article_md.engine.jobs import Job
from article_md.run.entries import Entries
from article_md.run.parameters import RunParameters
from article_md.run.rules import RuleColumns
from article_md.version import converter_version

_FILES_PER_LOOK = 20_000
_COMPARED = [
    *("status", "error_code", "input_root", "input_fingerprint", "output_fingerprint"),
    *("converter_version", "options", "site_rules", "schema_version", *IDENTITY),
    *("edited_sha256", "superseded_by", "output_sha256"),
]
_FOR_A_JOB = [
    *("input_sha256", "crawled_at", "first_seen_at", "schema_version", "output_path"),
    *("superseded_by", *KnownDocument._fields),
]


class Comparison(NamedTuple):
    """Entries by index: those whose outcome still stands, and those that need work."""

    standing: pa.Array
    to_do: pa.Array
    with_document: pa.Array  # of those to do
    outdated: int  # documents among them that were made with other options or rules


class Rerun:
    def __init__(self, parameters: RunParameters, entries: Entries, catalog: Catalog) -> None:
        self.renamed: list[str] = []  # known once the jobs are made
        self._parameters = parameters
        self._entries = entries
        self._catalog = catalog
        self._rules = RuleColumns(parameters.options.rules)
        self._inputs = array("q", bytes(8 * len(entries)))
        self._outputs = array("q", bytes(8 * len(entries)))

    def compare(self, indexes: pa.Array) -> Comparison:
        self._take_fingerprints(indexes)
        standing, with_document, outdated = [indexes[:0]], [indexes[:0]], 0
        for found, known in self._known(indexes, _COMPARED):
            stands = mask(known, self._stands())
            standing.append(found.filter(stands))
            has_document = known["output_sha256"].is_valid().combine_chunks()
            with_document.append(found.filter(pc.and_not(has_document, stands)))
            is_converted = (pc.field("status") == "converted") & ~pc.field("is_excluded")
            outdated += known.filter(is_converted & ~self._has_same_options()).num_rows
        stood = pa.concat_arrays(standing)
        to_do = indexes.filter(pc.invert(pc.is_in(indexes, stood)))
        return Comparison(stood, to_do, pa.concat_arrays(with_document), outdated)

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
            for index, entry in zip(_numbers(found), rows_of(known), strict=True):
                yield self._job(index, inherited, entry)
        is_known = pc.is_in(comparison.to_do, pa.concat_arrays(known_indexes))
        for index in _numbers(comparison.to_do.filter(pc.invert(is_known))):
            yield self._job(index, inherited)

    def _job(
        self, index: int, inherited: dict[str, KnownDocument], entry: Row | None = None
    ) -> Job:
        entries, output_path = self._entries, self._entries.output_path(index)
        job = Job(
            entries.lines[index],
            entries.inputs[index],
            entries.inputs.name(index),
            output_path,
            self._inputs[index],
            self._outputs[index],
            inherited.get(storable(output_path)),
        )
        if entry is None:
            return job
        has_document = entry["output_path"] == storable(output_path)
        if entry["output_path"] and not has_document:
            self.renamed.append(job.input_name)
        is_of_older_format = (entry["schema_version"] or 0) < SCHEMA_VERSION
        return job._replace(
            document=_document_of(entry) if has_document else job.document,
            crawled_at=entry["crawled_at"],
            seen_at=entry["first_seen_at"] if is_of_older_format else None,
            settled_sha256=entry["input_sha256"] if entry["settled"] else None,
            is_superseded=bool(entry["superseded_by"]),
        )

    def _documents_of_other_inputs(self, comparison: Comparison) -> dict[str, KnownDocument]:
        """Ours, at the names of entries that have none, as when `a.JSON` has become `a.json`."""
        to_do = comparison.to_do
        has_file = pc.not_equal(_arrow(self._outputs).take(to_do), storage.ABSENT)
        indexes = to_do.filter(pc.and_not(has_file, pc.is_in(to_do, comparison.with_document)))
        if not len(indexes) or not len(self._catalog):
            return {}
        paths = pa.array(map(storable, map(self._entries.output_path, _numbers(indexes))))
        is_there = HAS_DOCUMENT & pc.field("output_path").isin(paths)
        found = self._catalog.where(is_there, ["output_path", *KnownDocument._fields])
        return {entry["output_path"]: _document_of(entry) for entry in rows_of(found)}

    def _take_fingerprints(self, indexes: pa.Array) -> None:
        """Before any file is read, so that a later change always shows next time."""
        entries = self._entries
        if entries.is_remote():  # a bucket is listed in the order of its keys
            indexes = indexes.take(pc.sort_indices(entries.names.take(indexes)))
        for start in range(0, len(indexes), _FILES_PER_LOOK):
            some = indexes.slice(start, _FILES_PER_LOOK).to_pylist()
            paths = [entries.inputs[index] for index in some]
            outputs = storage.fingerprints(list(map(entries.naming.output_path, paths)))
            inputs = storage.fingerprints(paths)
            for index, of_input, of_output in zip(some, inputs, outputs, strict=True):
                self._inputs[index], self._outputs[index] = of_input, of_output

    def _known(self, indexes: pa.Array, columns: list[str]) -> Iterator[tuple[pa.Array, pa.Table]]:
        """The known ones among these indexes, and their entries beside how things are now."""
        for positions, known in self._catalog.matches(self._entries.names.take(indexes), columns):
            found = indexes.take(positions)
            known = known.append_column("input_now", _arrow(self._inputs).take(found))
            known = known.append_column("output_now", _arrow(self._outputs).take(found))
            yield found, self._rules.added_to(known)

    def _stands(self) -> pc.Expression:
        """Whether the entry's outcome holds without a look at its files' content."""
        status, code = pc.field("status"), pc.field("error_code")
        # What the document at its name decided stands only while that does.
        has_same_output = _has_same("output")
        is_edited = pc.field("edited_sha256").is_valid() & (not self._parameters.overwrite)
        stands = (status == "converted") & has_same_output
        stands &= self._is_converted() | (is_edited & self._is_current())
        stands |= (status == "superseded") & self._is_superseded()
        stands |= (status == "excluded") & pc.field("is_excluded") & self._is_current()
        if not self._parameters.only_failed:
            is_still_shrunk = has_same_output & (not self._parameters.overwrite)
            is_own_fault = (code != "output_collision") & (
                (code != "shrunk_recrawl") | is_still_shrunk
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
        """Whether the same input stays so. It does even once the crawl that beat it is pruned."""
        if self._parameters.force or not self._parameters.newest_per_url:
            return pc.scalar(False)
        gave_way = pc.field("superseded_by").is_valid() & pc.field("error_code").is_null()
        return gave_way & ~pc.field("is_excluded") & (pc.field("schema_version") == SCHEMA_VERSION)

    def _is_current(self) -> pc.Expression:
        """Whether the entry was made with this code, format, options and rules."""
        if self._parameters.force:
            return pc.scalar(False)
        has_same_code = pc.field("converter_version") == converter_version()
        has_same_format = pc.field("schema_version") == SCHEMA_VERSION
        return has_same_code & has_same_format & self._has_same_options()

    def _has_same_options(self) -> pc.Expression:
        has_same_rules = pc.coalesce(pc.field("site_rules"), "") == pc.field("rules_now")
        return has_same_rules & (pc.field("options") == str(self._parameters.options))


def _has_same(side: str) -> pc.Expression:
    now = pc.field(f"{side}_now")
    is_same = pc.coalesce(pc.field(f"{side}_fingerprint"), storage.UNKNOWN) == now
    return is_same & (now != storage.UNKNOWN) & (now != storage.ABSENT)


def _document_of(entry: Row) -> KnownDocument:
    return KnownDocument(*(entry[name] for name in KnownDocument._fields))


def _numbers(values: pa.Array) -> Iterator[int]:
    for start in range(0, len(values), _FILES_PER_LOOK):
        yield from values.slice(start, _FILES_PER_LOOK).to_pylist()


def _arrow(numbers: "array[int]") -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, pa.py_buffer(numbers)])
