"""The blocks that the starting extraction lacks, each put after the text that it follows.

These are candidates: they face the same review as the others.
"""

from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate
from typing import NamedTuple

from article_md.editing.curate.blocks import Block
from article_md.editing.curate.evidence import Evidence
from article_md.editing.curate.excerpt import excerpt
from article_md.editing.curate.extraction import Extraction
from article_md.editing.curate.pictures import picture_key
from article_md.editing.curate.reasons import Add
from article_md.editing.curate.witness import PROBE, Witness, fingerprints

# It often puts a page's furniture among the text, so its word alone is not enough.
_NEEDS_SECONDING = "newspaper4k"
_OVERLAP = 0.3
_SHORTEST_LINE = 12


class Merged(NamedTuple):
    """The starting blocks with others among them, why those are there, and whose they are."""

    blocks: list[Block]
    additions: dict[Block, Add]
    donors: list[Extraction]


def with_additions(evidence: Evidence) -> Merged:
    reasons: dict[Block, Add] = {}
    donors = []
    draft = _Draft(evidence.base.blocks, evidence.page.top_image)
    for donor in sorted(evidence.jury, key=lambda one: one.name == _NEEDS_SECONDING):
        offer = _offer(donor, draft, evidence)
        if offer and (taken := _take(offer, draft, evidence)):
            reasons |= taken
            donors.append(offer)
            draft = _Draft(draft.merged(), evidence.page.top_image)
    return Merged(draft.blocks, reasons, donors)


class _Draft:
    """The blocks so far, and those that are to go after each. The place -1 is the start."""

    def __init__(self, blocks: list[Block], top_image: str | None) -> None:
        self.blocks = blocks
        self.witness = Witness(b"".join(block.key for block in blocks))
        self.pictures = {picture_key(top_image): -1} if top_image else {}
        for place, block in enumerate(blocks):
            self.pictures.update((picture_key(address), place) for address in block.pictures)
        self.additions: defaultdict[int, list[Block]] = defaultdict(list)
        self._ends = list(accumulate(block.size for block in blocks))
        self._keys = {block.key for block in blocks}

    def place_of(self, block: Block, last: int) -> int | None:
        """Where the draft has another extraction's block, given where it has the one before."""
        if not block.key:
            places = (self.pictures.get(picture_key(address)) for address in block.pictures)
            return next((max(place, last) for place in places if place is not None), None)
        if block.size < 2 * PROBE:
            for place in range(max(last, 0), min(last + 4, len(self.blocks))):
                if block.key in self.blocks[place].key:
                    return place
            if block.size < PROBE:  # too short to say where it is
                return last if block.key in self._keys or self._is_part(block) else None
        if self.witness.share_of(block.key) < _OVERLAP:
            return None
        return bisect_right(self._ends, self.witness.last_end - 1)

    def _is_part(self, block: Block) -> bool:
        return block.kind != "heading" and self.witness.has(block.key)

    def lacks_pictures_of(self, block: Block, place: int) -> bool:
        """Whether the draft has the block's very text there, but bare."""
        if not (block.pictures and block.key and place >= 0) or block.kind != "paragraph":
            return False
        if self.blocks[place].key != block.key or self.has_picture_after(place - 2):
            return False
        return not any(picture_key(address) in self.pictures for address in block.pictures)

    def has_picture_after(self, place: int) -> bool:
        return any(block.pictures for block in self.blocks[max(place, 0) : place + 3])

    def merged(self) -> list[Block]:
        merged = list(self.additions[-1])
        for place, block in enumerate(self.blocks):
            merged += (block, *self.additions.get(place, ()))
        return merged


def _offer(donor: Extraction, draft: _Draft, evidence: Evidence) -> Extraction | None:
    """As much of the donor as is worth converting, by a look at its unconverted fields."""
    if donor.name == _NEEDS_SECONDING:  # whoever would second its text has offered that already
        return donor if "<img" in donor.source else None

    def lacks_text(key: bytes) -> bool:
        return draft.witness.share_of(key) < _OVERLAP and not evidence.was_tidied_away(key)

    def lacks_picture(address: str) -> bool:
        return picture_key(address) not in draft.pictures

    if donor.name == "trafilatura" and donor.source:
        markdown = excerpt(donor.source, lacks_text, lacks_picture)
        return donor.with_source(markdown) if markdown else None
    lines = [line for line in donor.text.split("\n") if len(line) >= _SHORTEST_LINE]
    has_more = "<img" in donor.source or any(map(lacks_text, fingerprints(lines)))
    return donor if has_more else None


def _take(donor: Extraction, draft: _Draft, evidence: Evidence) -> dict[Block, Add]:
    reasons = {}
    place = -1
    for block in donor.blocks:
        found = draft.place_of(block, place)
        if found is not None:
            place = found
            reason = Add.PICTURE if draft.lacks_pictures_of(block, place) else None
        else:
            reason = _reason_for(block, place, draft, evidence)
        if reason:
            reasons[block] = reason
            draft.additions[place].append(block)
    return reasons


def _reason_for(block: Block, place: int, draft: _Draft, evidence: Evidence) -> Add | None:
    if any(picture_key(address) in draft.pictures for address in block.pictures):
        return None
    if block.kind == "picture":
        # One in the same spot is the same picture at another address.
        return None if draft.has_picture_after(place) else Add.PICTURE
    if not block.key or (block.size >= _SHORTEST_LINE and evidence.was_tidied_away(block.key)):
        return None
    if evidence.is_caption(block):
        return Add.CAPTION
    if evidence.votes(block) and len(evidence.jury) == 2:
        return Add.CONFIRMED
    return None if block.extractor == _NEEDS_SECONDING else Add.CONTINUES
