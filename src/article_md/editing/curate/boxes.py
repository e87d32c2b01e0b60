"""Boxes and stray lines that interrupt the article."""

from collections import Counter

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
    """A notice or teaser takes its title and its blurb with it, unless everyone has those."""
    for run in proof.disputed_runs():
        is_small = sum(block.size for block in run if block not in proof.drops) < _BOX_SIZE
        for place, block in enumerate(run):
            reason = proof.drops.get(block)
            after = run[place + 1 : place + 1 + _BOX_BLOCKS]
            if reason == Drop.LINKS and block.kind == "heading":
                proof.drop(_blurbs(after[:2], proof)[:1], Drop.BOX)
            elif reason == Drop.POINTER and _is_title(block) and is_small:
                proof.drop(_teasers(after, proof), Drop.BOX)
            elif reason == Drop.NOTICE:
                if _is_title(block) and is_small:
                    proof.drop(_blurbs(after, proof), Drop.BOX)
                if run[0] is not proof.blocks[0]:  # or the heading is the article's own
                    proof.drop(_opening(run[max(place - _BOX_BLOCKS + 1, 0) : place]), Drop.BOX)


def _is_title(block: Block) -> bool:
    return block.kind == "heading" or (block.size < _TITLE and not block.links)


def _blurbs(blocks: list[Block], proof: Proof) -> list[Block]:
    """The short texts at the start of the blocks."""
    blurbs = []
    for block in blocks:
        if block in proof.drops:
            continue
        if block.kind not in ("paragraph", "list") or block in proof.captions:
            break
        if block.size > _BLURB * (2 if block.kind == "list" else 1):
            break
        blurbs.append(block)
    return blurbs


def _teasers(blocks: list[Block], proof: Proof) -> list[Block]:
    """Headlines, which unlike the article's sentences have no full stop."""
    return [block for block in _blurbs(blocks, proof) if not block.text.endswith(".")]


def _opening(blocks: list[Block]) -> list[Block]:
    """The last heading among the blocks and what follows it, if that is little."""
    for place in reversed(range(len(blocks))):
        if blocks[place].kind == "heading":
            return blocks[place:] if sum(block.size for block in blocks[place:]) < _BLURB else []
    return []


def drop_strays(proof: Proof) -> None:
    """A few lines that one extraction alone has. A long stretch is what the others missed."""
    lead = next((block for block in proof.blocks if proof.is_substance(block)), None)
    series = Counter(_series(key) for key in {block.key for block in proof.blocks})
    for run in proof.disputed_runs():
        lone = [block for block in run if _is_lone_text(block, proof)]
        lone = [block for block in lone if series[_series(block.key)] < _SERIES]
        if sum(block.size for block in lone) < _STRAY_SIZE:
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
