"""The self-check of an HTML body's formatting.

It reads the cleaned page itself, and not the converter's model of it, so that it can disagree.
"""

from selectolax.lexbor import LexborNode

from article_md.body.html.images import image_source
from article_md.body.html.parse import Tagged
from article_md.body.html.tags import HEADINGS
from article_md.body.outline.inline import same_emphasis, same_links
from article_md.body.outline.lists import same_lists
from article_md.body.outline.spans import CUT, Gaps, Span, letters_between_cuts, rendered_spans
from article_md.body.outline.tables import same_tables
from article_md.body.rules import BodyRules
from article_md.body.selfcheck import Reading
from article_md.model.addresses import web_address

_INLINE = frozenset(("a", "b", "strong", "i", "em", "pre"))
_IMAGES = {"img", "amp-img"}
_LINKED_IMAGE = "a img,a amp-img"
_BLOCKS = HEADINGS | {"ul", "ol", "li", "table", "tr", "td", "th", "blockquote"}
_OPENS, _CLOSES = f"{CUT}o", f"{CUT}c"


def formatting_changes(
    body: LexborNode, elements: list[Tagged], reading: Reading, rules: BodyRules
) -> list[str]:
    """Warnings for a rendering that has the body's words. This alters the tree."""
    shown = rendered_spans(reading.page)
    tags = {span.tag for span in shown}
    wanted = _INLINE
    if "img" in tags and (
        any(span.tag == "img" and span.parent for span in shown) or body.css_first(_LINKED_IMAGE)
    ):
        wanted |= _IMAGES
    if "li" in tags or "table" in tags or body.parser.tags("li") or body.parser.tags("table"):
        wanted |= _BLOCKS
    source = _spans(body, [element for element in elements if element[0] in wanted])
    tags |= {span.tag for span in source}

    changes = []
    if "li" in tags and not same_lists(source, shown):
        changes.append("list_changed")
    if "table" in tags and not same_tables(source, shown):
        changes.append("table_changed")
    if "pre" in tags:  # a code block holds no marks
        code = Gaps((span.start, span.end) for span in source if span.tag == "pre")
        code.close(source + shown)
    if reading.differs_on_github or ("a" in tags and not same_links(source, shown, rules.link)):
        changes.append("link_changed")
    if not same_emphasis(source, shown):
        changes.append("emphasis_changed")
    return changes


def _spans(body: LexborNode, elements: list[Tagged]) -> list[Span]:
    """Cut the text at both ends of each element, so that the parser does the walking."""
    if not elements:
        return []
    for _, node in elements:
        node.insert_before(_OPENS)
        node.insert_after(_CLOSES)
    first, *pieces = letters_between_cuts(body.text())
    spans: list[Span] = []
    at, parent = len(first), None
    unopened = iter(elements)
    for piece in pieces:
        if piece[:1] == b"o":
            tag, node = next(unopened)
            if tag in _IMAGES:
                parent = Span("img", at, at, {"src": web_address(image_source(node))}, parent)
            else:
                parent = Span(tag, at, at, node.attributes, parent)
            spans.append(parent)
        elif parent:
            parent.end, parent = at, parent.parent
        at += len(piece) - 1
    return spans
