"""The review of the blocks, which finds those that are not the article."""

from article_md.editing.curate import boxes, ending, junk, leftovers, opening
from article_md.editing.curate.blocks import Block
from article_md.editing.curate.evidence import Evidence
from article_md.editing.curate.proof import Proof

# In this order, since each reads the drops before it.
_STEPS = (
    junk.drop_junk,
    boxes.drop_boxes,
    opening.drop_opening,
    ending.drop_ending,
    boxes.drop_strays,
    leftovers.drop_repeats,
    leftovers.drop_pull_quotes,
    leftovers.drop_stray_pictures,
    leftovers.drop_repeated_pictures,
    leftovers.drop_stray_captions,
    leftovers.drop_bare_headings,
    leftovers.drop_idle_rules,
)


def review(blocks: list[Block], evidence: Evidence) -> Proof:
    proof = Proof(blocks, evidence)
    for step in _STEPS:
        step(proof)
    return proof
