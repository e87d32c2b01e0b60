"""Blank lines, trailing spaces and blocks with nothing in them."""

import re
from collections.abc import Iterator

from article_md.body.markdown.source import Source
from article_md.gfm.edits import Edit

_BARE_MARKER = re.compile(rb"[ \t>]*(?:[-+*]|#{1,6})[ \t]*(?:\n|\Z)")
_MARKER_ENDS = (b"-", b"+", b"#", b" *")
_UNTIDY = re.compile(rb"\n(?:(?<=[ \t]\n)|(?<=\xc2\xa0\n)|\n\n|(?<=>\n)>\n)")
# Not in a hard break, nor after a backslash or a lone asterisk, which the space keeps as text.
_IDLE_SPACE = re.compile(rb" \n(?<![ \\] \n)(?<![^*]\* \n)")
_SPARE_LINES = re.compile(rb"\n\n\n+")
# Without the spaces after it, this would be a hard break and no longer show.
_BACKSLASH_AT_END = re.compile(rb"(\\(?<!\\\\)(?:\\\\)*+)(?:[ \t]|\xc2\xa0)++(?=\n[^\n])")
_BLANK_LINES = re.compile(rb"\n(>*\n)\1+")


def trim_idle_spacing(data: bytes) -> bytes:
    """Drop spacing that cannot matter before the text is rendered, to spare a second rendering."""
    if b"`" in data or b"~~~" in data or b"\t" in data or b"    " in data:  # may hold code
        return data
    return _SPARE_LINES.sub(b"\n\n", _IDLE_SPACE.sub(b"\n", data))


def drop_empty_blocks(source: Source) -> Source:
    lines = filter(None, source.data.split(b"\n"))
    if not any(line.rstrip().endswith(_MARKER_ENDS) for line in lines):
        return source
    return source.edited(
        (source.line_start(node.start), node.end, b"\n" if node.kind == "Heading" else b"")
        for node in source.find("Heading", "Item")
        if not node.children and _BARE_MARKER.match(source.data, source.line_start(node.start))
    )


def tidy_spacing(source: Source) -> Source:
    is_untidy = _UNTIDY.search(source.data.lstrip(b"\n"))
    return source.edited(_outside_code(source)) if is_untidy else source


def _outside_code(source: Source) -> Iterator[Edit]:
    """Rewrite each stretch between the code and hard breaks, where spaces have a meaning."""
    at = 0
    has_any = "<code" in source.page or "<br />" in source.page
    for kept in source.find("CodeBlock", "Code", "HardBreak") if has_any else ():
        # The sentinel keeps spaces that stand before the kept node, as they are not trailing.
        yield at, kept.start, _tidy(source.data[at : kept.start] + b"x")[:-1]
        at = kept.end
        if kept.kind == "HardBreak" and source.data[kept.start] != ord("\\"):
            yield kept.start, kept.end, b"  \n"
    yield at, len(source.data), _tidy(source.data[at:])


def _tidy(stretch: bytes) -> bytes:
    if b"\\" in stretch:
        stretch = _BACKSLASH_AT_END.sub(rb"\1\\", stretch)
    lines = [line.rstrip(" \t\xa0") for line in stretch.decode().split("\n")]
    return _BLANK_LINES.sub(lambda blank: b"\n" + blank[1], "\n".join(lines).encode())
