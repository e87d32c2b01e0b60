"""The figures by which the fitted model judges a block that no rule settles."""

from collections.abc import Iterator
from itertools import groupby
from math import log1p

from article_md.editing.curate import phrases, wording
from article_md.editing.curate.align import Candidate
from article_md.editing.curate.context import Context
from article_md.editing.curate.logistic import Features
from article_md.editing.curate.topic import share_in, stems
from article_md.editing.folding import words

_READ = 300  # characters of a block


def block_features(
    undecided: list[Candidate], context: Context
) -> Iterator[tuple[Candidate, Features]]:
    """Each block's figures for the model: its own, and those of its run and its gap.

    A gap lies between two agreed paragraphs. A run is a stretch of it that the same extractions
    lack, and mostly shares one fate.
    """
    if not (wanted := set(undecided)):
        return
    usual_topic = context.topic.share_in(context.agreed_text)
    usual_address = _address(words(context.agreed_text[: 3 * _READ]))
    for _, members in groupby(context.texts, lambda one: one.is_prose and not one.lacking):
        if wanted.isdisjoint(gap := list(members)):
            continue
        gap_size = log1p(sum(one.size for one in gap))
        first_junk = next((one.place for one in gap if one.dropped), len(context.texts))
        for _, alike in groupby(gap, lambda one: one.lacking):
            if wanted.isdisjoint(run := list(alike)):
                continue
            shared = _of_run(run, context, usual_topic)
            for one in filter(wanted.__contains__, run):
                features = shared | _of_block(one, context)
                features["short_run_topic"] = shared["run_topic"] * (not one.is_prose)
                features["addresses_reader"] = _address(one.block.words) - usual_address
                features["follows_junk"] = one.place > first_junk
                features["gap_size"] = gap_size
                yield one, features


def _address(all_words: list[str]) -> float:
    """How much a text says "you" and "our"."""
    return sum(map(phrases.READER_WORDS.__contains__, all_words)) / (len(all_words) + 5)


def _of_run(run: list[Candidate], context: Context, usual_topic: float) -> Features:
    first, start, end = run[0], run[0].place, run[-1].place + 1
    text = " ".join(one.block.text for one in run)
    neighbours = (*context.texts[max(start - 2, 0) : start], *context.texts[end : end + 2])
    beside = " ".join(one.block.text[: 2 * _READ] for one in neighbours).lower()
    lacking = (one.size for one in context.consensus.members if one.name in first.lacking)
    return {
        # If the others are about as long as its source, they did not just stop early.
        "others_length": first.is_lone * log1p(min(max(lacking, default=0) / first.source.size, 2)),
        "run_topic": context.topic.share_in(text) - usual_topic,
        "run_flow": share_in(beside, stems(text[:_READ])),
    }


def _of_block(one: Candidate, context: Context) -> Features:
    block, above, below = one.block, context.above(one), context.below(one)
    distance = max(context.confirmed[0] - one.place, one.place - context.confirmed[-1], 0)
    return {
        "distance": log1p(distance),
        "short_outside": distance > 0 and not one.is_prose,
        "sentence": wording.ends_sentence(block.text),
        "colon": block.text.endswith(":"),
        "bold": block.markdown.startswith("**"),
        "lone_heading": block.kind == "heading" and one.is_lone,
        "lone_list": block.kind == "list" and one.is_lone,
        "quote": block.kind == "quote",
        "links": min(one.link_share, 1),
        "topic": context.topic.share_in(block.text),
        "names_site": context.names_site(one),
        "cues": min(len(wording.cues(block.words) - context.topic.words), 2),
        "marked": context.markup.is_furniture(one.key),
        "under_agreed": above is not None and not above.lacking,
        "over_agreed": below is not None and not below.lacking,
    }
