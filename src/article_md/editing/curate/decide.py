"""The verdict on each block: by a rule if one holds, and otherwise by the fitted model."""

from collections.abc import Callable

from article_md.editing.curate import dependents, dropping, keeping, truncation, weights
from article_md.editing.curate.align import LINE, Candidate
from article_md.editing.curate.context import Context
from article_md.editing.curate.features import block_features
from article_md.editing.curate.logistic import chance
from article_md.editing.curate.reasons import Reason

# The first that holds decides. With no reason, the block stays.
RULES: list[tuple[Callable[[Candidate, Context], bool], Reason | None]] = [
    (keeping.is_running_text, None),
    (dropping.is_past_end, Reason.PAST_END),
    (truncation.is_pager, Reason.PAGER),
    (keeping.is_note, None),
    (keeping.is_footnote, None),
    (keeping.is_in_series, None),
    (dropping.opens_comments, Reason.COMMENTS),
    (dropping.opens_next_story, Reason.NEXT_STORY),
    (dropping.is_pointer, Reason.POINTER),
    (dropping.is_teaser, Reason.TEASER),
    (dropping.is_links, Reason.LINKS),
    (dropping.is_appeal, Reason.APPEAL),
    (dropping.adds_to_header, None),
    (dropping.is_header, Reason.HEADER),
    (dropping.is_standfirst, Reason.HEADER),
    (dropping.is_biography, Reason.BIOGRAPHY),
    (dropping.is_feed_footer, Reason.FEED_FOOTER),
    (dropping.is_repeat, Reason.REPEAT),
    (dropping.is_foreign_list, Reason.TEASER),
    (keeping.is_agreed, None),
    (keeping.is_linked_sentence, None),
    (keeping.is_structure, None),
    (keeping.carries_on, None),
    (keeping.outlasts_others, None),
]
# For the short blocks that are left, so that what these drop says nothing of the text beside it.
LINE_RULES = [
    (dropping.is_control, Reason.CONTROL),
    (dropping.is_sign_off, Reason.SIGN_OFF),
    (dropping.is_button, Reason.CONTROL),
    (dropping.is_pull_quote, Reason.PULL_QUOTE),
    (dropping.is_doubled, Reason.REPEAT),
]
# Under a half, since losing a sentence is worse than keeping a line of junk.
_LEAST_CHANCE = 0.35


def decide(context: Context) -> None:
    undecided = apply_rules(context)
    for one, features in block_features(undecided, context):
        one.chance = chance(features, weights.BLOCK)
    for one in undecided:
        if one.chance < _LEAST_CHANCE and not dependents.is_heading(one):
            one.dropped = _by_position(one, context)
    for one in context.texts:
        if one.size < 4 * LINE and not one.dropped:
            one.dropped = next((why for holds, why in LINE_RULES if holds(one, context)), None)
    for settle in dependents.STEPS:
        settle(context)


def apply_rules(context: Context) -> list[Candidate]:
    """Keep or drop each block that a rule settles, and return the others."""
    undecided = []
    for one in context.texts:
        for holds, reason in RULES:
            if holds(one, context):
                one.dropped, one.is_settled = reason, True
                break
        else:
            undecided.append(one)
    return undecided


def _by_position(one: Candidate, context: Context) -> Reason:
    if one.place < context.first:
        return Reason.BEFORE
    return Reason.AFTER if one.place > context.last else Reason.ASIDE
