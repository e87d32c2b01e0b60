"""Putting blocks side by side so that each still shows what it did."""

import re
from collections.abc import Iterable

from article_md.body.selfcheck import read
from article_md.editing.curate.blocks import Block
from article_md.editing.curate.extraction import Extraction
from article_md.gfm.render import render
from article_md.model.body import Converted
from article_md.model.text import count_words

_FIRST_MARKER = re.compile(r" {0,3}\d*([-+*.)])")
_ITEM_MARKER = re.compile(r"(?m)^( ?\d{0,9})([-+*.)])(?=[ \t]|$)")
_OTHER_MARKER = {"-": "*", "*": "-", "+": "-", ".": ")", ")": "."}


def assemble(blocks: list[Block], base: Extraction, donors: list[Extraction]) -> Converted | None:
    """The blocks as one body, or None if a parser reads them differently together."""
    markdown = "\n\n".join(_kept_apart(blocks))
    page = render(markdown)
    if page != "".join(block.page for block in blocks):
        return None
    reading = read(markdown, page)
    sources = [one.converted for one in (base, *donors)]
    warnings = [warning for source in sources for warning in source.warnings]
    if reading.differs_on_github:
        warnings.append("link_changed")
    pictures = sum(len(block.pictures) for block in blocks)
    own_pictures = sum(len(block.pictures) for block in blocks if block.extractor == base.name)
    return Converted(
        markdown,
        reading.text,
        count_words(reading.text),
        min(source.text_retention for source in sources),
        pictures,
        base.converted.images_dropped + base.converted.images_kept - own_pictures,
        tuple(dict.fromkeys(warnings)),
    )


def _kept_apart(blocks: list[Block]) -> Iterable[str]:
    """Each block's Markdown. Two lists in a row would be one, unless their markers differ."""
    last_marker = None
    for block in blocks:
        markdown = block.markdown
        first = _FIRST_MARKER.match(markdown) if block.tag in ("ul", "ol") else None
        marker = first[1] if first else None
        if marker and marker == last_marker:
            marker = _OTHER_MARKER[marker]
            markdown = _ITEM_MARKER.sub(rf"\g<1>{marker}", markdown)
        last_marker = marker
        yield markdown
