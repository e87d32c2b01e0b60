"""What stands before the article's first prose: kickers, bylines, dates and headlines."""

from itertools import takewhile

from article_md.editing.curate.blocks import Block
from article_md.editing.curate.proof import Proof
from article_md.editing.curate.reasons import Drop
from article_md.editing.curate.witness import fingerprint
from article_md.editing.curate.wording import ends_sentence, has_date, opens_with
from article_md.editing.words import BYLINE

_KICKER = 12  # sizes are in bytes of letters, of which a word has about five
_LINE = 60
_DATE_FIGURES = 8
_BYLINE_BLOCKS = 4


def drop_opening(proof: Proof) -> None:
    opening = list(takewhile(lambda block: not proof.is_substance(block), proof.blocks))
    if len(opening) == len(proof.blocks):  # a poem or a list, which has no prose to start at
        return
    titles = [fingerprint(title.lower()) for title in proof.evidence.page.titles]
    for block in opening:
        if not block.key or block in proof.captions:
            continue
        key = fingerprint(block.text.lower())
        if (
            any(len(title) > len(key) / 2 and title in key for title in titles)
            or _is_byline(block)
            or (proof.is_unconfirmed(block) and not _may_open(block, block is opening[-1]))
        ):
            proof.drop([block], Drop.BEFORE)
    # The first prose may be a standfirst, with the byline under it.
    below = proof.blocks[len(opening) + 1 : len(opening) + 1 + _BYLINE_BLOCKS]
    lines = takewhile(lambda block: not proof.is_substance(block), below)
    bylines = (line for line in lines if line.key and proof.is_disputed(line) and _is_byline(line))
    proof.drop((line for line in bylines if line not in proof.captions), Drop.BEFORE)


def _may_open(block: Block, is_above_prose: bool) -> bool:
    """The first subheading may, and so may a list, such as of ingredients."""
    if block.kind == "heading":
        return is_above_prose and _KICKER <= block.size < _LINE
    return block.kind == "list" and block.extractor == "trafilatura" and block.size >= _LINE


def _is_byline(block: Block) -> bool:
    if block.size > _LINE or block.kind == "heading" or block.is_bold or block.text.endswith(":"):
        return False
    if ends_sentence(block.text):
        return has_date(block.text) and sum(map(str.isdigit, block.text)) >= _DATE_FIGURES
    if has_date(block.text):
        return True
    return opens_with(block.words, BYLINE) and block.text.partition(" ")[2][:1].isupper()
