"""Rows of pipes in trafilatura's plain text, as a table whose cells read as written."""

import re
from itertools import filterfalse

from article_md.gfm.draft import draft_text
from article_md.gfm.escape import finish_cell

_ROW = r"\|[^\n]++(?<=\|)"
_WITH_PIPE = r"[^\n|]*+\|[^\n]*+"
_DELIMITER = r"(?=[^\n|]*+\|)(?=[|: ]*+-)[-|: ]++"
# Rows between pipes. Without the outer pipes, only a delimiter row tells a table from prose.
TABLE = re.compile(
    rf"^({_WITH_PIPE}(?<!\|)\n{_DELIMITER}$(?:\n{_WITH_PIPE})*+"
    rf"|{_ROW}(?:\n(?:{_ROW}|{_DELIMITER}$))*+"
    rf"|{_WITH_PIPE}\n{_DELIMITER}$(?:\n[^\n]++(?<=\|))*+)$",
    re.MULTILINE,
)
_IS_DELIMITER = re.compile(_DELIMITER)
# trafilatura writes one below every row of headings, and a table has room for one.
_IS_LATER_DELIMITER = re.compile(r"\|?(?:---\|)++")
_PIPE = re.compile(r"(?<!\\)\|")
_MOST_CELLS_PER_CHARACTER = 2


def table_rows(text: str) -> list[list[str]] | None:
    """The cells of a match of TABLE. None for a lone cell, or a table that padding would swell."""
    lines = text.split("\n")
    has_delimiter = len(lines) > 1 and _IS_DELIMITER.fullmatch(lines[1])
    if has_delimiter:
        del lines[1]
    header, *body = lines
    rows = [_cells(header), *map(_cells, filterfalse(_IS_LATER_DELIMITER.fullmatch, body))]
    cells = len(rows) * max(map(len, rows))
    if (cells < 2 and not has_delimiter) or cells > _MOST_CELLS_PER_CHARACTER * len(text):
        return None
    return rows


def _cells(line: str) -> list[str]:
    cells = _PIPE.split(line.removeprefix("|"))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [cell.strip().replace("\\|", "|") for cell in cells]


def table_markdown(rows: list[list[str]]) -> str:
    width = max(map(len, rows))
    header, *body = [[finish_cell(draft_text(cell)) for cell in row] for row in rows]
    lines = [header + [""] * (width - len(header)), ["---"] * width, *body]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
