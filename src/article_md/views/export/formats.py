"""The file formats of an export, by the ending of its name."""

import gzip
import json
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from typing import BinaryIO

import pyarrow.parquet as pq

from article_md.archive.rows import Row
from article_md.archive.schema import table_of
from article_md.views.export.records import SCHEMA

Batches = Iterator[list[Row]]
# JSON allows these inside a string, but many readers end a line at them.
_LINE_ENDS = {"\u2028": "\\u2028", "\u2029": "\\u2029", "\x85": "\\u0085"}


def _write_parquet(batches: Batches, file: BinaryIO) -> None:
    with pq.ParquetWriter(file, SCHEMA, compression="zstd") as writer:
        for records in filter(None, batches):
            writer.write_table(table_of(records, SCHEMA))


def _write_lines(batches: Batches, file: BinaryIO | BufferedIOBase) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=lambda time: time.isoformat()).encode
    for records in batches:
        lines = "".join(f"{encode(record)}\n" for record in records)
        for character, escape in _LINE_ENDS.items():
            lines = lines.replace(character, escape)
        file.write(lines.encode())


def _write_gzipped_lines(batches: Batches, file: BinaryIO) -> None:
    with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as packed:
        _write_lines(batches, packed)


WRITERS: dict[str, Callable[[Batches, BinaryIO], None]] = {
    ".parquet": _write_parquet,
    ".jsonl": _write_lines,
    ".jsonl.gz": _write_gzipped_lines,
}
