"""What a `drop` rule would remove, tried on documents before it is saved."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from article_md.archive.input_state import IS_LIVE
from article_md.archive.rows import Row
from article_md.editing.blocks import split_blocks
from article_md.editing.drop import Unit, matches, placed_units
from article_md.review.desk import Reading
from article_md.review.listing import Scan, is_on_site


@dataclass
class Preview:
    """What a `drop` rule would remove from `read` of a site's `total` documents, with examples."""

    read: int = 0
    total: int = 0
    documents: int = 0
    emptied: int = 0
    texts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, Row] = field(default_factory=dict)


def taken_by(opening: str, body: str) -> list[Unit]:
    return [unit for unit in _units(body) if matches(opening, unit)]


def empties(opening: str, body: str) -> bool:
    """Whether no block would be left, so that the document could not be made."""
    blocks = ([part.unit for part in placed_units(block)] for block in split_blocks(body))
    return all(units and all(matches(opening, unit) for unit in units) for units in blocks)


def preview_on_site(reading: Reading, site: str, opening: str) -> Preview:
    preview, scan = Preview(), Scan(reading, IS_LIVE & is_on_site(reading, site))
    for known, body in scan:
        if texts := dict.fromkeys(unit.text for unit in taken_by(opening, body)):
            preview.documents += 1
            preview.emptied += empties(opening, body)
            preview.texts.update(texts.keys())
            preview.examples = dict.fromkeys(texts, known) | preview.examples
    preview.read, preview.total = scan.done, scan.total
    return preview


def _units(body: str) -> Iterator[Unit]:
    return (part.unit for block in split_blocks(body) for part in placed_units(block))
