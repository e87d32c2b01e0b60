"""Where the article ends."""

from itertools import groupby

from article_md.editing.curate.blocks import Block
from article_md.editing.curate.proof import Proof
from article_md.editing.curate.reasons import Drop
from article_md.editing.curate.wording import appeal_strength, is_call

_PASSAGE = 300  # sizes are in bytes of letters, of which a word has about five
_HEADLINE = 30
_LONGEST_APPEAL = 800
_SECOND_HALF = 1500  # so much prose after the agreed end means that the others stopped early
_NAME_REACH = 50  # characters


def drop_ending(proof: Proof) -> None:
    blocks = proof.blocks
    substance = [place for place, block in enumerate(blocks) if proof.is_substance(block)]
    confirmed = [place for place in substance if proof.votes[blocks[place]]] or substance
    if not confirmed:
        return
    agreed = [place for place in confirmed if not proof.is_disputed(blocks[place])] or confirmed
    _drop_after_closer(blocks[agreed[-1] + 1 :], proof)
    _drop_tail(blocks[: confirmed[-1] + 1], blocks[confirmed[-1] + 1 :], proof)
    _drop_last_appeals(blocks[confirmed[0] + 1 :], proof)


def _drop_after_closer(rest: list[Block], proof: Proof) -> None:
    """Nothing of the article follows the title of the comments, or of a story loaded under it."""
    for place, block in enumerate(rest):
        is_closer = proof.drops.get(block) == Drop.CLOSER and not block.links  # a link leads there
        is_headline = block.tag == "h1" and block.size > _HEADLINE and proof.is_unconfirmed(block)
        if is_closer or is_headline:
            proof.drop(rest[place:], Drop.AFTER)
            return


def _drop_tail(article: list[Block], tail: list[Block], proof: Proof) -> None:
    """Of what follows the last confirmed prose, keep what carries the article on."""
    levels = {
        block.tag for block in article if block.kind == "heading" and block not in proof.drops
    }
    prose = sum(block.size for block in tail if proof.is_substance(block))
    is_cut_off = False
    for is_dropped, group in groupby(tail, proof.drops.__contains__):
        stretch = list(group)
        if is_dropped:
            is_cut_off = True
            continue
        end = 0
        if prose > _SECOND_HALF or _is_sequel(stretch, is_cut_off, levels, proof):
            end = _end_of([proof.is_substance(block) for block in stretch])
        if not is_cut_off:
            end = max(end, _end_of([b.size > 0 and not proof.is_unconfirmed(b) for b in stretch]))
            above = stretch[end - 1] if end else article[-1]
            if above.text.endswith(":"):  # the text leads up to what follows
                while end < len(stretch) and stretch[end].kind in ("list", "quote"):
                    end += 1
            while end < len(stretch) and _is_figure(stretch[end], proof):
                end += 1
        rest = stretch[end:]
        proof.drop((b for b in rest if not b.key or not proof.is_unanimous(b)), Drop.AFTER)


def _is_sequel(stretch: list[Block], is_cut_off: bool, levels: set[str], proof: Proof) -> bool:
    """Whether it starts as the article's own parts do, and is worth a look past any junk."""
    if is_cut_off and sum(b.size for b in stretch if proof.is_substance(b)) < _PASSAGE:
        return False
    texts = [block for block in stretch if block.key and block not in proof.captions]
    if not texts or not proof.evidence.jury:
        return True
    if any(block.kind in ("table", "code") for block in texts[:2]):
        return True
    return proof.is_substance(texts[0]) or texts[0].tag in levels


def _end_of(belongs: list[bool]) -> int:
    """The place after the last block that belongs."""
    return max((place + 1 for place, one in enumerate(belongs) if one), default=0)


def _is_figure(block: Block, proof: Proof) -> bool:
    return block.kind == "picture" or block in proof.captions


def _drop_last_appeals(blocks: list[Block], proof: Proof) -> None:
    """At the very end, less is needed to tell that the page is talking about itself."""
    for block in reversed(blocks):
        if block in proof.drops or block.kind in ("heading", "picture", "rule"):
            continue
        longest = _PASSAGE if proof.is_unanimous(block) else _LONGEST_APPEAL
        if block.kind not in ("paragraph", "list") or block.size > longest:
            return
        if _is_about_author(block, proof):
            proof.drop([block], Drop.SIGNATURE)
            continue
        needed = 1 if proof.is_unconfirmed(block) else 2 + block.size // _PASSAGE
        is_appeal = appeal_strength(block.text, block.words) >= needed
        # An article may well end on a sentence that only starts like a plea.
        is_plea = is_call(block.text) and (block.links or not proof.is_unanimous(block))
        if not is_appeal and not is_plea:
            return
        proof.drop([block], Drop.NOTICE)


def _is_about_author(block: Block, proof: Proof) -> bool:
    """Whether it opens with the full name of an author, whom the article does not name."""
    opening = block.text[:_NAME_REACH]
    name = next((one for one in proof.evidence.page.authors if " " in one and one in opening), None)
    return name is not None and sum(name in one.text for one in proof.kept()) == 1
