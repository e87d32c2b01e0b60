"""What the bodies witness: the heading that opens each, and the lines at its two ends."""

import re
from functools import lru_cache
from typing import NamedTuple

import pyromark

from article_md.model.article import Article
from article_md.model.text import decode_text, one_line

BODIES = ("trafilatura.markdown", "newspaper4k.article_html", "readability.cleaned_html")
PLAIN_TEXTS = ("trafilatura.text", "newspaper4k.text", "readability.cleaned_text")
_OPENING = 2000
_MARKDOWN_HEADING = re.compile(r"^#{1,2} .*\n", re.MULTILINE)
_TAG = re.compile(r"""<(?:[^<>"]|"[^"]*")*+>""")
_HTML_HEADING = re.compile(r"<h[12][\s>]")
_LINE_END = re.compile(r"</?(?:p|div|li|br|td|header|address)\b[^>]*>|<(h\d|figcaption)\b.*?</\1>")
_MARKS = re.compile(r"^#.*|!\[.*|\]\([^()]*\)|[*\[\\]")
_EDGE_LINES, _LONGEST_LINE = 6, 250


class Heading(NamedTuple):
    source: str
    text: str
    is_h1: bool


def opening_headings(article: Article) -> list[Heading]:
    """Each extraction's first H1 or H2, if it is near the top."""
    headings = []
    for source in BODIES:
        html = _first_heading(source, article.text(source)[:_OPENING])
        if html and (text := one_line(decode_text(_TAG.sub("", html.replace("<br", " <br"))))):
            headings.append(Heading(source, text, html.startswith("<h1")))
    return headings


def edge_lines(article: Article, at_top: bool) -> list[tuple[str, str]]:
    """The short ones among each extraction's first or last lines, headings aside, by source."""
    edge = slice(_OPENING) if at_top else slice(-_OPENING // 2, None)
    sources = (b if article.text(b) else p for b, p in zip(BODIES, PLAIN_TEXTS, strict=True))
    return [(s, line) for s in sources for line in _lines(s, article.text(s)[edge], at_top)]


@lru_cache(maxsize=6)  # the authors and the date read the same lines
def _lines(source: str, text: str, at_top: bool) -> list[str]:
    if source.endswith("html"):
        text = _TAG.sub("", _LINE_END.sub("\n", text.replace("\n", " ")))
    lines = list(filter(str.strip, text.split("\n")))
    few = lines[:_EDGE_LINES] if at_top else lines[-_EDGE_LINES:]
    return [
        one_line(decode_text(_MARKS.sub("", line))) for line in few if len(line) < _LONGEST_LINE
    ]


def _first_heading(source: str, opening: str) -> str:
    if source.endswith("markdown"):
        line = _MARKDOWN_HEADING.search(opening)
        return pyromark.html(line[0]) if line else ""
    tag = _HTML_HEADING.search(opening)
    end = opening.find(f"</{tag[0][1:3]}>", tag.start()) if tag else -1
    return opening[tag.start() : end] if tag and end > 0 else ""
