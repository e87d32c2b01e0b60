"""`article-md split`: batches into one file per article."""

import io
import os
import signal
import stat
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import cast

from tqdm import tqdm

from article_md import storage
from article_md.inputs.split.dating import date_of_batch
from article_md.inputs.split.output import Output
from article_md.inputs.split.records import Fault, read_records
from article_md.inputs.split.source import Source
from article_md.model.errors import EXTRACT_ADVICE, RunError
from article_md.model.text import printable
from article_md_cli.settings import read_settings

_STANDARD_INPUT = "-"


def main(arguments: Namespace) -> int:
    folder = articles_folder(arguments)
    for address in (*arguments.batches, folder):
        storage.check_address(address)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no temporary file stays
    output = Output(storage.place(folder))
    faults = 0
    for batch in arguments.batches:
        name = "standard input" if batch == _STANDARD_INPUT else batch
        for fault in _split(batch, output):
            tqdm.write(printable(f"article-md: {name}: {fault}."), sys.stderr)
            faults += 1
    output.flush()
    counts = f"{output.written:,} written, {output.present:,} already there, {faults:,} bad"
    print(f"Articles in {printable(folder)}: {counts}")
    return 1 if faults else 0


def articles_folder(arguments: Namespace) -> str:
    """The flag, else where a run looks for articles. The settings' output_dir is for Markdown."""
    if "output_dir" in arguments:
        return str(arguments.output_dir)
    manifest: str | None = read_settings(arguments).values.get("manifest")
    if manifest:
        files = storage.at(manifest)
        may_be_a_list = os.path.splitext(manifest)[1] or files.is_readable_file(manifest)
        if not may_be_a_list or files.is_folder(manifest):
            return manifest
    raise RunError(f"{arguments.config} names no manifest that is a folder. Give --output-dir.")


def _split(batch: str, output: Output) -> Iterator[str]:
    """Yields what is wrong with the batch, as it is found."""
    try:
        address, stream, modified = _open(batch)
    except IsADirectoryError:
        yield f"Cannot read: Is a directory. Name its batches, or {EXTRACT_ADVICE}"
        return
    except OSError as error:
        yield f"Cannot read: {storage.reason(error)}"
        return
    spool_in = None if storage.is_remote(output.folder) else output.folder
    source = Source(stream, spool_in)
    with stream, output.writing():  # the spool is among the outputs
        pieces = _with_progress(source.pieces(), stream, batch)
        for number, found in enumerate(read_records(pieces, spool_in)):
            if isinstance(found, Fault):
                yield str(found)
            else:
                output.add(found, date_of_batch(address, found.crawled_at, modified), number)
    if source.fault:
        yield source.fault


def _open(batch: str) -> tuple[str, io.BufferedReader, datetime]:
    """Its address, its content and its modification time."""
    if batch == _STANDARD_INPUT:
        is_file = stat.S_ISREG((status := os.fstat(0)).st_mode)
        modified = datetime.fromtimestamp(status.st_mtime if is_file else time.time(), UTC)
        return "", open(0, "rb", closefd=False), modified
    address = storage.place(batch)
    backend = storage.at(address)
    [stored_at] = backend.modified_times([address])
    stream = cast(io.BufferedReader, backend.open_stream(address))
    return address, stream, stored_at or datetime.now(UTC)


def _with_progress(
    pieces: Iterator[bytes], stream: io.BufferedReader, name: str
) -> Iterator[bytes]:
    """The bar follows the file as it is stored. A pipe has no size, so its text is counted."""
    size = None
    if stream.seekable():
        start, size = stream.tell(), stream.seek(0, os.SEEK_END)
        stream.seek(start)
    label = printable(os.path.basename(name))
    with tqdm(desc=label, total=size, unit="B", unit_scale=True, leave=False, disable=None) as bar:
        for piece in pieces:
            bar.update(len(piece) if size is None else stream.tell() - bar.n)
            yield piece
