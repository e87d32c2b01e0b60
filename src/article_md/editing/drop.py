"""The `drop` rule: text that goes by its opening words, and pictures by their address."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from article_md.editing.blocks import Block, split_blocks, with_blocks
from article_md.gfm.edits import apply_edits, events
from article_md.model.body import BlockChange, Body
from article_md.model.errors import ArticleError
from article_md.model.text import is_visible, one_line, title_key

_SCHEME = re.compile(r"(?i)(?:https?:)?//")


class Unit(NamedTuple):
    """Something that a rule can drop. The `text` of a picture is its address."""

    kind: Literal["paragraph", "heading", "item", "picture"]
    text: str


class PlacedUnit(NamedTuple):
    """A unit, and its place in the bytes of its block."""

    unit: Unit
    start: int
    end: int


def matches(opening: str, unit: Unit) -> bool:
    """Whether the unit starts with these words, up to the end of a word: "Ad" spares "Adults"."""
    text = unit.text
    if unit.kind == "picture":
        if not _SCHEME.match(opening):
            return False
        opening, text = (unquote(address.partition("//")[2]) for address in (opening, text))
    key = title_key(opening)
    start = text[: 4 * len(key) + 8]
    if not key or not title_key(start).startswith(key):
        return False
    end = bisect_left(range(len(start) + 1), len(key), key=lambda n: len(title_key(start[:n])))
    return not (_is_in_word(start[end - 1]) and _is_in_word(start[end : end + 1]))


def drop_by_rule(body: Body, openings: tuple[str, ...]) -> Body:
    kept: list[Block] = []
    positions: list[int] = []  # where each block stands afterwards
    changes = []
    for block in split_blocks(body.converted.markdown):
        positions.append(len(kept))
        going = [
            placed
            for placed in placed_units(block)
            if any(matches(one, placed.unit) for one in openings)
        ]
        changes += [
            BlockChange(False, body.extractor, placed.unit.text, "a site rule", len(kept))
            for placed in going
        ]
        kept += _without(block, going) if going else [block]
    if not changes:
        return body

    converted, _ = with_blocks(body.converted, kept)
    if not is_visible(converted.text) and not converted.images_kept:
        raise ArticleError("empty_body", "The site's drop rule removes every paragraph")
    positions.append(len(kept))
    earlier = [
        replace(change, position=positions[change.position])
        for change in body.changes
        if not change.added or positions[change.position] < positions[change.position + 1]
    ]
    return replace(
        body,
        converted=converted,
        warnings=(*body.warnings, "site_rule_dropped"),
        blocks_dropped=body.blocks_dropped + len(changes),
        blocks_added=sum(change.added for change in earlier),
        changes=tuple(sorted((*earlier, *changes), key=lambda one: (one.position, one.added))),
    )


def _without(block: Block, going: list[PlacedUnit]) -> list[Block]:
    """What is left of a block, which is nothing if it shows nothing."""
    rest = apply_edits(
        block.markdown.encode(), [(placed.start, placed.end, b"") for placed in going]
    )
    markdown = re.sub(r"(?m)(?<=\S) $", "", rest.decode().strip())
    return [one for one in split_blocks(markdown) if one.text or one.pictures]


def placed_units(block: Block) -> Iterator[PlacedUnit]:
    is_short_quote = block.kind == "quote" and block.page.count("<p>") == 1
    if block.text and (block.kind in ("paragraph", "heading") or is_short_quote):
        unit = Unit("heading" if block.kind == "heading" else "paragraph", one_line(block.text))
        yield PlacedUnit(unit, 0, len(block.markdown.encode()))
    if block.pictures or block.kind == "list":
        yield from sorted(_inner_units(block.markdown.encode()), key=lambda placed: placed.start)


def _inner_units(data: bytes) -> Iterator[PlacedUnit]:
    """List items at any depth, and pictures, each with the link that holds only it."""
    items: list[list[str]] = []  # the text of each open item
    link = (0, 0)
    in_pictures = 0
    for event, span in events(data):
        start, end = span["start"], span["end"]
        opened: Any = event.get("Start", "") if isinstance(event, dict) else ""
        if opened == "Item":
            items.append([])
        elif event == {"End": "Item"}:
            if text := one_line("".join(items.pop())):
                line = data.rfind(b"\n", 0, start) + 1
                yield PlacedUnit(
                    Unit("item", text), start if data[line:start].strip() else line, end
                )
        elif "Link" in opened:
            link = (start, end)
        elif "Image" in opened:
            in_pictures += 1
            is_linked = link[0] + 1 == start < link[1] and data.startswith(b"](", end)
            unit = Unit("picture", opened["Image"]["dest_url"])
            yield PlacedUnit(unit, *(link if is_linked else (start, end)))
        elif event == {"End": "Image"}:
            in_pictures -= 1
        elif items and not in_pictures:
            if event in ("SoftBreak", "HardBreak") or opened == "Paragraph":
                items[-1].append(" ")
            elif isinstance(event, dict):
                items[-1].append(event.get("Text") or event.get("Code") or "")


def _is_in_word(character: str) -> bool:
    """Scripts with no letter case may have no spaces either, so any letter may end a word."""
    return bool(character) and unicodedata.category(character) in ("Ll", "Lu", "Nd")
