"""trafilatura fences real code, so an indented block is prose that kept the page's indentation."""

import re
from collections.abc import Iterator

from article_md.body.markdown.source import Node, Source
from article_md.gfm.edits import Edit

_BARE_MARKER = re.compile(rb"(?:^|\n)[ \t>]*(?:[-+*]|\d+[.)]|#{1,6})(\s*)\Z")
# Right under prose, this would make it a heading.
_UNDERLINE = re.compile(rb"(?m)(?<=[^\n]\n)[ \t>]*+(?:-++|=++)[ \t]*+$")
_LOOK_BACK = 2000
# Unindenting can reveal a list or quote with indented prose of its own.
_MAX_ROUNDS = 4
_STEPS_PER_BLOCK = 5


def unindent_prose(source: Source) -> Source:
    for _ in range(_MAX_ROUNDS):
        if not source.has(b"\t") and not source.has(b"    "):
            break
        code = source.find("CodeBlock") if "<pre>" in source.page else []
        blocks = [node for node in code if node.detail == "Indented"]
        if not blocks:
            break
        source = source.edited(edit for block in blocks for edit in _unindent(source, block))
    return source


def _bare_marker_before(data: bytes, at: int) -> re.Match[bytes] | None:
    start = max(at - _LOOK_BACK, 0)
    last_line = start + max(data[start:at].rstrip().rfind(b"\n"), 0)
    return _BARE_MARKER.match(data, last_line, at)


def _unindent(source: Source, block: Node) -> Iterator[Edit]:
    data, margin = source.data, source.margin(block)
    source.budget.spend(_STEPS_PER_BLOCK)
    lead = re.compile(rb"(?m)^(?:[ \t]*>){0,%d}[ \t]*" % margin.count(b">"))
    content = block.end - len(data[block.start : block.end].lstrip())
    start = source.line_start(block.start)
    opening = data[start:content]
    marker = _bare_marker_before(data, content)
    if opening.strip(b" \t>"):
        # Only a wide gap after a list marker made it code.
        yield start + len(opening.rstrip(b" \t")), content, b" "
        start = content + 1
    elif marker:
        # The text belongs to a bullet or heading mark that was left empty above it.
        yield marker.start(1), content, b" "
    for match in lead.finditer(data, start, block.end - 1):
        gap = margin.rstrip() + b"\n" if _UNDERLINE.match(data, match.start()) else b""
        yield match.start(), match.end(), gap + margin
    below = _UNDERLINE.match(data, block.end)
    if below and not (marker and below[0].strip(b" \t>") == b"-"):  # the list's next bullet
        yield block.end, block.end, margin.rstrip() + b"\n"
