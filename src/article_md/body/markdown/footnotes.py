"""Footnote syntax stays text, so that it reads the same with GitHub's footnotes on or off."""

import re
from bisect import bisect_right

from article_md.body.markdown.source import Source

_DEFINITION = re.compile(rb"(?m)^[-+*>.) \t\d]*+(?=\[\^[^\]\n]{1,1000}+\]:)")
# GitHub shows a mark with no note as it was typed, escapes and emphasis included.
_MARK_WITH_SYNTAX = re.compile(rb"\[(?=\^[^\[\]\\*_~`&<\n]*+[\[\\*_~`&<\n])")


def footnotes_to_text(source: Source) -> Source:
    if not source.has(b"[^"):
        return source
    brackets = {match.end() for match in _DEFINITION.finditer(source.data)}
    if brackets and (code := source.find("CodeBlock", "Code")):
        starts = [node.start for node in code]
        nearest = {at: code[bisect_right(starts, at) - 1] for at in brackets}
        brackets = {at for at, node in nearest.items() if not node.start <= at < node.end}
    if _MARK_WITH_SYNTAX.search(source.data):
        marks = source.literal(_MARK_WITH_SYNTAX)
        brackets.update(mark.start() for text, mark in marks if not text.is_in("Link", "Image"))
    return source.edited((at, at, b"\\") for at in brackets)
