"""The line numbers that highlighters put beside code."""

import re

from selectolax.lexbor import LexborNode

from article_md.editing.tidy.nodes import outermost, remove

_NUMBER_CLASS = re.compile(
    r"(?i)(?<![a-z])(?:lnt?|line[-_]?(?:nos?|nr|num(?:ber)?s?)|linenodiv|gutter|blob-num"
    r"|ln-numbers|crayon-nums)(?![a-z])"
)
_NUMBERS = re.compile(r"\s*+(?:\d++[.:|]?\s*+)++")
_CODE_CLASS = re.compile(r"(?i)(?<![a-z])code(?![a-z])")


def drop_line_numbers(body: LexborNode) -> bool:
    """Drop the line numbers beside code. Returns whether any went."""
    gutters = [
        cell for cell in outermost(filter(_is_before_code, body.css("td"))) if _is_gutter(cell)
    ]
    for cell in gutters:
        remove(cell)
    numbers = []
    for code in outermost(body.css("pre, code")):
        parts = (part for part in code.css("span, a, div") if _has_number_class(part))
        numbers += [part for part in outermost(parts) if _NUMBERS.fullmatch(part.text())]
    for number in numbers:
        remove(number)
    return bool(gutters or numbers)


def _has_number_class(node: LexborNode) -> bool:
    return bool(_NUMBER_CLASS.search(node.attrs.sget("class")))


def _next_element(node: LexborNode) -> LexborNode | None:
    following = node.next
    while following and not following.is_element_node:
        following = following.next
    return following


def _is_before_code(cell: LexborNode) -> bool:
    code = _next_element(cell)
    if code is None or _next_element(code):
        return False
    if _has_number_class(cell) and _CODE_CLASS.search(code.attrs.sget("class")):
        return True
    return any(
        child.tag == "pre" or (child.tag == "div" and any(n.tag == "pre" for n in child.iter()))
        for child in code.iter()
    )


def _is_gutter(cell: LexborNode) -> bool:
    """Numbers that are named as line numbers, or that count up in a block of their own."""
    text = cell.text(separator=" ")
    if not _NUMBERS.fullmatch(text):
        return False
    if any(map(_has_number_class, cell.css("[class]"))):
        return True
    numbers = text.split()
    counts_up = numbers == [str(number) for number in range(1, len(numbers) + 1)]
    return counts_up and cell.css_first("pre") is not None
