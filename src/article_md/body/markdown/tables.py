"""Rows of pipes that would not render as a table, or would lose cells in one."""

import re
from collections.abc import Iterator
from itertools import groupby

from article_md.body.markdown.source import Node, Source
from article_md.gfm.edits import Edit

_PIPE = re.compile(rb"(?<!\\)\|")
_OPENS_ROW = re.compile(rb"(?m)^[-+*>.) \t\d]*+\|")
_LINE_END = re.compile(rb"(?:(?<![ \t])[ \t]++)?\n[ \t>]*")


def repair_tables(source: Source) -> Source:
    if b"|" not in source.data or not (_OPENS_ROW.search(source.data) or "<table>" in source.page):
        return source
    return source.edited(
        edit for block in source.find("Paragraph", "Table") for edit in _repair(source, block)
    )


def _repair(source: Source, block: Node) -> Iterator[Edit]:
    text = source.data[block.start : block.end].rstrip()
    if not text.startswith(b"|") and b"\n|" not in text and block.kind != "Table":
        return
    lines = _join_split_rows(_LINE_END.split(text))
    has_pipes = _PIPE.search if block.kind == "Table" else _is_row
    groups = [(rows, list(group)) for rows, group in groupby(lines, lambda x: bool(has_pipes(x)))]
    parts = [_table(group) if is_table else group for is_table, group in groups]
    if parts != [_LINE_END.split(text)]:
        # Blank lines keep the prose around a table from becoming rows of it.
        rewritten = [b"", *(line for part in parts for line in (*part, b""))]
        margin = source.margin(block)
        opens_line = source.line_start(block.start) + len(margin) >= block.start
        kept = rewritten if opens_line and not margin else rewritten[1:]
        source.budget.check_size(len(margin) * len(kept))
        yield block.start, block.start + len(text), (b"\n" + margin).join(kept)


def _is_row(line: bytes) -> bool:
    return len(line) > 1 and line.startswith(b"|") and line.endswith(b"|")


def _join_split_rows(lines: list[bytes]) -> list[bytes]:
    """A line end inside a cell leaves a row that opens on one line and closes on a later one."""
    joined: list[bytes] = []
    opened = None
    for line in lines:
        if line.startswith(b"|") and (opened is None or _is_row(line)):
            opened = len(joined)
        joined.append(line)
        if opened is not None and line.endswith(b"|") and line != b"|":
            joined[opened:] = [b" ".join(joined[opened:])]
            opened = None
    return joined


def _width(row: bytes) -> int:
    return len(_PIPE.findall(row)) + 1 - row.startswith(b"|") - row.endswith(b"|")


def _table(rows: list[bytes]) -> list[bytes]:
    header, *body = rows
    delimiter = body.pop(0) if body and _is_delimiter(body[0]) else b""
    width = max(map(_width, [header, *body]))
    if delimiter and _width(header) == _width(delimiter) == width:
        return rows
    header += b"" if header.endswith(b"|") else b" |"
    return [header + b" |" * (width - _width(header)), b"|" + b" --- |" * width, *body]


def _is_delimiter(row: bytes) -> bool:
    return b"-" in row and not row.strip(b"|-: \t")
