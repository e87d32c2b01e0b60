"""Headings that only repeat the title."""

import re

from article_md.body.markdown.source import Node, Source
from article_md.body.rules import Rules
from article_md.text import is_visible

_PLAIN_H1 = re.compile(r"# ([^\n\\*_~`\[\]<&|#]+)\n")


def without_plain_title(markdown: str, rules: Rules) -> str | None:
    """What follows the title in its usual form, a first line with no syntax to parse."""
    line = _PLAIN_H1.match(markdown)
    if line and is_visible(line[1]) and rules.is_title(line[1].strip()):
        return markdown[line.end() - 1 :]
    return None


def drop_title(source: Source, rules: Rules, *, h1_gone: bool) -> tuple[Source, str]:
    """The source without such headings, apart from their images, and the text that went."""
    heading = None if h1_gone else _first_h1(source)
    repeats = [heading] if heading and rules.is_title(heading.text()) else []
    if (
        rules.page.tidy
        and (echo := _leading_heading(source, repeats))
        and rules.is_echo(echo.text())
    ):
        repeats.append(echo)
    edits = []
    for node in repeats:
        images = (n for n in node.descendants("Image") if n.kind == "Image")
        remains = b" ".join(source.data[image.start : image.end] for image in images)
        edits.append((node.start, node.end, remains + b"\n"))
    return source.edited(edits), "".join(f"{node.text()}\n" for node in repeats)


def _first_h1(source: Source) -> Node | None:
    # A heading on the first line, the usual place, can be parsed without the rest.
    if source.data.startswith(b"# ") and b"]:" not in source.data:
        line = Source(b"".join(source.data.partition(b"\n")[:2]))
        if heading := _find_h1(line):
            return heading
    return _find_h1(source) if "<h1>" in source.page else None


def _find_h1(source: Source) -> Node | None:
    headings = (node for node in source.find("Heading") if node.detail["level"] == "H1")
    return next((node for node in headings if is_visible(node.text())), None)


def _is_unseen(node: Node, gone: list[int]) -> bool:
    return node.kind == "Image" or (node.kind == "Heading" and node.start in gone)


def _leading_heading(source: Source, gone: list[Node]) -> Node | None:
    """The H2 to H6 that holds the first visible text, if one does."""
    starts = [node.start for node in gone]
    for text in source.find("Text", "Code"):
        holders = list(text.ancestors())
        if is_visible(text.detail) and not any(_is_unseen(n, starts) for n in holders):
            headings = (n for n in holders if n.kind == "Heading" and n.detail["level"] != "H1")
            return next(headings, None)
    return None
