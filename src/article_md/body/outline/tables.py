"""Whether the same text stands in the same rows and columns."""

from collections import defaultdict

from article_md.body.outline.spans import Gaps, Span, Stretch

_ONE_LINE = frozenset(("pre", "h1", "h2", "h3", "h4", "h5", "h6"))
_PAGE_PARTS = _ONE_LINE | {"blockquote", "table"}
_SHORT_CELL = 250  # letters; a longer cell may be a page that the table only lays out
_MAX_COLSPAN = 100
_STEPS_PER_CELL = 200

_Rows = list[list[Span]]


def same_tables(source: list[Span], shown: list[Span]) -> bool:
    """Each table shown is one of the source's, and each that surely holds data is shown."""
    before, after = _tables(source), _tables(shown)
    by_text: dict[tuple[tuple[Stretch, ...], ...], list[_Rows]] = defaultdict(list)
    for rows in before.values():
        by_text[_texts(rows)].append(rows)
    for rows in after.values():
        if (texts := _texts(rows)) and not any(
            _columns(twin) in (None, _columns(rows)) for twin in by_text[texts]
        ):
            return False

    one_line = [span for span in source if span.tag in _ONE_LINE]
    settled = Gaps((span.start, span.end) for span in (*after, *one_line))
    with_parts = _holding_page_parts(source)
    return not any(
        _holds_data(table, rows, with_parts)
        for table, rows in before.items()
        if not all(settled.cover(cell.start, cell.end) for row in rows for cell in row)
    )


def _tables(spans: list[Span]) -> dict[Span, _Rows]:
    tables: dict[Span, _Rows] = {}
    rows: dict[Span | None, list[Span]] = {}
    for span in spans:
        if span.tag == "table":
            tables[span] = []
        elif span.tag == "tr" and span.parent in tables:
            rows[span] = []
            tables[span.parent].append(rows[span])
        elif span.tag in ("td", "th") and span.parent in rows:
            rows[span.parent].append(span)
    return tables


def _texts(rows: _Rows) -> tuple[tuple[Stretch, ...], ...]:
    filled = (tuple((c.start, c.end) for c in row if c.start < c.end) for row in rows)
    return tuple(filter(None, filled))


def _columns(rows: _Rows) -> list[int] | None:
    """The column of each cell with text, among columns with text. None if too costly to tell."""
    steps = _STEPS_PER_CELL * sum(map(len, rows))
    free_from: dict[int, int] = {}
    columns = []
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while free_from.get(column, 0) > number:
                column += 1
            if cell.start < cell.end:
                columns.append(column)
            width, height = min(cell.number("colspan") or 1, _MAX_COLSPAN), cell.number("rowspan")
            if height not in (None, 1):
                for covered in range(column, column + width):
                    free_from[covered] = number + (height or len(rows))
            column += width
        steps -= column
        if steps < 0:
            return None
    ranks = {column: rank for rank, column in enumerate(sorted(set(columns)))}
    return [ranks[column] for column in columns]


def _holding_page_parts(spans: list[Span]) -> set[Span | None]:
    holders: set[Span | None] = set()
    for span in reversed(spans):
        if span.tag in _PAGE_PARTS or span in holders:
            holders.add(span.parent)
    return holders


def _holds_data(table: Span, rows: _Rows, with_parts: set[Span | None]) -> bool:
    if table.attributes.get("role") in ("presentation", "none"):
        return False
    cells = [cell for row in rows for cell in row]
    return any(cell.tag == "th" for cell in cells) or (
        any(len(row) > 1 for row in rows)
        and not any(cell in with_parts or cell.end - cell.start > _SHORT_CELL for cell in cells)
    )
