"""Formatting that an inline style gives or takes away."""

from selectolax.lexbor import LexborNode

from article_md.editing.tidy.nodes import outermost, rename, style_of, wrap_content

_BOLD = ("bold", "bolder", "600", "700", "800", "900")
_NOT_BOLD = ("normal", "lighter", "100", "200", "300", "400")
_SHIFTS = {"super": "sup", "sub": "sub"}
_TEXT_HOLDERS = {
    *("span", "font", "a", "b", "strong", "i", "em", "u", "small", "cite"),
    *("p", "div", "li", "td", "dt", "dd", "figcaption"),
}
_SAME_MARK = {"b": "strong", "i": "em"}
# Headings and header cells are bold already, and code is coloured by styles.
_STYLED_ANYWAY = "h1, h2, h3, h4, h5, h6, th, pre, code"


def apply_styles(body: LexborNode) -> bool:
    """Spell the styles as elements. Returns whether any did something."""
    styled = body.css("[style]")
    if not styled:
        return False
    holders = outermost(body.css(_STYLED_ANYWAY))
    exempt = {node.mem_id for holder in holders for node in holder.traverse()}
    changed = False
    for node in styled:
        if node.tag not in _TEXT_HOLDERS or node.mem_id in exempt:
            continue
        style = style_of(node)
        # A wrapper of the whole article may set a weight that its style sheet takes back.
        if node.tag != "div" or not any(child.tag in ("p", "div") for child in node.iter()):
            for tag in _marks(style):
                if tag != _SAME_MARK.get(node.tag or "", node.tag):
                    wrap_content(node, tag)
                    changed = True
        for holder in (_wrapper_of(node), node):
            if holder and _cancels(style, holder):
                rename(holder, "span")
                changed = True
    return changed


def _marks(style: dict[str, str]) -> list[str]:
    tags = []
    shorthand = style.get("font", "").split()
    if style.get("font-weight") in _BOLD or "bold" in shorthand:
        tags.append("strong")
    if style.get("font-style") in ("italic", "oblique") or "italic" in shorthand:
        tags.append("em")
    if "line-through" in style.get("text-decoration", style.get("text-decoration-line", "")):
        tags.append("del")
    if shift := _SHIFTS.get(style.get("vertical-align", "")):
        tags.append(shift)
    return tags


def _wrapper_of(node: LexborNode) -> LexborNode | None:
    """The parent, if the node is all that it holds."""
    return node.parent if node.prev is None and node.next is None else None


def _cancels(style: dict[str, str], holder: LexborNode) -> bool:
    if holder.tag in ("b", "strong"):
        return style.get("font-weight") in _NOT_BOLD
    return holder.tag in ("i", "em") and style.get("font-style") == "normal"
