"""Blocks that give themselves away, wherever they stand."""

import re

from article_md.editing.curate import phrases
from article_md.editing.curate.blocks import Block
from article_md.editing.curate.proof import Proof
from article_md.editing.curate.reasons import Drop
from article_md.editing.curate.witness import fingerprint
from article_md.editing.curate.wording import (
    appeal_strength,
    cues,
    has_paywall_sign,
    is_phrase,
    label_of,
    opens_with,
)
from article_md.editing.words import furniture

_FILE = re.compile(r"(?i)\.(?:jpe?g|png|webp|gif|avif|pdf|zip|xlsx?|docx?|csv|mp[34])\b")
_LINE = 60  # sizes are in bytes of letters, of which a word has about five
_LONGEST_NOTICE = 400


def drop_junk(proof: Proof) -> None:
    own_address = fingerprint(proof.evidence.page.url)
    is_introduced = False
    for block in proof.blocks:
        if not block.key or block.kind in ("table", "code"):
            continue
        reason = _by_wording(block, proof)
        if reason is None and (block.key == own_address or _is_links(block, is_introduced, proof)):
            reason = Drop.LINKS
        if reason is None and not proof.is_unanimous(block) and _is_marked(block, proof):
            reason = Drop.MARKED
        if reason:
            proof.drop([block], reason)
        is_introduced = reason is None and block.text.endswith(":")


def _by_wording(block: Block, proof: Proof) -> Drop | None:
    if block.size > _LONGEST_NOTICE:
        return None
    label = label_of(block.text)
    if is_phrase(label, phrases.POINTERS) and (len(label) > 1 or block.links or not block.is_prose):
        return Drop.POINTER
    if not proof.is_disputed(block) and proof.evidence.jury and block.is_prose:
        return None  # as most blocks are, which saves reading them
    if block.size < _LINE:
        if is_phrase(block.words, phrases.CLOSERS):
            return Drop.CLOSER
        if is_phrase(block.words, phrases.POINTERS):
            return Drop.POINTER
        if furniture(" ".join(block.words)):
            return Drop.CONTROL
    if is_phrase(label, phrases.CLOSERS) and not block.is_prose:
        return Drop.CLOSER
    is_title = block.kind == "heading" and block.size < _LINE and proof.is_disputed(block)
    if (is_title or block.link_share > 0.5) and opens_with(block.words, phrases.POINTERS, 2):
        return Drop.POINTER
    return Drop.NOTICE if _is_notice(block, proof) else None


def _is_notice(block: Block, proof: Proof) -> bool:
    if block.kind == "quote" or block in proof.captions:
        return False
    found = cues(block.words) - proof.evidence.topic.words
    stands_out = block.link_share > 0.5 or proof.is_disputed(block) or block.text.isupper()
    if (found or stands_out) and opens_with(block.words, phrases.CALLS):
        return True
    if has_paywall_sign(block.text):
        return True
    if not found:
        return False
    if proof.is_unconfirmed(block) and (len(found) > 1 or block.size < _LINE):
        return True
    return appeal_strength(block.text, block.words) >= (2 if proof.is_disputed(block) else 4)


def _is_links(block: Block, is_introduced: bool, proof: Proof) -> bool:
    """Links to the site's other pages are teasers. Links elsewhere may be the article's sources."""
    if block.kind == "list" and "<h" in block.page and proof.is_unconfirmed(block):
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
    if any(map(_FILE.search, addresses)):
        return False
    if all(map(proof.evidence.is_on_site, addresses)):
        return True
    return proof.is_unconfirmed(block) and block.kind != "quote"


def _is_marked(block: Block, proof: Proof) -> bool:
    return block not in proof.captions and proof.evidence.markup.is_furniture(block.key)
