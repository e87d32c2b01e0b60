"""Reading and moving the elements of a parsed page."""

from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborNode


def style_of(node: LexborNode) -> dict[str, str]:
    """The properties in the node's `style` attribute, in lower case."""
    style = node.attrs.sget("style").lower().replace("!important", "")
    declarations = (declaration.partition(":") for declaration in style.split(";"))
    return {name.strip(): value.strip() for name, _, value in declarations if value}


def outermost(nodes: Iterable[LexborNode]) -> Iterator[LexborNode]:
    """Of nodes in document order, those inside no other. Reading their text is then linear."""
    seen: set[int] = set()
    for node in nodes:
        if node.mem_id not in seen:
            seen.update(inner.mem_id for inner in node.traverse())
            yield node


def remove(node: LexborNode) -> None:
    node.decompose(recursive=False)  # the nodes inside may still be in somebody's list


def rename(node: LexborNode, tag: str) -> None:
    """Put a bare element of another kind in the node's place, with its content."""
    node.insert_before(node.parser.create_node(tag))
    _move_children(node, node.prev)
    remove(node)


def wrap_content(node: LexborNode, tag: str) -> None:
    node.insert_before(node.parser.create_node(tag))
    if wrapper := node.prev:
        _move_children(node, wrapper)
        node.insert_child(wrapper, move=True)


def _move_children(source: LexborNode, target: LexborNode | None) -> None:
    while target and (child := source.first_child):
        target.insert_child(child, move=True)
