"""Parsing HTML as a browser does, at a cost in line with its size."""

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from article_md.body.html.guard import affordable
from article_md.body.html.tags import BLOCKS

BOUNDARY = "\v"  # whitespace that pages do not use
SIMPLIFIED = "simplified by guard"  # no page can spell an attribute with a space

# An element after its tag, which the parser would spell anew each time it is asked.
Tagged = tuple[str, LexborNode]


def parse(html: str) -> LexborNode | None:
    """The page's body, with the attribute SIMPLIFIED if markup had to be left out."""
    kept = affordable(html)
    body = parse_affordable(kept)
    if body is not None and kept != html:
        body.attrs[SIMPLIFIED] = ""
    return body


def parse_affordable(html: str) -> LexborNode | None:
    """The body of a page that the guard has passed."""
    # With events, each <option> makes the parser look through all the others.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS).body


def source_size(node: LexborNode) -> int:
    """The bytes of HTML that the node's page was parsed from."""
    return len(node.parser.raw_html)


def elements_of(body: LexborNode) -> list[Tagged]:
    return [(node.tag or "", node) for node in body.traverse()]


def visible_text(body: LexborNode, elements: list[Tagged]) -> str:
    """The text, with BOUNDARY between blocks, read without the converter. This alters the tree."""
    for tag, node in elements:
        if tag in BLOCKS:
            node.insert_before(BOUNDARY)
            node.insert_after(BOUNDARY)
        elif tag == "br":
            node.insert_before(BOUNDARY)
    return body.text()
