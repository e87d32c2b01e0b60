"""A run's entries: their paths and names, and which are settled by the manifest alone."""

import os
import posixpath
import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.rows import WrittenRow, storable
from article_md.engine import columns
from article_md.inputs.manifest import read_lines, read_manifest
from article_md.inputs.naming import Naming, name_key
from article_md.model.errors import EXTRACT_ADVICE, ArticleError, RunError
from article_md.run.input_paths import InputPaths
from article_md.run.parameters import RunParameters

_INPUTS_TRIED = 20


class Entries:
    """The manifest's entries, by index. Only their paths and lines are held in memory."""

    def __init__(self, parameters: RunParameters) -> None:
        self.manifest = storage.place(parameters.manifest) if parameters.manifest else None
        self.output_dir = storage.place(parameters.output_dir)
        root = storage.place(parameters.input_root) if parameters.input_root else None
        self.unreadable_folders: list[str] = []
        self._files = _listing_of(self.manifest, self.unreadable_folders)
        is_folder = self._files is not None
        if root and not storage.is_remote(root) and not _is_folder(root):
            raise RunError(f"The input root {root} is not a folder. Correct --input-root.")
        if self.manifest:
            base = self.manifest if is_folder else posixpath.dirname(self.manifest)
        else:
            base = root or os.getcwd()
        self.root = root or base
        self.naming = Naming(self.root, self.output_dir, parameters.options)
        self.is_listing = is_folder and not parameters.pasted_paths

        self._base, self._pasted = base, parameters.pasted_paths
        self.lines = array("q")
        self.inputs = InputPaths(self.root)
        self._fingerprints = array("q")  # if the listing has them
        self.batches_passed_over: list[str] = []
        self.pages_passed_over: list[str] = []
        # For an entry that loses its output name, the entry that has it, or None for an input.
        self._rivals: dict[int, int | None] = {}

    def __len__(self) -> int:
        return len(self.lines)

    def read(self) -> None:
        """Read the manifest."""
        listed: dict[str, int] = {}

        def paths_among(files: Iterator[tuple[str, int]]) -> Iterator[str]:
            for path, fingerprint in files:
                if fingerprint != storage.UNKNOWN and ".json" in path[-8:].lower():
                    listed[path] = fingerprint
                yield path

        if self._pasted:
            entries = read_lines(self._pasted)
        else:
            files = paths_among(self._files) if self._files else None
            passed_over = self.batches_passed_over, self.pages_passed_over
            entries = read_manifest(self.manifest or "", files, *passed_over)
        is_listing = self.is_listing
        has_fingerprints = is_listing and storage.is_remote(self._base)
        for line, path in entries:
            self.lines.append(line)
            self.inputs.append(path if is_listing or not path else _locate(path, self._base))
            if has_fingerprints:
                self._fingerprints.append(listed.pop(path, storage.UNKNOWN))
        if self.pages_passed_over and not self.lines:
            raise RunError(f"{self.manifest} has pages, but no .json file. First {EXTRACT_ADVICE}.")

    def listed_fingerprints(self, indexes: list[int]) -> list[int]:
        """The fingerprints that a bucket's listing gave for these entries. Otherwise empty."""
        return [self._fingerprints[index] for index in indexes] if self._fingerprints else []

    @property
    def names(self) -> pa.Array:
        """What the catalog calls each entry."""
        return self.inputs.names()

    def is_remote(self) -> bool:
        inputs = [self._base] if self.is_listing else self.inputs
        return storage.is_remote(self.output_dir) or any(map(storage.is_remote, inputs))

    def readable_input(self) -> str | None:
        first = islice(self.inputs, _INPUTS_TRIED)
        return next((path for path in first if storage.at(path).is_readable_file(path)), None)

    def output_path(self, index: int) -> str:
        return self.naming.output_path(self.inputs[index])

    def settled_rows(self, selected: Sequence[int]) -> dict[int, WrittenRow]:
        """The rows of the entries that get no output name."""
        self._claim_names()
        indexes = filter(self._rivals.__contains__, selected) if self._rivals else ()
        return {index: self._settled_row(index) for index in indexes}

    def _claim_names(self) -> None:
        """Give each output name to the first entry that wants it."""
        keys = self._output_keys()
        owners = pc.index_in(keys, keys)
        losers: dict[str, int] = {}
        for index in _indexes_where(pc.not_equal(owners, pa.arange(0, len(keys)))):
            path, owner = self.inputs[index], owners[index].as_py()
            first = index if path == self.inputs[owner] else losers.setdefault(path, index)
            self._rivals[index] = owner if first == index else first
        self._rivals |= dict.fromkeys(_indexes_where(pc.equal(self.names, "")))
        documents = self._paths_where(pc.ends_with(pc.ascii_lower(self.names), ".md"))
        inputs = (*documents, self.manifest or "")
        if protected := {_real_key(path) for path in inputs if path[-3:].lower() == ".md"}:
            for index, path in enumerate(self.inputs):
                if _real_key(self.naming.output_path(path)) in protected:
                    self._rivals[index] = None

    def _output_keys(self) -> pa.Array:
        """Each output's `clash_key`. Those of plain .json files below the root need no loop."""
        names = pc.ascii_lower(self.names)
        is_odd = pc.match_substring_regex(names, self.naming.irregular_names)
        is_odd = pc.or_(is_odd, pc.invert(pc.ends_with(names, ".json")))
        outputs = map(self.naming.output_name, self._paths_where(is_odd))
        odd_keys = (storable(self.naming.clash_key(output)) for output in outputs)
        plain_keys = pc.utf8_replace_slice(names, -len(".json"), sys.maxsize, ".md")
        return pc.replace_with_mask(
            plain_keys, is_odd, pa.array(odd_keys, pa.string(), size=is_odd.true_count)
        )

    def _paths_where(self, condition: pa.Array) -> Iterable[str]:
        return (self.inputs[index] for index in _indexes_where(condition))

    def _settled_row(self, index: int) -> WrittenRow:
        """The row of an entry that is not converted.

        Only an input of its own gets an `input_name`.
        """
        path, rival = self.inputs[index], self._rivals[index]
        row, name = columns.of_entry(self.lines[index], path), self.names[index].as_py()
        if not path:
            error = ArticleError("input_not_found", "The entry has no path")
            return row | columns.of_error(error) | {"stage": "load"}
        if rival is None:
            cause = f"Its output, {self.output_path(index)}, is an input of this run"
        elif self.inputs[rival] == path:
            return row | {"status": "duplicate"}
        else:
            cause = self.naming.clash_cause(self.inputs[rival])
        if rival is None or name != self.names[rival].as_py():
            row["input_name"] = name
        return row | columns.of_error(ArticleError("output_collision", cause)) | {"stage": "write"}


