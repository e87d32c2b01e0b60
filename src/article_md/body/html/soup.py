"""The few parts of a BeautifulSoup tree that markdownify reads, built without a parser."""

from collections.abc import Sequence
from typing import Any

from bs4.element import Tag

HOLD_BLOCKS = frozenset(("blockquote", "ul", "ol", "li", "table", "tr"))


class Element(Tag):
    """A tag that skips BeautifulSoup's bookkeeping for searches, which is most of its cost.

    `children` are all blocks, or else all inline: plain strings and inline elements.
    Nothing points back up or sideways, so a tree is freed without the garbage collector.
    """

    parent = previous_sibling = next_sibling = None

    def __init__(self, name: str, children: Sequence["Element | str"] = (), **attrs: Any) -> None:
        self.name = name
        self.attrs = attrs
        self.contents: list[Any] = list(children)

    def find_parent(self, *_: Any, **__: Any) -> None:
        """markdownify asks every tag whether it is inside a `pre`. Ours hold only text."""
