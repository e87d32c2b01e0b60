"""Squaring up data tables, and telling them from tables that only lay out a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from article_md.body.html.inline import join_lines, nest, split_lines
from article_md.body.html.model import CODE, Block, Mark, Run
from article_md.body.html.soup import Element, Inline
from article_md.body.html.tags import HEADINGS

_PAGE_PARTS = HEADINGS | {"blockquote", "pre", "table"}
_PIPE_AFTER_BACKSLASH = re.compile(r"(?<=\\)(\|)")
_LONG_CELL = 600
_MAX_COLSPAN = 100
_MAX_COLUMNS = 1000  # a renderer's time grows with the square of a row's cells
# A grid that would be nearly all padding is no table that anyone can read.
_MAX_SLOTS_PER_CELL = 30

Row = tuple[Block, bool]


@dataclass
class Padding:
    """The blank cells that a page's tables may still add, beyond one for each cell they hold."""

    left: int = 50_000

    def allows(self, grid: list[dict[int, Block]], width: int) -> bool:
        needed = max(width * len(grid) - 2 * sum(map(len, grid)), 0)
        if needed > self.left:
            return False
        self.left -= needed
        return True


def square_up(table: Block, padding: Padding) -> list[Block | Element]:
    """A data table between its captions, or the blocks that a layout table holds."""
    rows = list(_rows(table))
    grid = None if _is_layout(table, rows) else _place_cells([row for row, _ in rows])
    columns = sorted({column for cells in grid or [] for column in cells})
    if grid is None or len(columns) > _MAX_COLUMNS or not padding.allows(grid, len(columns)):
        return list(table.children)

    filled = [
        (row, in_head, contents)
        for (row, in_head), cells in zip(rows, grid, strict=True)
        if any(contents := [_cell_runs(cells.get(column)) for column in columns])
    ]
    lines = [contents for _, _, contents in filled]
    if filled and not _is_header(*filled[0]):
        lines.insert(0, [[] for _ in columns])  # Markdown has no table without a header row
    elements = [Element("tr", [*map(_cell, line)], is_header=line is lines[0]) for line in lines]

    first_row = next(at for at, child in enumerate(table.children) if child.tag in ("tr", "thead"))
    after = [child for child in table.children[first_row:] if child.tag not in ("tr", "thead")]
    squared = [Element("table", elements)] if lines else []
    return [*table.children[:first_row], *squared, *after]


def _rows(table: Block) -> Iterator[Row]:
    for child in table.children:
        if child.tag == "tr":
            yield child, False
        elif child.tag == "thead":
            yield from ((row, True) for row in child.children)


def _is_layout(table: Block, rows: list[Row]) -> bool:
    cells = [cell for row, _ in rows for cell in row.children]
    if not cells or table.attributes.get("role") in ("presentation", "none"):
        return True
    if any(in_head for _, in_head in rows) or any(cell.tag == "th" for cell in cells):
        return False
    return all(len(row.children) <= 1 for row, _ in rows) or any(map(_holds_a_page, cells))


def _holds_a_page(cell: Block) -> bool:
    if any(child.tag in _PAGE_PARTS for child in cell.children):
        return True
    runs = cell.flattened()
    length = sum(len(content.strip()) for content, _ in runs if isinstance(content, str))
    return length > _LONG_CELL and sum(map(bool, split_lines(runs))) > 1


def _place_cells(rows: list[Block]) -> list[dict[int, Block]] | None:
    """For each row, the cells by the column they start in."""
    budget = _MAX_SLOTS_PER_CELL * sum(len(row.children) for row in rows) + 10_000
    taken_until: dict[int, int] = {}
    grid = []
    for number, row in enumerate(rows):
        cells, column = {}, 0
        for cell in row.children:
            while taken_until.get(column, 0) > number:
                column += 1
            if column * len(rows) > budget:
                return None
            cells[column] = cell
            width = min(cell.number("colspan") or 1, _MAX_COLSPAN)
            height = cell.number("rowspan")
            if height not in (None, 1):
                until = number + (height or len(rows))
                taken_until.update(dict.fromkeys(range(column, column + width), until))
            column += width
        grid.append(cells)
    return grid


def _cell_runs(cell: Block | None) -> list[Run]:
    runs = [part for run in cell.flattened() for part in _spellable(run)] if cell else []
    return join_lines(split_lines(runs), None)


def _spellable(run: Run) -> list[Run]:
    """Parsers disagree on a pipe after a backslash in a cell's code, so it stands outside."""
    content, marks = run
    if CODE not in marks or not isinstance(content, str):
        return [run]
    plain = tuple(mark for mark in marks if mark != CODE)
    parts = _PIPE_AFTER_BACKSLASH.split(content)
    return [(part, plain if number % 2 else marks) for number, part in enumerate(parts) if part]


def _cell(runs: list[Run]) -> Element:
    return Element("td", [Inline("phrase", nest(runs), {})] if runs else [])


def _is_header(row: Block, in_head: bool, contents: list[list[Run]]) -> bool:
    if in_head or all(cell.tag == "th" or not _cell_runs(cell) for cell in row.children):
        return True
    texts = (run for runs in contents for run in runs if run[0] and not str(run[0]).isspace())
    return all(Mark("strong") in marks for _, marks in texts)
