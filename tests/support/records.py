"""A report folder as it was at one moment. Reading it mends nothing in the real one."""

import re
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from article_md.archive.reading import read_archive
from support.crawls import address_of, text_in
from support.places import OnDisk

CHECKPOINTS = ("catalog", "past")
_HELD_BACK = ("shrunk_recrawl", "doubtful_recrawl", "older_recrawl")


class Known(NamedTuple):
    """What the catalog says of one input."""

    outcome: str | None = None
    sha256: str | None = None
    page: str | None = None
    is_edited: bool = False
    is_withdrawn: bool = False
    is_failing: bool = False
    is_candidate: bool = False
    article_id: str | None = None


class Records:
    def __init__(self, files):
        self.files = files

    def without(self, *patterns):
        names = (name for name in self.files if not any(fnmatch(name, p) for p in patterns))
        return Records({name: self.files[name] for name in names})

    def rows(self, table, archive_id=""):
        """As an analyst reads them, with no help from the product."""
        names = (name for name in self.files if fnmatch(name, f"{table}/{archive_id}*.parquet"))
        return [row for name in names for row in _table(self.files[name]).to_pylist()]

    def read(self, output_dir):
        """The rows of each checkpoint, as the product reads them from a scratch copy."""
        start = datetime.now(UTC)
        with tempfile.TemporaryDirectory() as scratch:
            for name, data in self.files.items():
                OnDisk(Path(scratch)).write("", name, data)
            catalog = read_archive(scratch, output_dir, lambda _: None).catalog
            tables = zip(CHECKPOINTS, (catalog.inputs, catalog.past), strict=True)
            return {
                name: [_undated(r, start) for part in table.scan() for r in part.to_pylist()]
                for name, table in tables
            }

    def versions(self):
        return {text_in(row["markdown"].encode()) for row in self.rows("versions")}

    def pending_versions(self):
        """The replaced documents that a killed run's workers have left for the next run to keep."""
        rows = []
        for data in (data for name, data in self.files.items() if name.endswith(".pending")):
            with suppress(msgspec.DecodeError):
                rows += msgspec.msgpack.decode(data)[1]
        return {text_in(row["to_keep"]) for row in rows if "to_keep" in row}

    def traces_of(self, words):
        """Each file that holds some of them, with which."""
        texts = ((name, _all_text(name, data)) for name, data in self.files.items() if words)
        return [(name, word) for name, text in texts for word in words if word in text]


def known_in(rows):
    def known(row):
        source = re.match(address_of(r"(\w+)"), row["original_url"] or "")
        marks = ("edited_sha256", "withdrawn", "failing_since", "is_candidate")
        flags = (bool(row[name]) for name in marks)
        outcome = row["error_code"] or row["status"]
        outcome = "held_back" if outcome in _HELD_BACK else outcome
        return Known(outcome, row["output_sha256"], source and source[1], *flags, row["article_id"])

    return {row["input_name"].removesuffix(".json"): known(row) for row in rows}


def differences(rows, others):
    """The rows that only one side has, in the columns that tell them from their namesakes."""
    one, other = ({repr(row): row for row in side} for side in (rows, others))
    if one.keys() == other.keys():
        return [] if len(rows) == len(others) else ["a row stands twice"]
    cells = [
        {(row.get("input_name"), column, repr(row[column])) for row in side for column in row}
        for side in (rows, others)
    ]
    return [sorted(cells[0] - cells[1], key=repr), sorted(cells[1] - cells[0], key=repr)]


def _undated(row, start):
    """A reader dates what only a pending file says by its own clock."""
    return {k: None if isinstance(v, datetime) and v >= start else v for k, v in row.items()}


def _table(data):
    return pq.ParquetFile(pa.BufferReader(data), pre_buffer=False).read(use_threads=False)


def _all_text(name, data):
    """Its bytes, and the values that Parquet has compressed."""
    is_parquet = name.endswith(".parquet") or data[:4] == data[-4:] == b"PAR1"
    rows = _table(data).to_pylist() if is_parquet else []
    if name.startswith("versions/") and any(map(_is_stray_amp, rows)):
        return str([row for row in rows if not _is_stray_amp(row)])
    return data.decode(errors="replace") + str(rows)


def _is_stray_amp(version):
    """Only its input named its article. Once that and its records are lost, no rule can find it."""
    is_amp = (version["original_url"] or "").endswith("/amp")
    return is_amp and version["page_id"] == version["address_id"]
