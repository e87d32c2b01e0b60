"""Words that only the page's layout kept apart."""

import re

from selectolax.lexbor import LexborNode

from article_md.body.html.tags import BLOCKS
from article_md.editing.tidy.nodes import outermost

_CAPTIONS = "figcaption, [class*=caption i], [class*=legend i]"
_CREDITS = "[class*=credit i], [class*=copyright i]"
_OPENERS = "([“‘«\"'/-"


def part_times(body: LexborNode) -> bool:
    """Put a space between a time and the sentence that it opens. Returns whether one lacked it."""
    glued = [one for one in body.css("time") if _edge_text(one.next, "first_child")[:1].isupper()]
    for time in glued:
        time.insert_after(" ")
    return bool(glued)


def part_credits(body: LexborNode) -> bool:
    """Put a space between a caption and its credit. Returns whether one was missing."""
    parted = False
    for holder in outermost(body.css(f"{_CAPTIONS}, {_CREDITS}")):
        if holder.tag in ("pre", "code"):
            continue
        credits = {node.mem_id for node in holder.css(_CREDITS)}
        for node in list(holder.traverse()):
            for left, right in ((node.prev, node), (node, node.next)):
                if left and right and _is_glued(left, right, node.mem_id in credits):
                    right.insert_before(" ")
                    parted = True
    return parted


def _is_glued(left: LexborNode, right: LexborNode, is_credit: bool) -> bool:
    before, after = _edge_text(left, "last_child"), _edge_text(right, "first_child")
    if not before or not after or before[-1].isspace() or before[-1] in _OPENERS:
        return False
    if is_credit:
        return after[0].isalnum() or after[0] in "©(["
    # With no class to go by, a new phrase must start after a whole one: `Mc<b>Donald` is a word.
    ends_phrase = " " in before.strip() and re.search(r"(?:\w{3}|[.!?)”])$", before[-3:])
    return bool(ends_phrase) and (after[0].isupper() or after[0] == "©")


def _edge_text(node: LexborNode | None, side: str) -> str:
    """The text at one end of an inline node. A block has none that could be glued."""
    while node and node.is_element_node and node.tag not in BLOCKS:
        node = getattr(node, side)
    return (node.text_content or "") if node and node.is_text_node else ""


def bracket_readings(body: LexborNode) -> bool:
    """Put ruby readings in the brackets that `<rp>` would give. Returns whether any lacked them."""
    readings = [
        reading
        for ruby in outermost(body.css("ruby"))
        if not ruby.css_first("rp")
        for reading in outermost(ruby.css("rt"))
        if reading.text().strip()[:1] not in ("", "(", "（")
    ]
    for reading in readings:
        reading.insert_before("(")
        reading.insert_after(")")
    return bool(readings)
