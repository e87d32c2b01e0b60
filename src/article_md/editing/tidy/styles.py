"""Inline styles."""

from selectolax.lexbor import LexborNode


def style_of(node: LexborNode) -> dict[str, str]:
    """The properties in the node's `style` attribute, in lower case."""
    style = node.attrs.sget("style").lower().replace("!important", "")
    declarations = (declaration.partition(":") for declaration in style.split(";"))
    return {name.strip(): value.strip() for name, _, value in declarations if value}
