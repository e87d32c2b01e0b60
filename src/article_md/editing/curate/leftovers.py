"""Repeats, and what makes no sense once its neighbours have gone."""

from article_md.editing.curate.blocks import Block
from article_md.editing.curate.pictures import (
    has_name_of,
    is_crop_of,
    is_file,
    is_icon,
    picture_key,
)
from article_md.editing.curate.proof import Proof
from article_md.editing.curate.reasons import Drop
from article_md.editing.curate.witness import Witness

_CAPTIONED = ("table", "code", "quote")  # these have captions too, above or below
_SENTENCE = 40
_STANDFIRST = 200
_REFRAIN = 100  # what everyone repeats may be meant, up to this size
_LONGEST_HEADING = 150  # a longer one is a paragraph in large type


def drop_repeats(proof: Proof) -> None:
    seen = set()
    illustrated = {block.key for block in proof.kept() if block.pictures}
    for block in proof.kept():
        if block.kind not in ("paragraph", "list") or block.pictures:
            continue
        if block.key in illustrated:
            proof.drop([block], Drop.REPEAT)
        if block in proof.captions:
            continue
        shortest = _SENTENCE if proof.is_disputed(block) else _REFRAIN
        if block.key in seen and block.size >= shortest:
            proof.drop([block], Drop.REPEAT)
        seen.add(block.key)


def drop_pull_quotes(proof: Proof) -> None:
    """A sentence of the text, set apart for show. An embedded post differs by its link."""
    kept = proof.kept()
    paragraphs = Witness(b"".join(block.key for block in kept if block.kind == "paragraph").lower())
    for block in kept:
        if block.kind != "quote" or block.links or block.pictures or block.size < _SENTENCE:
            continue
        if paragraphs.share_of(block.key.lower()) > 0.6:
            proof.drop([block], Drop.PULL_QUOTE)


def drop_stray_pictures(proof: Proof) -> None:
    for block, below in zip(proof.blocks, [*proof.blocks[1:], None], strict=False):
        if block.kind != "picture" or below in proof.captions:
            continue
        if all(map(is_icon, block.pictures)) or _is_portrait(block, proof):
            proof.drop([block], Drop.ICON)
        elif below and _is_teaser(below, proof):
            proof.drop([block], Drop.THUMBNAIL)
    for block in reversed(proof.kept()):
        if block.kind != "picture":
            break
        if block.links and not any(is_file(address) for address, _ in block.links):
            proof.drop([block], Drop.BANNER)


def _is_portrait(block: Block, proof: Proof) -> bool:
    """An author's picture has only the name for a description."""
    return any(f'alt="{author}"' in block.page for author in proof.evidence.page.authors)


def _is_teaser(block: Block, proof: Proof) -> bool:
    is_link = proof.drops.get(block) == Drop.LINKS and block.kind != "list"
    return is_link and proof.is_unconfirmed(block)


def drop_repeated_pictures(proof: Proof) -> None:
    top_image = proof.evidence.page.top_image or ""
    shown = {picture_key(top_image)}
    is_first, is_opening = True, True
    for block in proof.kept():
        keys = set(map(picture_key, block.pictures))
        if block.kind == "picture":
            is_same = is_crop_of if is_opening else has_name_of
            if keys <= shown or (
                is_first and all(is_same(one, top_image) for one in block.pictures)
            ):
                proof.drop([block], Drop.REPEAT)
            is_first = False
        is_opening = is_opening and not (proof.is_substance(block) and block.size > _STANDFIRST)
        shown |= keys


def drop_stray_captions(proof: Proof) -> None:
    kept = proof.kept()
    if 2 * sum(b.size for b in kept if b in proof.captions) > sum(b.size for b in kept):
        return  # a slide show, whose captions are the article
    shown: set[bytes] = set()  # the captions of the picture above, if there is one
    has_picture = False
    for place, block in enumerate(kept):
        if block.pictures or block not in proof.captions:
            has_picture, shown = bool(block.pictures), set()
        elif block.key in shown:
            proof.drop([block], Drop.REPEAT)
        elif has_picture or any(
            one.kind in _CAPTIONED for one in kept[max(place - 1, 0) : place + 2]
        ):
            shown.add(block.key)
        else:
            proof.drop([block], Drop.CAPTION)


def drop_bare_headings(proof: Proof) -> None:
    below: str | None = "h1"  # the heading that comes next, or None if content does
    for block in reversed(proof.kept()):
        if block.kind == "heading" and block.size < _LONGEST_HEADING:
            if below and below <= block.tag:
                proof.drop([block], Drop.HEADING)
            else:
                below = block.tag
        elif block.kind != "rule":
            below = None


def drop_idle_rules(proof: Proof) -> None:
    """Horizontal rules that no longer stand between two things."""
    kept = proof.kept()
    for above, block in zip([None, *kept], kept, strict=False):
        if block.kind == "rule" and (above is None or above.kind == "rule"):
            proof.drop([block], Drop.RULE)
    for block in reversed(kept):
        if block.kind != "rule":
            break
        proof.drop([block], Drop.RULE)