def _indexes_where(condition: pa.Array) -> Sequence[int]:
    return array("q", pc.indices_nonzero(condition).to_pylist())


def _listing_of(address: str | None, unreadable: list[str]) -> Iterator[tuple[str, int]] | None:
    """None unless it is a folder. In a bucket, only the listing's first page can tell."""
    if address is None:
        return None
    files = storage.at(address).listing(address, unreadable)
    if not storage.is_remote(address):
        return files if _is_folder(address) else None
    # One object may be readable where listing is not allowed.
    with storage.trying_to(f"read {address}"), suppress(PermissionError):
        if first := next(files, None):
            return chain([first], files)
        return files if _is_folder(address) else None  # it may hold only hidden keys
    return None


def _is_folder(address: str | None) -> bool:
    with storage.trying_to(f"read {address}"):
        return address is not None and storage.at(address).is_folder(address)


def _locate(path: str, base: str) -> str:
    address = storage.absolute(path, base)
    if "\\" in path and not os.path.lexists(address):  # a list made on Windows
        return storage.absolute(path.replace("\\", "/"), base)
    is_doubled = storage.is_remote(address) and "//" in address.partition("://")[2]
    if is_doubled and not storage.at(address).is_readable_file(address):
        return storage.place(address)
    return address


def _real_key(path: str) -> str:
    return name_key(path if "://" in path or "\0" in path else os.path.realpath(path))
