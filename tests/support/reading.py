"""What a reader sees in HTML, and in Markdown as GitHub's own parser renders it.

This shares no code with the converter, so that it can be the oracle for tests and benchmarks.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

import cmarkgfm
from cmarkgfm.cmark import Options
from selectolax.lexbor import LexborHTMLParser

_HIDDEN = {
    *("script", "style", "template", "noscript", "title", "svg", "math", "canvas"),
    *("button", "select", "textarea", "iframe", "embed", "object", "video", "audio"),
}
_PARTS_WORDS = re.compile(
    r"p|br|hr|h[1-6]|div|pre|blockquote|[uod]l|li|d[td]|table|t[rdh]|caption|figure|figcaption"
    r"|section|article|aside|main|nav|header|footer|hgroup|address|center|menu"
    r"|details|dialog|summary|form|fieldset|legend"
)
_MARK_OF = {
    tag: mark
    for mark, tags in {
        "bold": "b strong",
        "italic": "i em",
        "struck": "s del strike",
        "code": "pre code kbd samp tt",
        "heading": "h1 h2 h3 h4 h5 h6",
        "item": "li",
        "quote": "blockquote",
    }.items()
    for tag in tags.split()
}
# Marks that Markdown has no way to show in these places.
_IMPOSSIBLE_IN = {
    "table": {"heading", "item", "quote"},
    "pre": {"heading", "item", "quote", "bold", "italic", "struck", "link"},
} | {f"h{level}": {"item", "quote"} for level in range(1, 7)}
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")


class Piece(NamedTuple):
    text: str
    marks: frozenset = frozenset()
    optional: frozenset = frozenset()


def render(markdown, github=False):
    """With `github`, bare addresses become links and there are footnotes, as on that site."""
    extensions = ["table", "strikethrough", "tasklist", *(["autolink"] if github else [])]
    options = Options.CMARK_OPT_UNSAFE | (Options.CMARK_OPT_FOOTNOTES if github else 0)
    return cmarkgfm.markdown_to_html_with_extensions(markdown, options, extensions)


def page(markdown, github=False):
    return LexborHTMLParser(render(markdown, github)).body


def is_bare_address(link):
    address, text = unquote(link.attrs.sget("href")), unquote(link.text())
    return bool(text) and address in (text, f"http://{text}", f"mailto:{text}")


def pieces(root):
    """Each stretch of text, with the marks on it."""
    found, pending = [], [(root, Piece(""))] if root else []
    while pending:
        node, around = pending.pop()
        if isinstance(node, str) or node.is_text_node:
            text = node if isinstance(node, str) else node.text_content
            found.append(around._replace(text=_UNSEEN.sub("", text)))
        elif node.is_element_node and node.tag not in _HIDDEN:
            edge = " " if _PARTS_WORDS.fullmatch(node.tag) else '"' * (node.tag == "q")
            inside = _inside(node, around)
            children = [edge, *node.iter(include_text=True), edge]
            pending += [(child, inside) for child in reversed(children)]
    return found


def _inside(node, around):
    marks, optional = set(around.marks), around.optional | _IMPOSSIBLE_IN.get(node.tag, set())
    if node.tag in _MARK_OF:
        marks.add(_MARK_OF[node.tag])
    elif node.tag == "a" and is_bare_address(node):  # GitHub would link it anyway
        marks.add("link")
        optional |= {"link"}
    elif node.tag == "a" and re.match(r"\s*https?://\w", node.attributes.get("href") or ""):
        marks.add("link")
    elif node.tag == "a":  # it may be resolved or become text
        optional |= {"link"}
    return Piece("", frozenset(marks), optional)


def words(root):
    return "".join(piece.text for piece in pieces(root)).split()


def difference(html, markdown, github=False):
    """What a reader would see changed, or None. A link that stands for a player may be added."""
    source, result = LexborHTMLParser(html), page(markdown, github)
    players = {
        node.attrs.sget("src").partition("//")[2]
        for node in source.css("iframe, embed, video, audio, source")
    }
    written = source.body.text() if source.body else ""
    for link in result.css("a"):
        address = link.text().partition("//")[2]
        if address and address in players and address not in written:
            link.decompose()
    if words(source.body) != words(result):
        return "words"
    for wanted, shown in zip(_letters(source.body), _letters(result), strict=True):
        optional = wanted.optional | (shown.optional & {"link"} - wanted.marks)
        if changed := (wanted.marks ^ shown.marks) - optional:
            return ", ".join(sorted(changed))
    return None


def _letters(root):
    return [piece for piece in pieces(root) for character in piece.text if character.isalnum()]
