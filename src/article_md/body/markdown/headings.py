"""Headings that only repeat the title."""

import re

from article_md.body.markdown.source import Node, Source
from article_md.body.rules import BodyRules
from article_md.model.text import is_visible

_PLAIN_H1 = re.compile(r"# ([^\n\\*_~`\[\]<&|#]+)\n")


def without_plain_title(markdown: str, rules: BodyRules) -> str | None:
    """What follows the title in its usual form, a first line with no syntax to parse."""
    line = _PLAIN_H1.match(markdown)
    if line and is_visible(line[1]) and rules.is_title(line[1].strip()):
        return markdown[line.end() - 1 :]
    return None


def drop_title(source: Source, rules: BodyRules, *, h1_gone: bool) -> tuple[Source, str]:
    """The source without such a first H1, apart from its images, and the text that went."""
    heading = None if h1_gone else _first_h1(source)
    if not heading or not rules.is_title(heading.text()):
        return source, ""
    images = (node for node in heading.descendants("Image") if node.kind == "Image")
    remains = b" ".join(source.data[image.start : image.end] for image in images)
    return source.edited([(heading.start, heading.end, remains + b"\n")]), f"{heading.text()}\n"


def _first_h1(source: Source) -> Node | None:
    # A heading on the first line, the usual place, can be parsed without the rest.
    if source.data.startswith(b"# ") and not source.has(b"]:"):
        line = Source(b"".join(source.data.partition(b"\n")[:2]))
        if heading := _find_h1(line):
            return heading
    return _find_h1(source) if "<h1>" in source.page else None


def _find_h1(source: Source) -> Node | None:
    headings = (node for node in source.find("Heading") if node.detail["level"] == "H1")
    return next((node for node in headings if is_visible(node.text())), None)
