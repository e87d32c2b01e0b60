"""Raw HTML becomes text, apart from the bare inline tags that Markdown has no form for."""

import re
from collections import defaultdict
from collections.abc import Iterator

from article_md.body.markdown.source import Node, Source
from article_md.gfm.edits import Edit

_KEPT = re.compile(r"<(/?)(sub|sup|u|strong|em|del)>")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_OPENS_LINE = re.compile(rb"[ \t]*(?:(<br ?/?>[ \t]*$)|(?=<))", re.IGNORECASE | re.MULTILINE)
_TASK_BOX = re.compile(rb"\[[ xX]\]")
# A tag's name has no colon, so an address in angle brackets is never one.
_MAY_BE_HTML = re.compile(rb"<(?!https?:)[a-zA-Z/!?]")
_ANGLE = re.compile(rb"<")
_FOREIGN_TAG = re.compile(
    r"""<(?!
        /?(?:p|h[1-6]|blockquote|[uo]l|li|pre|code|a|strong|em|del|su[bp]|u|t[dhr]|table|thead|tbody)>
      | (?:br|hr)(?:\ /)?>
      | (?i:a\ href="(?:https?://|mailto:|tel:)|img\ src="https?://)
      | ol\ start= | t[dh]\ align= | code\ class=
    )""",
    re.VERBOSE,
)


def raw_html_to_text(source: Source) -> Source:
    if b"<" not in source.data or not _MAY_BE_HTML.search(source.data):
        return source
    # A block that is no longer HTML is parsed as Markdown, which may find inline tags in it.
    source = source.edited(edit for line in source.find("Html") for edit in _defuse(source, line))
    return source.edited(_inline_edits(source))


def task_boxes_to_text(source: Source) -> Source:
    """`[x]` at the start of an item was text on the page, and would become a form control."""
    if not _TASK_BOX.search(source.data) or "<input" not in source.page:
        return source
    firsts = (next(item.descendants(), item) for item in source.find("Item"))
    boxes = (node for node in firsts if _TASK_BOX.match(source.data, node.start))
    return source.edited(
        (box.start, box.start, b"\\")
        for box in boxes
        if box.text().startswith("[") or box.kind == "Text"
    )


def is_harmless(page: str) -> bool:
    """Whether the rendered body holds only Markdown's own tags and followable links."""
    return not _FOREIGN_TAG.search(page)


def _defuse(source: Source, line: Node) -> Iterator[Edit]:
    if match := _OPENS_LINE.match(source.data, line.start, line.end):
        yield line.start, match.end(), b"" if match[1] else b"\\"


def _inline_edits(source: Source) -> Iterator[Edit]:
    unclosed: dict[tuple[Node | None, str], list[Node]] = defaultdict(list)
    foreign = []
    for node in source.find("InlineHtml"):
        tag = _KEPT.fullmatch(node.detail)
        if _BREAK.fullmatch(node.detail):
            yield node.start, node.end, b"<br>"
        elif tag and not tag[1]:
            unclosed[node.parent, tag[2]].append(node)
        elif tag and unclosed[node.parent, tag[2]]:
            unclosed[node.parent, tag[2]].pop()
        else:
            foreign.append(node)
    for node in foreign + [node for nodes in unclosed.values() for node in nodes]:
        for angle in _ANGLE.finditer(source.data, node.start, node.end):
            if not source.is_escaped(angle.start()):
                yield angle.start(), angle.start(), b"\\"
