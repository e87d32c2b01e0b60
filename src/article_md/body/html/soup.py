"""The few parts of a BeautifulSoup tree that markdownify reads, built without a parser."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bs4.element import Tag

HOLD_BLOCKS = frozenset(("blockquote", "ul", "ol", "li", "table", "tr"))


@dataclass(slots=True)
class Inline:
    """An element within a line. Only markdownify's rules see it, so it need not be a Tag."""

    name: str
    contents: list["Inline | str"]
    attrs: dict[str, str]

    def get(self, attribute: str) -> str | None:
        return self.attrs.get(attribute)


class Element(Tag):
    """A block, as a tag that skips BeautifulSoup's costly bookkeeping for searches.

    `children` are all blocks, or else all inline: plain strings and `Inline` elements.
    Nothing points back up or sideways, so a tree is freed without the garbage collector.
    """

    parent = previous_sibling = next_sibling = None

    def __init__(
        self, name: str, children: Sequence["Element | Inline | str"] = (), **attrs: Any
    ) -> None:
        self.name = name
        self.attrs = attrs
        self.contents: list[Any] = [*children]

    def find_parent(self, *_: Any, **__: Any) -> None:
        """markdownify asks every tag whether it is inside a `pre`. Ours hold only text."""
