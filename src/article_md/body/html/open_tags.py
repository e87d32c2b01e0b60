"""An estimate of an HTML5 parser's stack of open elements, in constant time for each tag."""

from collections import defaultdict

from article_md.body.html.tags import BLOCKS, FORMATTING, HEADINGS, TABLE_PARTS

_VOID = {
    *("area", "base", "basefont", "bgsound", "br", "col", "embed", "frame", "hr", "image", "img"),
    *("input", "keygen", "link", "meta", "param", "source", "track", "wbr"),
    *("body", "colgroup", "head", "html"),  # not void, but they never pile up
}
# A formatting element can end under open blocks, but the parser gives up after this many.
_REACH = 8
_FOREIGN = {"svg", "math"}
# End tags inside one of these do not reach what is outside it.
_WALLS = {
    *("applet", "caption", "marquee", "object", "select", "table", "td", "template", "th"),
    *("annotation-xml", "desc", "foreignobject", "mi", "mn", "mo", "ms", "mtext", "title"),
}
_SPECIAL = BLOCKS | _WALLS | {"button", "listing", "noscript"}
# Groups of elements. None is a tag's name, since they hold a space.
_WALL, _BLOCK, _ITEM_WALL, _CELL, _TERM = "a wall", "a block", "an item wall", "a cell", "a term"
_GROUPS = {
    _WALL: _WALLS,
    _BLOCK: _SPECIAL,
    _ITEM_WALL: _SPECIAL - {"address", "div", "p"},
    _CELL: {"td", "th"},
    _TERM: {"dd", "dt"},
}
_KEYS = {tag: (tag, *(key for key in _GROUPS if tag in _GROUPS[key])) for tag in _SPECIAL}
# What a start tag ends, unless the second element stands in between.
_ENDS = {
    "li": ("li", _ITEM_WALL),
    "tr": ("tr", "table"),
    "tbody": ("tbody", "table"),
    "button": ("button", _WALL),
    **dict.fromkeys(("dd", "dt"), (_TERM, _ITEM_WALL)),
    **dict.fromkeys(("td", "th"), (_CELL, "table")),
}


class OpenTags:
    """The open elements. In doubt, an element stays open."""

    def __init__(self) -> None:
        self.stack: list[str] = []
        self._depths = defaultdict[str, list[int]](list)

    def is_foreign(self) -> bool:
        """Whether tags are read as SVG or MathML here."""
        return max(map(self._depth, _FOREIGN)) > self._depth(_BLOCK)

    def start(self, tag: str, self_closing: bool) -> None:
        if tag in _ENDS:
            self._close(*_ENDS[tag])
        if tag in BLOCKS and tag != "legend":
            self._close("p", _ITEM_WALL)
        current = self.stack[-1] if self.stack else ""
        if (tag in HEADINGS and current in HEADINGS) or tag == current == "option":
            self._close(current, _BLOCK)
        if tag in _VOID or (self_closing and (tag in _FOREIGN or self.is_foreign())):
            return
        if tag in TABLE_PARTS and tag != "table" and not self._depth("table"):
            return
        self.stack.append(tag)
        for key in _KEYS.get(tag, (tag,)):
            self._depths[key].append(len(self.stack))

    def end(self, tag: str) -> bool:
        """Whether the end tag closes an element."""
        if not self._depths[tag]:
            return False
        if self.stack[-1] == tag:
            self._pop()
            return True
        if tag in TABLE_PARTS:
            return self._close(tag, "table")
        if tag in FORMATTING and self._depth(tag) < self._depth(_BLOCK):
            return self._depth(tag) > max(self._depth(_WALL), len(self.stack) - _REACH)
        if tag in ("li", "p"):
            return self._close(tag, _ITEM_WALL)
        if tag == "form":  # which ends only if nothing in it is open
            return False
        return self._close(tag, _WALL if tag in _SPECIAL and tag != "legend" else _BLOCK)

    def _depth(self, key: str) -> int:
        depths = self._depths[key]
        return depths[-1] if depths else 0

    def _close(self, key: str, barrier: str) -> bool:
        depth = self._depth(key)
        if not depth or depth < self._depth(barrier):
            return False
        while len(self.stack) >= depth:
            self._pop()
        return True

    def _pop(self) -> None:
        tag = self.stack.pop()
        for key in _KEYS.get(tag, (tag,)):
            self._depths[key].pop()
