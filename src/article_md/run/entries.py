"""A run's entries: which need work, and which are settled by the manifest alone."""

import os
import posixpath
from array import array
from collections.abc import Sequence
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.manifest import read_lines, read_manifest
from article_md.archive.naming import Naming, input_namer, name_key
from article_md.errors import ArticleError, RunError
from article_md.report.rows import FileRow, storable
from article_md.run import columns
from article_md.run.parameters import RunParameters
from article_md.run.stop import Stop, StoppedError


class Entries:
    """Entries are known by index. Only their paths and lines are held in memory."""

    def __init__(self, parameters: RunParameters) -> None:
        self.manifest = storage.place(parameters.manifest) if parameters.manifest else None
        self.output_dir = storage.place(parameters.output_dir)
        root = storage.place(parameters.input_root) if parameters.input_root else None
        is_folder = _is_folder(self.manifest)
        if root and not storage.is_remote(root) and not _is_folder(root):
            raise RunError(f"The input root {root} is not a folder. Correct --input-root.")
        if self.manifest:
            base = self.manifest if is_folder else posixpath.dirname(self.manifest)
        else:
            base = root or os.getcwd()
        self.root = root or base
        self.naming = Naming(self.root, self.output_dir)
        self.is_listing = is_folder and not parameters.pasted_paths
        self.is_read = False

        self._base, self._is_folder, self._pasted = base, is_folder, parameters.pasted_paths
        self.lines = array("q")
        self.inputs: list[str] = []
        self.unreadable_folders: list[str] = []
        self.batches_passed_over: list[str] = []
        # For an entry that loses its output name, the entry that has it, or None for an input.
        self._rivals: dict[int, int | None] = {}

    def read(self, stop: Stop) -> None:
        """Read the manifest. After a StoppedError, the entries read so far remain."""
        if self._pasted:
            entries = read_lines(self._pasted)
        else:
            entries = read_manifest(
                self.manifest or "",
                self._is_folder,
                self.unreadable_folders,
                self.batches_passed_over,
            )
        is_listing = self.is_listing
        with stop.interruptible():
            for line, path in stop.until_requested(entries):
                self.lines.append(line)
                self.inputs.append(path if is_listing or not path else _locate(path, self._base))
        if stop.requested:
            raise StoppedError
        self.is_read = True

    @cached_property
    def names(self) -> pa.Array:
        """What the catalog calls each entry."""
        name_of = input_namer(storable(self.root))
        return pa.array(
            map(name_of, map(storable, self.inputs)), pa.string(), size=len(self.inputs)
        )

    def is_remote(self) -> bool:
        inputs = [self._base] if self.is_listing else self.inputs
        return storage.is_remote(self.output_dir) or any(map(storage.is_remote, inputs))

    def output_path(self, index: int) -> str:
        return self.naming.output_path(self.inputs[index])

    def settled_rows(self, selected: Sequence[int]) -> dict[int, FileRow]:
        """The rows of the entries that get no output name."""
        self._claim_names()
        indexes = filter(self._rivals.__contains__, selected) if self._rivals else ()
        return {index: self._settled_row(index) for index in indexes}

    def _claim_names(self) -> None:
        """Give each output name to the first entry that wants it."""
        if self._has_only_plain_names():
            return
        inputs = (*self.inputs, self.manifest or "")
        protected = {_real_key(path) for path in inputs if path[-3:].lower() == ".md"}
        owners: dict[int, int] = {}
        losers: dict[str, int] = {}
        for index, path in enumerate(self.inputs):
            output = self.naming.output_path(path)
            owner = owners.setdefault(hash(name_key(output)), index)
            if not path or (protected and _real_key(output) in protected):
                self._rivals[index] = None
            elif owner != index and name_key(self.output_path(owner)) == name_key(output):
                first = index if path == self.inputs[owner] else losers.setdefault(path, index)
                self._rivals[index] = owner if first == index else first

    def _has_only_plain_names(self) -> bool:
        """The usual case, seen without a loop: distinct .json files below the root."""
        names = pc.ascii_lower(self.names)
        is_odd = pc.match_substring_regex(names, r"^[./]|/[./]|[^ -~]|\\")
        is_plain = pc.and_(pc.ends_with(names, ".json"), pc.invert(is_odd))
        if (self.manifest or "").lower().endswith(".md") or not pc.all(is_plain).as_py():
            return False
        return bool(pc.count_distinct(names).as_py() == len(names))

    def _settled_row(self, index: int) -> FileRow:
        line, path, rival = self.lines[index], self.inputs[index], self._rivals[index]
        if not path:
            error = ArticleError("input_not_found", "The entry has no path")
            return columns.of_failure(line, path, "load", error)
        if rival is None:
            cause = f"Its output, {self.output_path(index)}, is an input of this run"
        elif self.inputs[rival] == path:
            return columns.of_entry(line, path) | {"status": "duplicate"}
        else:
            cause = f"Its output name is taken by {self.inputs[rival]} (letter case aside)"
        return columns.of_failure(line, path, "write", ArticleError("output_collision", cause))


def _is_folder(address: str | None) -> bool:
    try:
        return address is not None and storage.at(address).is_folder(address)
    except OSError as error:
        raise RunError(f"Cannot read {address}: {storage.reason(error)}.") from None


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
