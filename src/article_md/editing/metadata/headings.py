"""The heading with which an extraction opens, as a witness to the title."""

import re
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


def _first_heading(source: str, opening: str) -> str:
    if source.endswith("markdown"):
        line = _MARKDOWN_HEADING.search(opening)
        return pyromark.html(line[0]) if line else ""
    tag = _HTML_HEADING.search(opening)
    end = opening.find(f"</{tag[0][1:3]}>", tag.start()) if tag else -1
    return opening[tag.start() : end] if tag and end > 0 else ""
