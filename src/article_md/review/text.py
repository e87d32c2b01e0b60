"""An article's text as HTML that runs nothing and loads nothing."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import nh3
from markupsafe import Markup

from article_md.editing.blocks import split_blocks
from article_md.editing.drop import Unit, placed_units
from article_md.model.body import BlockChange

_MAX_CHARACTERS = 300_000
_PICTURE = re.compile(r'<img src="([^"]*)"(?: alt="([^"]*)")?[^>]*>')
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img", "area", "map"} | {"samp"},
    attributes={"a": {"href"}, "ol": {"start"}, "td": {"align"}, "th": {"align"}},
    url_schemes={"http", "https", "mailto"},
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


class Passage(NamedTuple):
    """A block to show. `change` says why it was added or dropped, and `units` can be removed."""

    html: Markup
    change: BlockChange | None = None
    units: Sequence[Unit] = ()


def passages_of(body: str, changes: Sequence[BlockChange] = ()) -> Iterator[Passage]:
    """The body's blocks, with those that were dropped where they stood."""
    blocks = split_blocks(body[:_MAX_CHARACTERS])
    added = {change.position: change for change in changes if change.added}
    dropped = [change for change in changes if not change.added][::-1]
    for position, block in enumerate(blocks):
        while dropped and dropped[-1].position <= position:
            yield _dropped(dropped.pop())
        page = _CLEANER.clean(_PICTURE.sub(r"<samp>Picture: \2 \1</samp>", block.page))
        yield Passage(
            Markup(page), added.get(position), [part.unit for part in placed_units(block)]
        )
    yield from map(_dropped, reversed(dropped))
    if len(body) > _MAX_CHARACTERS:
        yield Passage(Markup("<p><samp>The rest is too long for this page.</samp></p>"))


def plain_text(title: str | None, body: str) -> str:
    """A line for each block, to compare with another version's."""
    return "\n".join(
        [title or "", *(block.label for block in split_blocks(body[:_MAX_CHARACTERS]))]
    )


def _dropped(change: BlockChange) -> Passage:
    return Passage(Markup("<p>{}</p>").format(change.text), change)
