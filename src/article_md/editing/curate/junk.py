"""Blocks that give themselves away, wherever they stand."""

from article_md.editing.curate import phrases
from article_md.editing.curate.blocks import Block
from article_md.editing.curate.pictures import is_file
from article_md.editing.curate.proof import Proof
from article_md.editing.curate.reasons import Drop
from article_md.editing.curate.wording import (
    appeal_strength,
    cues,
    has_paywall_sign,
    is_call,
    is_phrase,
    label_of,
    opens_with,
)
from article_md.editing.words import furniture

_LINE = 60  # sizes are in bytes of letters, of which a word has about five
_LONGEST_CALL = 200
_LONGEST_NOTICE = 400


def drop_junk(proof: Proof) -> None:
    is_introduced = False
    texts = [block for block in proof.blocks if block.key]
    for block, below in zip(texts, [*texts[1:], None], strict=False):
        if block.kind in ("table", "code"):
            is_introduced = False
            continue
        reason = _by_wording(block, proof)
        is_links = reason is None and _is_links(block, is_introduced, proof)
        if is_links and not _is_subheading(block, below, proof):
            reason = Drop.LINKS
        if reason is None and not proof.is_unanimous(block) and _is_marked(block, proof):
            reason = Drop.MARKED
        if reason:
            proof.drop([block], reason)
        is_introduced = reason is None and block.text.endswith(":")


def _by_wording(block: Block, proof: Proof) -> Drop | None:
    if block.size > _LONGEST_NOTICE:
        return Drop.NOTICE if _is_long_notice(block, proof) else None
    label = label_of(block.text)
    is_pointer = bool(label) and is_phrase(label, phrases.POINTERS)
    if is_pointer and (len(label) > 1 or block.links or not block.is_prose):
        return Drop.POINTER
    if has_paywall_sign(block.text) and not has_paywall_sign("".join(proof.evidence.page.titles)):
        return Drop.NOTICE
    if not proof.is_disputed(block) and proof.evidence.jury and block.is_prose:
        # As most blocks are, so their first words are all that is read.
        may_be_notice = block.size < _LONGEST_CALL and is_call(block.text)
        return Drop.NOTICE if may_be_notice and _is_notice(block, proof) else None
    if block.size < _LINE:
        if is_phrase(block.words, phrases.CLOSERS):
            return Drop.CLOSER
        if is_phrase(block.words, phrases.POINTERS):
            return Drop.POINTER
        label_kind = furniture(" ".join(block.words))
        if label_kind and not (label_kind == "control" and block.pictures):  # as "enlarge" is
            return Drop.CONTROL
    if label and is_phrase(label, phrases.CLOSERS) and not block.is_prose:
        return Drop.CLOSER
    is_title = block.kind == "heading" and block.size < _LINE and proof.is_disputed(block)
    if is_title and opens_with(block.words, phrases.POINTERS, 2):
        return Drop.POINTER
    return Drop.NOTICE if _is_notice(block, proof) else None


def _is_notice(block: Block, proof: Proof) -> bool:
    if block.kind == "quote" or block in proof.captions:
        return False
    found = cues(block.words) - proof.evidence.topic.words
    if (found or proof.is_disputed(block)) and is_call(block.text):
        return True
    if not found:
        return False
    if proof.is_unconfirmed(block) and (len(found) > 1 or block.size < _LINE):
        return True
    return appeal_strength(block.text, block.words) >= (2 if proof.is_disputed(block) else 4)


def _is_long_notice(block: Block, proof: Proof) -> bool:
    """Asking consent for an embedded player takes many words."""
    if block.size > 2 * _LONGEST_NOTICE or not proof.is_unconfirmed(block):
        return False
    found = phrases.CONSENT_WORDS.intersection(block.words)
    return sum(word not in proof.confirmed_text for word in found) > 1


def _is_links(block: Block, is_introduced: bool, proof: Proof) -> bool:
    """Links to the site's other pages are teasers. Links elsewhere may be the article's sources."""
    has_headings = block.kind == "list" and ("<h" in block.page or "## " in block.text)
    if has_headings and proof.is_unconfirmed(block):
        return True  # a row of headlines that have lost their links
    if block.link_share <= (0.6 if block.kind == "list" else 0.8):
        return False
    if is_introduced and not proof.is_unconfirmed(block):
        return False
    if block.text.endswith(".") and not proof.is_disputed(block) and block.kind != "list":
        return False  # a sentence of the article that happens to be a link
    addresses = [address for address, _ in block.links]
    if block.kind == "heading" and all(map(proof.evidence.is_on_page, addresses)):
        return False
    if any(map(is_file, addresses)):
        return False
    if all(map(proof.evidence.is_on_site, addresses)):
        return True
    is_player = block.text.startswith("http")  # as conversion shows an embedded one
    return proof.is_unconfirmed(block) and block.kind != "quote" and not is_player


def _is_subheading(block: Block, below: Block | None, proof: Proof) -> bool:
    """A linked heading is the article's own if others have it, and the article's prose follows."""
    if block.kind != "heading" or block is proof.blocks[0] or proof.is_unconfirmed(block):
        return False
    return below is not None and below.is_prose and not proof.is_disputed(below)


def _is_marked(block: Block, proof: Proof) -> bool:
    return block not in proof.captions and proof.evidence.markup.is_furniture(block.key)
