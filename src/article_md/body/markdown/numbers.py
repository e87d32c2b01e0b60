"""Numbers that a list would change.

A list shows its first number and counts up from there, so years or a countdown would be lost.
Such items become paragraphs that open with their number.
"""

import re
from collections.abc import Iterator

from article_md.body.markdown.source import Node, Source
from article_md.gfm.edits import Edit

_MARKER = re.compile(rb"[ \t>]*+(\d+)[.)]([ \t]*)")
_BLANK = re.compile(rb"[ \t>]*+(?![^\n])")
_OWN_BLOCKS = ("List", "BlockQuote", "CodeBlock", "Heading", "Rule", "Table")


def keep_numbers(source: Source) -> Source:
    while "<ol" in source.page:  # outer lists first, as they move the lines of inner ones
        changing = {node for node in source.find("List") if _would_change(source, node)}
        outermost = (node for node in changing if changing.isdisjoint(node.ancestors()))
        edited = source.edited(edit for node in outermost for edit in _to_paragraphs(source, node))
        if edited is source:
            break
        source = edited
    return source


def _markers(source: Source, items: list[Node]) -> list[re.Match[bytes]]:
    return [marker for item in items if (marker := _MARKER.match(source.data, item.start))]


def _would_change(source: Source, node: Node) -> bool:
    """One number on every item is Markdown's way of asking for a count."""
    numbers = [int(marker[1]) for marker in _markers(source, node.children)]
    if len(numbers) < len(node.children) or len(set(numbers)) == 1:
        return False
    return numbers != list(range(numbers[0], numbers[0] + len(numbers)))


def _to_paragraphs(source: Source, node: Node) -> Iterator[Edit]:
    data, margin = source.data, source.margin(node)
    blank_line = margin.rstrip() + b"\n"
    for item, marker in zip(node.children, _markers(source, node.children), strict=True):
        start, line = marker.start(1), source.line_start(marker.start(1))
        if not data[line:start].strip(b" \t>"):
            yield line, start, blank_line + margin if _follows_text(source, line) else margin
        yield marker.end(1), marker.end(1), b"\\"
        if item.children and item.children[0].kind in _OWN_BLOCKS:
            yield marker.start(2), marker.end(2), b"\n" + blank_line + margin
        # Later lines lose the indentation that kept them in the item.
        indent = re.compile(rb"\n.{%d}([ \t]{1,%d})" % (len(margin), _width(marker, line, margin)))
        for match in indent.finditer(data, marker.end(), source.content_end(item)):
            if not data[match.start() : match.start(1)].strip(b" \t\n>"):
                yield match.start(1), match.end(1), b""
    after = data.find(b"\n", source.content_end(node)) + 1
    if after and not _BLANK.match(data, after):
        yield after, after, blank_line


def _width(marker: re.Match[bytes], line: int, margin: bytes) -> int:
    return max(marker.end() - line - len(margin), 1)


def _follows_text(source: Source, line: int) -> bool:
    return line > 0 and bool(source.data[source.line_start(line - 1) : line].strip(b" \t\n>"))
