"""Boxes and stray lines that interrupt the article."""

from collections import Counter
from itertools import takewhile

from article_md.editing.curate.blocks import Block
from article_md.editing.curate.proof import Proof
from article_md.editing.curate.reasons import Drop
from article_md.editing.curate.topic import shares_words

_BOX_BLOCKS = 4
_BOX_SIZE = 600
_BLURB = 250
_TITLE = 40
_STRAY_SIZE = 400
_LEAD = 100
_SERIES = 3


def drop_boxes(proof: Proof) -> None:
    """A notice takes its title with it, and a pointer its teasers, unless everyone has those."""
    if not {Drop.NOTICE, Drop.POINTER}.intersection(proof.drops.values()):
        return
    for run in proof.disputed_runs():
        is_small = sum(block.size for block in run if block not in proof.drops) < _BOX_SIZE
        proof.drop(_between_notices(run, proof), Drop.BOX)
        for place, block in enumerate(run):
            reason = proof.drops.get(block)
            if reason == Drop.POINTER and _is_title(block) and is_small:
                proof.drop(_teasers(run[place + 1 : place + 1 + _BOX_BLOCKS], proof), Drop.BOX)
            elif reason == Drop.NOTICE and run[0] is not proof.blocks[0]:
                proof.drop(_opening(run[max(place - _BOX_BLOCKS + 1, 0) : place]), Drop.BOX)


def _between_notices(run: list[Block], proof: Proof) -> list[Block]:
    """Several notices close together are one box, such as an offer with its list of benefits."""
    notices = [place for place, block in enumerate(run) if proof.drops.get(block) == Drop.NOTICE]
    if len(notices) < _SERIES:
        return []
    inside = run[notices[0] : notices[-1]]
    prose = sum(b.size for b in inside if b.kind == "paragraph" and proof.is_substance(b))
    return inside if prose < _BLURB else []


def _is_title(block: Block) -> bool:
    return block.kind == "heading" or (block.size < _TITLE and not block.links)


def _teasers(blocks: list[Block], proof: Proof) -> list[Block]:
    """The headlines that the blocks start with. Unlike sentences, they have no full stop."""
    short = takewhile(
        lambda block: block.kind in ("paragraph", "list") and block.size <= _BLURB, blocks
    )
    return [block for block in short if block not in proof.captions and block.text[-1:] != "."]


def _opening(blocks: list[Block]) -> list[Block]:
    """The last heading among the blocks and what follows it, if that is little."""
    for place in reversed(range(len(blocks))):
        if blocks[place].kind == "heading":
            return blocks[place:] if sum(block.size for block in blocks[place:]) < _BLURB else []
    return []


def drop_strays(proof: Proof) -> None:
    """A few lines that one extraction alone has. A long stretch is what the others missed."""
    if not any(_is_lone_text(block, proof) for block in proof.blocks if not proof.votes[block]):
        return
    lead = next((block for block in proof.blocks if proof.is_substance(block)), None)
    longest = min(_STRAY_SIZE, sum(block.size for block in proof.blocks if proof.votes[block]))
    series = Counter(_series(key) for key in {block.key for block in proof.blocks})
    for run in proof.disputed_runs():
        lone = [block for block in run if _is_lone_text(block, proof)]
        lone = [block for block in lone if series[_series(block.key)] < _SERIES]
        if sum(block.size for block in lone) < longest:
            strays = (block for block in lone if not _is_trusted(block, block is lead, proof))
            proof.drop(strays, Drop.UNCONFIRMED)


def _series(key: bytes) -> bytes:
    """What "Step 1" and "Step 2" have in common. Bare numbers make no series."""
    return key.rstrip(b"0123456789") or key


def _is_lone_text(block: Block, proof: Proof) -> bool:
    if block in proof.drops or block in proof.captions or block.pictures or block.is_bold:
        return False
    if block.text.endswith(":") or (block.links and block.text.startswith("http")):
        return False  # it introduces the next block, or is an embedded player
    return block.kind == "paragraph" and proof.is_unconfirmed(block)


def _is_trusted(block: Block, is_lead: bool, proof: Proof) -> bool:
    """Leads are often missed. And trafilatura alone finds text outside the main container."""
    if block.key.isdigit():
        return False
    if block.extractor == "trafilatura" and len(proof.evidence.jury) < 2:
        return True
    if block.extractor != "trafilatura" and not (is_lead and block.size > _LEAD):
        return False
    return shares_words(block.text, proof.confirmed_text)
