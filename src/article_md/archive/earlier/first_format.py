"""What a run of format 1 did not record: its order, archive and folders, and what had vanished."""

import posixpath
from collections.abc import Callable, Iterator
from hashlib import sha256

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.input_state import changed
from article_md.archive.rows import GONE, RunRow, parameters_of
from article_md.archive.schema import joined_column

_ROWS_TRIED = 1000
_BEFORE_ALL_OTHERS = -(2**62)

RowsOf = Callable[[RunRow, str, list[str]], Iterator[pa.Table]]


def completed(runs: list[RunRow], rows_of: RowsOf) -> list[RunRow]:
    """The runs, with those of format 1 filled in as a later format would have stored them."""
    completer = _Completer(lambda run: rows_of(run, "files", ["input_path", "output_path"]))
    return [run if run["output_dir"] else completer.completed(run) for run in runs]


def mark_vanished(catalog: Catalog, run: RunRow, rows_of: RowsOf) -> None:
    """After a whole run of format 1, the inputs of its folder that it lacked were gone."""
    if run["sequence"] >= 0:
        return
    listed = joined_column(rows_of(run, "files", ["input_path"]), "input_path")
    if len(listed) < run["files"]:  # some of its rows are lost
        return
    path = pc.field("input_path")
    is_gone = pc.starts_with(path, f"{run['manifest']}/") & ~pc.is_in(path, listed)
    for inputs in catalog.inputs.each(catalog.inputs.keys(is_gone)):
        catalog.apply(catalog.inputs, [changed(known, {"status": GONE}, run) for known in inputs])


class _Completer:
    def __init__(self, rows_of: Callable[[RunRow], Iterator[pa.Table]]) -> None:
        self._rows_of = rows_of
        self._folders: dict[tuple[object, ...], tuple[str, str]] = {}
        self._ids: dict[str, str] = {}

    def completed(self, run: RunRow) -> RunRow:
        """Its sequence is negative, so that it comes before every later format's runs."""
        asked = parameters_of(run)
        output_dir, report_dir = (str(asked.get(name)) for name in ("output_dir", "report_dir"))
        same_places = (run["manifest"], asked.get("input_root"), output_dir)
        folders = self._folders.get(same_places) or self._from_documents(run, output_dir)
        if folders and run["manifest"]:
            self._folders[same_places] = folders
        root, folder = folders or (self._guessed_root(run), "")
        archive_id = self._archive_id(output_dir, report_dir, folder)
        sequence = _BEFORE_ALL_OTHERS + int(run["started_at"].timestamp() * 1e6)
        known: RunRow = {"sequence": sequence, "archive_id": archive_id, "input_root": root}
        return run | known | ({"output_dir": folder} if folder else {})

    def _archive_id(self, output_dir: str, report_dir: str, folder: str) -> str:
        """Runs share an archive if they wrote in one folder, however they spelt it."""
        names = [folder or posixpath.normpath(output_dir)]
        # Where the output lies as seen from the reports stays the same when both are moved.
        if _start_of(output_dir) == _start_of(report_dir) and not report_dir.startswith(".."):
            names.append(posixpath.relpath(output_dir or ".", report_dir or "."))
        new_id = sha256(names[-1].encode(errors="replace")).hexdigest()[:12]
        archive_id = next((self._ids[name] for name in names if name in self._ids), new_id)
        self._ids |= dict.fromkeys(names, archive_id)
        return archive_id

    def _from_documents(self, run: RunRow, output_dir: str) -> tuple[str, str] | None:
        """The input root and the output folder, from the name that input and output share."""
        ending = posixpath.normpath(f"/{output_dir}").lstrip("/")
        found = None
        for part in self._rows_of(run):
            for row in part.drop_null().slice(0, _ROWS_TRIED).to_pylist():
                found = _split(row["input_path"], row["output_path"], ending) or found
                if found and found[0]:  # an input outside the root shows none
                    return found
        return found

    def _guessed_root(self, run: RunRow) -> str:
        root, manifest = parameters_of(run).get("input_root"), run["manifest"] or ""
        if root and _start_of(str(root)):
            return str(root).rstrip("/")
        paths = (path for part in self._rows_of(run) for path in part["input_path"].to_pylist())
        is_folder = next(paths, f"{manifest}/").startswith(f"{manifest}/")
        return manifest if is_folder else posixpath.dirname(manifest)


def _split(input_path: str, output_path: str, ending: str) -> tuple[str, str] | None:
    inputs, outputs = input_path.split("/")[:-1], output_path.split("/")[:-1]
    found = None
    while True:
        if posixpath.normpath("/".join(outputs) + "/").endswith(ending):
            found = "/".join(inputs), "/".join(outputs)
        if not inputs or not outputs or inputs.pop() != outputs.pop():
            return found


def _start_of(address: str) -> str:
    """Empty for a relative address."""
    return next((start for start in ("/", "~", "s3://") if address.startswith(start)), "")
