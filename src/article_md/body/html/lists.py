"""Shaping lists so that Markdown shows the same items, nesting and numbers."""

from collections.abc import Callable
from itertools import pairwise

from article_md.body.html.model import MAX_NUMBER, Block
from article_md.body.html.soup import Element

LISTS = ("ul", "ol")
_OTHER_MARKER = {"-": "+", "+": "-", ".": ")", ")": "."}

Build = Callable[[list[Block]], list[Element]]


def gather_stray_items(blocks: list[Block]) -> list[Block]:
    """Give items that stand outside any list a list of their own."""
    gathered: list[Block] = []
    strays = None
    for block in blocks:
        if block.tag != "li":
            strays = None
            gathered.append(block)
            continue
        if strays is None:
            strays = Block("ul")
            gathered.append(strays)
        strays.children.append(block)
    return gathered


def add_list(source: Block, siblings: list[Element], build: Build) -> None:
    """Append the list, cut wherever its numbers jump or something other than an item stands."""
    items: list[Element] = []
    following = None

    def close() -> None:
        if items:
            append_block(siblings, Element(source.tag, items))
            items.clear()

    children = _adopt_sublists(source.children)
    step = -1 if "reversed" in source.attributes else 1
    number = source.number("start")
    if number is None:
        number = 1 if step == 1 else sum(child.tag == "li" for child in children)
    for child in children:
        if child.tag != "li":
            for element in build([child]):
                close()
                append_block(siblings, element)
            continue
        if (value := child.number("value")) is not None:
            number = value
        if content := build(child.children):
            if source.tag == "ol" and items and number != following:
                close()
            _tighten(content)
            # Only the first number counts, so a list can run on past the largest.
            items.append(Element("li", content, number=min(number, MAX_NUMBER)))
            following = number + 1
        number = max(number + step, 0)
    close()


def append_block(siblings: list[Element], element: Element) -> None:
    """Two lists in a row would merge, unless their markers differ."""
    if element.name in LISTS:
        previous = siblings[-1] if siblings else None
        if previous is not None and previous.name == element.name:
            element.attrs["marker"] = _OTHER_MARKER[str(previous.attrs["marker"])]
        else:
            element.attrs["marker"] = "-" if element.name == "ul" else "."
        for item in element.contents:
            number = item["number"] if element.name == "ol" else ""
            item["marker"] = f"{number}{element['marker']}"
    siblings.append(element)


def _tighten(content: list[Element]) -> None:
    """Only a list of bullets, or one that starts at 1, may follow text without a blank line."""
    for block, after in pairwise(content):
        if after.name == "ul" or (after.name == "ol" and after.contents[0]["number"] == 1):
            block.attrs["tight"] = ""


def _adopt_sublists(children: list[Block]) -> list[Block]:
    """A list placed directly in a list belongs to the item before it."""
    adopted: list[Block] = []
    for child in children:
        if child.tag in LISTS and adopted and adopted[-1].tag == "li":
            adopted[-1].children.append(child)
        else:
            adopted.append(child)
    return adopted
