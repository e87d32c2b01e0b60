"""Text that the page hides, or keeps for screen readers."""

import re

from selectolax.lexbor import LexborNode

from article_md.body.html.tags import BLOCKS
from article_md.editing.tidy.nodes import outermost, remove, style_of
from article_md.model.text import count_words

_SUSPECTS = (
    "[hidden], [style], [class*=hid i], [class*=only i], [class*=screen i], [class*=assistive i],"
    "[class*=invisible i], [class~=d-none], [class~=show-for-sr]"
)
_FOR_SCREEN_READERS = re.compile(
    r"(?i)(?<!not-)(?<![a-z:])(?:sr[-_]?only|visually[-_]?hidden|screen[-_]?reader(?:[-_]?(?:text|only))?"
    r"|a11y[-_]?hidden|assistive[-_]text|off[-_]?screen|element-invisible|show-for-sr)(?!\S)"
)
_HIDING_CLASSES = {"hidden", "hide", "is-hidden", "u-hidden", "d-none"}
# A class that shows the element again on a wider screen, in Tailwind or Bootstrap.
_SHOWN_AGAIN = re.compile(
    r":(?:block|flex|grid|inline|table|not-sr-only)|\bd-(?:sm|md|lg|x+l)-[^n]"
)
_LETTER = re.compile(r"[^\W_]")
# This much hidden text is an article behind a paywall, a tab or a "read on" button.
_PROSE_WORDS = 60
# So is this much, when the page shows less.
_SENTENCE_WORDS = 15
_LEAVE_NO_GAP = ("li", "tr")


def drop_hidden(body: LexborNode) -> bool:
    """Drop what the page hides from readers. Returns whether anything went."""
    suspects = body.css(_SUSPECTS)
    if not suspects:
        return False
    hints = outermost(filter(_is_for_screen_readers, suspects))
    junk = [node for node in hints if _has_letters(node) and _words(node) < _PROSE_WORDS]
    hidden = [node for node in outermost(filter(_is_hidden, suspects)) if not _is_slide(node)]
    words = sum(map(_words, hidden))
    if words < _SENTENCE_WORDS or (words < _PROSE_WORDS and 2 * words < _words(body)):
        junk += [node for node in hidden if _has_letters(node) or node.css_first("img")]
    if not junk or sum(map(_words, junk)) >= max(_words(body), 1):
        return False
    for node in {node.mem_id: node for node in junk}.values():
        _take_out(node)
    return True


def _words(node: LexborNode) -> int:
    return count_words(node.text(separator=" "))


def _is_for_screen_readers(node: LexborNode) -> bool:
    classes = node.attrs.sget("class")
    return bool(_FOR_SCREEN_READERS.search(classes)) and not _SHOWN_AGAIN.search(classes)


def _has_letters(node: LexborNode) -> bool:
    """Bare punctuation stays: it parts what the page parts by layout, such as a kicker."""
    return bool(_LETTER.search(node.text()))


def _is_hidden(node: LexborNode) -> bool:
    attributes, style = node.attributes, style_of(node)
    if node.tag == "body":  # until a script has loaded
        return False
    if style.get("display") == "none" or style.get("visibility") == "hidden":
        return True
    if "hidden" in attributes:
        return attributes["hidden"] != "until-found"
    classes = attributes.get("class") or ""
    return not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWN_AGAIN.search(classes)


def _is_slide(node: LexborNode) -> bool:
    """A described or lazy picture that waits for its turn in a gallery."""
    images = node.css("img")
    if any(image.attrs.sget("alt") or "data-src" in image.attrs for image in images):
        return True
    return bool(images) and _words(node) > 0


def _take_out(node: LexborNode) -> None:
    if node.tag == "img":
        for name in list(node.attributes):  # with no address, it is counted as dropped
            del node.attrs[name]
    elif node.tag in BLOCKS and node.tag not in _LEAVE_NO_GAP:
        # An empty block still parts the text around it, and an empty cell holds its column.
        while child := node.first_child:
            remove(child)
    else:
        remove(node)
