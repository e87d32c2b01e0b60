"""Markdown with a parser's map of it, and edits by position."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from article_md.body.markdown.budget import MAX_DEPTH, Budget, TooCostlyError
from article_md.gfm.edits import Edit, apply_edits, events
from article_md.gfm.render import render

_ITEM_MARKER = re.compile(rb"[ \t]*(?:[-+*]|\d+[.)])(?: {1,4}(?=\S))?")
_TAGS_PER_STEP = 2
TEXT_BLOCKS = ("Paragraph", "Heading", "TableCell", "Item")


@dataclass(slots=True, eq=False)
class Node:
    kind: str
    start: int
    end: int
    detail: Any
    parent: "Node | None"
    children: list["Node"]

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def is_in(self, *kinds: str) -> bool:
        return any(holder.kind in kinds for holder in self.ancestors())

    def descendants(self, skip: str = "") -> Iterator["Node"]:
        """The nodes below this one, in order, without going inside those of the kind `skip`."""
        pending = self.children[::-1]
        while pending:
            node = pending.pop()
            yield node
            if node.kind != skip:
                pending += node.children[::-1]

    def text(self) -> str:
        return "".join(n.detail for n in self.descendants("Image") if n.kind in ("Text", "Code"))


class Source:
    """A Markdown text, parsed when a node is first asked for. Positions are UTF-8 byte offsets."""

    def __init__(self, data: bytes, budget: Budget | None = None) -> None:
        self.data = data
        self.budget = budget or Budget(len(data))
        self.budget.check_lists(data)
        self.budget.check_tables(data)
        self.text = data.decode()
        self._has: dict[bytes, bool] = {}

    def has(self, syntax: bytes) -> bool:
        """Whether these bytes stand anywhere. Many repairs ask, so the answer is kept."""
        if syntax not in self._has:
            # One byte is found many times quicker than several.
            self._has[syntax] = syntax[-1] in self.data and syntax in self.data
        return self._has[syntax]

    @cached_property
    def page(self) -> str:
        """The rendering. It costs a fraction of the map, and shows whether a repair is needed."""
        page = render(self.text)
        self.budget.spend(page.count("<") // _TAGS_PER_STEP)
        return page

    @cached_property
    def _nodes(self) -> dict[str, list[Node]]:
        holder = Node("Document", 0, len(self.data), None, None, [])
        nodes = defaultdict(list, Document=[holder])
        depth = 0
        for event, span in events(self.data):
            if "End" in event:
                holder, depth = holder.parent or holder, depth - 1
                continue
            self.budget.spend()
            opens = "Start" in event
            tag = event["Start"] if opens else event
            kind, detail = (tag, None) if isinstance(tag, str) else tag.popitem()
            node = Node(kind, span["start"], span["end"], detail, holder, [])
            holder.children.append(node)
            nodes[kind].append(node)
            if opens:
                holder, depth = node, depth + 1
                if depth > MAX_DEPTH:
                    raise TooCostlyError
        for node in nodes["Link"] + nodes["Image"]:
            if node.detail["link_type"] == "Collapsed":
                node.end += len("[]")  # which the parser leaves out
        return nodes

    def find(self, *kinds: str) -> list[Node]:
        nodes = [node for kind in kinds for node in self._nodes[kind]]
        return sorted(nodes, key=lambda node: node.start) if len(kinds) > 1 else nodes

    def literal(self, syntax: re.Pattern[bytes]) -> Iterator[tuple[Node, re.Match[bytes]]]:
        """Syntax that the parser took for text, though nothing escapes it."""
        texts = self.find("Text")
        starts = [text.start for text in texts]
        for match in syntax.finditer(self.data) if texts else ():
            at = match.start()
            text = texts[bisect_right(starts, at) - 1]
            in_code = text.parent and text.parent.kind == "CodeBlock"
            if text.start <= at < text.end and not in_code and not self.is_escaped(at):
                yield text, match

    def is_escaped(self, at: int) -> bool:
        start = at
        while start and self.data[start - 1] == ord("\\"):
            start -= 1
        return (at - start) % 2 == 1

    def line_start(self, at: int) -> int:
        return self.data.rfind(b"\n", 0, at) + 1

    def content_end(self, node: Node) -> int:
        """Where a block ends, without the blank lines after it."""
        return node.start + len(self.data[node.start : node.end].rstrip(b" \t\n>"))

    def margin(self, node: Node) -> bytes:
        """What starts a line that continues the quotes and list items around the node."""
        margin = b""
        for holder in node.ancestors():
            self.budget.spend()
            if holder.kind == "BlockQuote":
                margin = b"> " + margin
            elif holder.kind == "Item" and (marker := _ITEM_MARKER.match(self.data, holder.start)):
                width = len(marker[0]) if marker[0].endswith(b" ") else len(marker[0]) + 1
                margin = b" " * width + margin
        return margin

    def edited(self, edits: Iterable[Edit]) -> "Source":
        """Apply the edits. One that starts inside an earlier one is left out."""
        listed, added = [], 0
        for edit in edits:
            added += len(edit[2])
            self.budget.check_size(added)
            listed.append(edit)
        return self.replaced(apply_edits(self.data, listed)) if listed else self

    def replaced(self, data: bytes) -> "Source":
        return self if data == self.data else Source(data, self.budget)
