"""Reading a manifest, in any of its forms, as a stream of (line, path)."""

import csv
import io
import json
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from article_md import storage
from article_md.inputs.folder import articles_among
from article_md.model.article import json_fault
from article_md.model.errors import EXTRACT_ADVICE, SPLIT_ADVICE, RunError
from article_md.model.saved_pages import PAGE_ENDING

# An entry that names no file has an empty path, so that it still gets a report row.
Entries = Iterator[tuple[int, str]]

_PATH_COLUMNS = ("path", "input_path")
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30
_ARTICLE_ENDINGS = (".json", ".json.gz")
_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_FORMS = "Give a folder, a list of paths, or a CSV, JSON or Parquet file with a 'path' column"
_IF_A_BATCH = f"If it is a batch of articles, {SPLIT_ADVICE}"


class _ManifestError(Exception):
    """What is wrong, without the manifest's name."""


def read_manifest(
    address: str, files: Iterator[str] | None, batches: list[str], pages: list[str]
) -> Entries:
    """A manifest's entries.

    For a folder, `files` are those below it, and it notes `batches` and `pages`.
    """
    try:
        if files is not None:
            yield from enumerate(articles_among(files, batches, pages), 1)
        elif PAGE_ENDING.search(address):
            raise _ManifestError(f"it is HTML or a WARC. First {EXTRACT_ADVICE}")
        else:
            with storage.at(address).open_stream(address) as stream:
                yield from _read_file(stream, address.lower())
    except FileNotFoundError:
        raise RunError(f"The manifest {address} does not exist. {_FORMS}.") from None
    except OSError as error:
        name = error.filename or address
        raise RunError(f"Cannot read {name}: {storage.reason(error)}.") from None
    except UnicodeError:
        raise RunError(f"The manifest {address} is not UTF-8 text. Save it as UTF-8.") from None
    except (_ManifestError, csv.Error, pa.ArrowException) as error:
        raise RunError(f"Cannot use {address} as a manifest: {error}.") from None


def read_lines(lines: Iterable[str], start: int = 1) -> Entries:
    for number, line in enumerate(lines, start):
        text = line.strip()
        if not text.startswith("#") and (path := _unquoted(text)):
            yield number, path


def _unquoted(text: str) -> str:
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] + text[-1] in ('""', "''", "“”", "‘’")
    return text[1:-1].strip() if is_quoted else text


def _read_file(stream: BinaryIO, name: str) -> Entries:
    if not stream.seekable():  # a pipe
        stream = io.BytesIO(stream.read())
    magic = stream.read(4)
    stream.seek(0)
    if magic == b"PAR1" or name.endswith(".parquet"):
        return _read_parquet(stream)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF") or magic.startswith(b"\x1f\x8b"):
        raise _ManifestError(
            f"it is a spreadsheet, a document or an archive. {_FORMS}. {_IF_A_BATCH}"
        )
    text = io.TextIOWrapper(stream, json.detect_encoding(magic))
    head = list(islice(text, _HEADER_WITHIN))
    lines = chain(head, text)
    opening = "".join(head).lstrip()
    if name.endswith(_JSON_ENDINGS) or "".join(opening[:99].split()).startswith(('{"', '["', "[{")):
        return _entries(_json_array(lines) if opening.startswith("[") else _json_lines(lines))
    for number, line in enumerate(head, 1):
        if separator := _header_separator(line):
            return _read_table(islice(lines, number - 1, None), separator, number)
    if name.endswith((".csv", ".tsv")) and not _is_bare_list(head):
        first = opening.partition("\n")[0]
        raise _ManifestError(f"it has no 'path' column. Its first line is {first!r:.100}")
    return read_lines(lines)


def _is_bare_list(head: list[str]) -> bool:
    paths = [path for _, path in read_lines(head)]
    return all(
        p.lower().endswith(_ARTICLE_ENDINGS) and not set(p) & set(_SEPARATORS) for p in paths
    )


def _path_column(names: Iterable[str]) -> int | None:
    plain = [_unquoted(name).lower() for name in names]
    wanted = next((name for name in _PATH_COLUMNS if name in plain), None)
    if wanted and plain.count(wanted) > 1:
        raise _ManifestError(f"it has more than one '{wanted}' column. Rename all but one")
    return plain.index(wanted) if wanted else None


def _header_separator(line: str) -> str | None:
    if line.lstrip().startswith("#") and line.lstrip()[1:2] not in _SEPARATORS:
        return None
    return next((sep for sep in _SEPARATORS if _path_column(line.split(sep)) is not None), None)


def _read_table(lines: Iterator[str], separator: str, header_line: int) -> Entries:
    csv.field_size_limit(sys.maxsize)  # another column may hold a whole article
    first = next(lines)
    rows = csv.reader(
        chain([first], lines), delimiter=separator, skipinitialspace=separator in first
    )
    header = next(rows)
    column = _path_column(header) or 0
    for cells in rows:
        number = header_line + rows.line_num - 1
        if len(header) == 1:
            cells = [separator.join(cells)]  # with one column, a comma is part of the name
        path = _unquoted(cells[column]) if column < len(cells) else ""
        is_article = path.lower().endswith(_ARTICLE_ENDINGS)
        is_comment = cells and cells[0].lstrip().startswith("#") and not is_article
        if not "".join(cells).strip() or is_comment or cells == header:
            continue
        if "\n" in path or (any(cells[len(header) :]) and not is_article):
            raise _ManifestError(f"line {number} does not fit the header. Check its quotes")
        yield number, path


def _read_parquet(stream: BinaryIO) -> Entries:
    file = pq.ParquetFile(stream, pre_buffer=False)
    names = file.schema_arrow.names
    if (column := _path_column(names)) is None:
        raise _ManifestError(f"it has no 'path' or 'input_path' column, only {names!r:.200}")
    batches = file.iter_batches(columns=[names[column]], use_threads=False)
    return _entries(enumerate((path for batch in batches for path in batch[0].to_pylist()), 1))


def _json_array(lines: Iterator[str]) -> Iterator[tuple[int, Any]]:
    return enumerate(_parse("".join(lines), 1), 1)


def _json_lines(lines: Iterator[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip() == "{":  # one object over many lines, such as an article
            line += "".join(lines)
        if line.strip() and not line.lstrip().startswith("#"):
            yield number, _parse(line, number)


def _parse(text: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip(), object_hook=_keep_path)
    except json.JSONDecodeError as error:
        where = f"line {first_line + error.lineno - 1}, column {error.colno}"
        rest = storage.without_credentials(error.doc[error.pos :])[:30]
        cause = f"it is not JSON at {where}: {json_fault(error)}, before {rest!r}"
        raise _ManifestError(f"{cause}. {_IF_A_BATCH}") from None
    except RecursionError:
        raise _ManifestError("its JSON is nested too deeply") from None


def _keep_path(record: dict[str, Any]) -> Any:
    """Reduce each object as it is parsed, so that a long array stays small."""
    if "selected_extractor" in record and "path" not in record and "input_path" not in record:
        raise _ManifestError(
            f"it holds articles, not a list of paths. For a batch, {SPLIT_ADVICE}. "
            "For one article, use `article-md convert`, or give the folder that holds it"
        )
    column = _path_column(record)
    return {} if column is None else list(record.values())[column] or ""


def _entries(records: Iterable[tuple[int, Any]]) -> Entries:
    for position, (number, record) in enumerate(records):
        if position == 0 and not isinstance(record, str | None):
            raise _ManifestError(f"its first entry has no path. {_FORMS}. {_IF_A_BATCH}")
        yield number, record.strip() if isinstance(record, str) else ""
