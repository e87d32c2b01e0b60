"""The blocks of all extractions as one list, each after the text that it follows."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import accumulate

from article_md.editing.blocks import Block
from article_md.editing.curate.consensus import Consensus
from article_md.editing.curate.extraction import Extraction
from article_md.editing.curate.pictures import picture_key
from article_md.editing.curate.reasons import Reason
from article_md.editing.curate.witness import PROBE, Witness, fingerprint, fingerprints
from article_md.editing.curate.wording import ends_sentence

_OVERLAP = 0.3  # a block of which the list has this much is there already
LINE = 60  # sizes are in bytes of letters, of which a word has about five
_SENTENCE = 50
_PARAGRAPH = 150
_ITEM = 15
_LETTERS_OF_A_MARK = 3  # such as a footnote's


@dataclass(eq=False, slots=True)
class Candidate:
    """A block of one extraction, with what the others say of it. `key` is its fingerprint."""

    block: Block
    source: Extraction
    key: bytes
    size: int
    link_share: float
    is_prose: bool
    lacking: tuple[str, ...]  # the extractors that tell the story without it
    votes: int  # the others that have it
    place: int = -1  # among the texts that are judged
    is_caption: bool = False
    dropped: str | None = None  # the reason
    is_settled: bool = False  # by a rule
    warning: str | None = None  # if tidying dropped it
    chance: float = 1.0  # that it is the article's, by the fitted model

    @property
    def is_lone(self) -> bool:
        return bool(self.lacking) and not self.votes


def align(consensus: Consensus, top_image: str | None) -> list[Candidate]:
    blocks = consensus.base.blocks
    keys = fingerprints([block.text for block in blocks])
    merged = [
        _candidate(*pair, consensus.base, consensus) for pair in zip(blocks, keys, strict=True)
    ]
    for donor in consensus.others:
        if donor.is_markdown:
            merged = _Merge(merged, consensus, top_image).add(donor, donor.unconverted_blocks())
        elif _has_more(donor, merged):
            merged = _Merge(merged, consensus, top_image).add(donor, donor.blocks)
    return merged


def _candidate(block: Block, key: bytes, source: Extraction, consensus: Consensus) -> Candidate:
    size, link_share = len(key), 0.0
    if block.links:
        link_share = len(fingerprint("".join(label for _, label in block.links))) / max(size, 1)
    is_prose = size >= _PARAGRAPH or (size >= _SENTENCE and ends_sentence(block.text))
    is_menu = block.kind == "list" and block.text.count("\n") * _ITEM > size
    if is_menu or link_share > 0.6 or block.kind == "heading":
        is_prose = False
    lacking = tuple(
        one.name for one in consensus.members if one is not source and not one.witness.has(key)
    )
    votes = len(consensus.others) - len(lacking)
    return Candidate(block, source, key, size, link_share, is_prose, lacking, votes)


def _has_more(donor: Extraction, merged: list[Candidate]) -> bool:
    """Whether it is worth converting. newspaper4k's own text is mostly the page's furniture."""
    if donor.name == "readability" or "<img" in donor.source:
        return True
    return donor.size > 1.25 * sum(one.size for one in merged)


def _has_lost_links(one: Candidate, whole: Block, key: bytes) -> bool:
    """Whether it is that paragraph, but for the words of some links amid its sentences."""
    if len(key) <= one.size or one.block.kind != "paragraph" or one.block.pictures:
        return False
    for label in fingerprints([label for _, label in whole.links]):
        if len(label) > _LETTERS_OF_A_MARK and label not in one.key and label in key[1:-1]:
            key = key.replace(label, b"", 1)
    return key == one.key


class _Merge:
    """Finds where another extraction's blocks stand in the list. The place -1 is its start."""

    def __init__(
        self, merged: list[Candidate], consensus: Consensus, top_image: str | None
    ) -> None:
        self._merged = merged
        self._consensus = consensus
        self._keys = [one.key for one in merged]
        self._places = {key: place for place, key in enumerate(self._keys)}
        self._witness = Witness(b"".join(self._keys))
        self._ends = list(accumulate(map(len, self._keys)))
        self._pictures = {picture_key(top_image): -1} if top_image else {}
        for place, one in enumerate(merged):
            for address in one.block.pictures:
                self._pictures[picture_key(address)] = place

    def add(self, donor: Extraction, blocks: list[Block]) -> list[Candidate]:
        additions: defaultdict[int, list[Candidate]] = defaultdict(list)
        place = -1
        for block, key in zip(blocks, fingerprints([block.text for block in blocks]), strict=True):
            found = self._place_of(block, key, place)
            place = place if found is None else found
            for at, one in self._copies_with_gaps(block, key, place):
                found = place = at
                whole = _candidate(block, key, donor, self._consensus)
                additions[place].append(replace(whole, lacking=one.lacking, votes=one.votes))
                one.dropped = Reason.GAPS
            # A block that is converted already would show its picture twice.
            if found is None and (donor.is_markdown or not self._has_any(block.pictures)):
                additions[place].append(_candidate(block, key, donor, self._consensus))
        merged = additions[-1]
        for place, one in enumerate(self._merged):
            merged += (one, *additions.get(place, ()))
        return merged

    def _copies_with_gaps(
        self, block: Block, key: bytes, place: int
    ) -> list[tuple[int, Candidate]]:
        """The paragraphs at or after this place that are the block without its links' words."""
        if not block.links:
            return []
        start = max(place, 0)
        near = enumerate(self._merged[start : place + 2], start)
        return [(at, p) for at, p in near if not p.dropped and _has_lost_links(p, block, key)]

    def _place_of(self, block: Block, key: bytes, last: int) -> int | None:
        """Where the list has the block, given where it has the one before."""
        if not key:
            for address in block.pictures:
                if (place := self._pictures.get(picture_key(address))) is not None:
                    return max(place, last)
            # One in the same spot is the same picture at another address.
            return last if not block.pictures or self._has_picture_after(last) else None
        for place in range(max(last, 0), min(last + 4, len(self._keys))):
            if key in self._keys[place]:
                return place
        if len(key) < PROBE:  # too short to say where it is
            is_part = block.kind != "heading" and self._witness.has(key)
            return last if key in self._places or is_part else None
        if self._witness.share_of(key) >= _OVERLAP:
            return bisect_right(self._ends, self._witness.last_end - 1)
        base = self._consensus.base  # its own text shows what the page hides, which tidying removed
        return last if base.name == "readability" and base.witness.has(key) else None

    def _has_any(self, pictures: list[str]) -> bool:
        return any(picture_key(address) in self._pictures for address in pictures)

    def _has_picture_after(self, place: int) -> bool:
        return any(one.block.pictures for one in self._merged[max(place, 0) : place + 3])
