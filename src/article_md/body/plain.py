"""The plain-text route: text that reads as it was written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from article_md.body.plain_tables import TABLE, table_markdown, table_rows
from article_md.body.rules import BodyRules
from article_md.body.selfcheck import retention, shown_text
from article_md.gfm.autolinks import fence_addresses
from article_md.gfm.escape import paragraph
from article_md.model.body import Converted
from article_md.model.text import is_visible, normalise_lines, one_line

_BLANK_LINES = re.compile(r"\n{2,}")
_BULLET = "- "


class _Block(NamedTuple):
    markdown: str
    text: str
    is_item: bool = False


def convert_text(text: str, rules: BodyRules) -> Converted:
    text = _trimmed(text)
    return _converted(_prose(text, "\n\n" in text, keep_bullets=False), rules)


def convert_marked_text(text: str, rules: BodyRules) -> Converted:
    """Plain text that still marks its lists and tables, as trafilatura's does."""
    return _converted(_prose_and_tables(_trimmed(text)), rules)


def _trimmed(text: str) -> str:
    lines = [one_line(line) for line in normalise_lines(text).splitlines()]
    return "\n".join(line if is_visible(line) else "" for line in lines).strip("\n")


def _converted(blocks: Iterator[_Block], rules: BodyRules) -> Converted:
    parts: list[str] = []
    source: list[str] = []
    after_item = False
    for block in blocks:
        parts += ["\n" if block.is_item and after_item else "\n\n", block.markdown]
        source += block.text.split()
        after_item = block.is_item
    markdown = fence_addresses("".join(parts[1:]))
    shown = shown_text(markdown)
    return rules.result(markdown, shown, retention(source, shown.split()))


def _prose_and_tables(text: str) -> Iterator[_Block]:
    has_blank_lines = "\n\n" in text
    start = 0
    for table in TABLE.finditer(text) if "|" in text else ():
        if rows := table_rows(table[0]):
            yield from _prose(text[start : table.start()], has_blank_lines, keep_bullets=True)
            yield _Block(table_markdown(rows), " ".join(map(" ".join, rows)))
            start = table.end()
    yield from _prose(text[start:], has_blank_lines, keep_bullets=True)


def _prose(text: str, has_blank_lines: bool, keep_bullets: bool) -> Iterator[_Block]:
    """Each paragraph or list item."""
    text = text.strip("\n")
    groups = _BLANK_LINES.split(text) if has_blank_lines else text.splitlines()
    blocks: list[tuple[bool, list[str]]] = []
    for group in filter(None, groups):
        for number, line in enumerate(group.split("\n")):
            if keep_bullets and line.startswith(_BULLET):
                blocks.append((True, [line.removeprefix(_BULLET)]))
            elif number == 0 or blocks[-1][0]:
                blocks.append((False, [line]))
            else:
                blocks[-1][1].append(line)
    for is_item, lines in blocks:
        markdown = paragraph("  \n".join(lines))
        yield _Block(_BULLET + markdown if is_item else markdown, " ".join(lines), is_item)
