"""`article-md split`: batches into one file per article."""

import io
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import cast

from tqdm import tqdm

from article_md import storage
from article_md.inputs.split.output import Output
from article_md.inputs.split.records import Fault, read_records
from article_md.inputs.split.source import Source
from article_md.model.text import printable

_STANDARD_INPUT = "-"


def main(arguments: Namespace) -> int:
    for address in (*arguments.batches, arguments.output_dir):
        storage.check_address(address)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no temporary file stays
    output = Output(storage.place(arguments.output_dir))
    faults = 0
    for batch in arguments.batches:
        name = "standard input" if batch == _STANDARD_INPUT else batch
        for fault in _split(batch, output):
            tqdm.write(printable(f"article-md: {name}: {fault}."), sys.stderr)
            faults += 1
    output.flush()
    counts = f"{output.written:,} written, {output.present:,} already there, {faults:,} bad"
    print(f"Articles in {printable(arguments.output_dir)}: {counts}")
    return 1 if faults else 0


def _split(batch: str, output: Output) -> Iterator[str]:
    """Yields what is wrong with the batch, as it is found."""
    try:
        stream = _open(batch)
    except OSError as error:
        yield f"Cannot read: {storage.reason(error)}"
        return
    with stream:
        source = Source(stream)
        for found in read_records(_with_progress(source.pieces(), stream, batch)):
            if isinstance(found, Fault):
                position = f", record {found.position}" if found.position else ""
                yield f"line {found.line}{position}: {found.cause}"
            else:
                output.add(found)
    if source.fault:
        yield source.fault


def _open(batch: str) -> io.BufferedReader:
    if batch == _STANDARD_INPUT:
        return open(0, "rb", closefd=False)
    address = storage.place(batch)
    return cast(io.BufferedReader, storage.at(address).open_stream(address))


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
