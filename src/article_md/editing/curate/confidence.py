"""The chance that a body is the whole article and nothing else, and what speaks against it."""

from collections.abc import Iterable, Iterator
from math import log, sqrt
from typing import NamedTuple

from article_md.editing.curate import weights, wording
from article_md.editing.curate.align import Candidate
from article_md.editing.curate.context import Context
from article_md.editing.curate.logistic import Features, chance

_LOW = 0.6  # about 6% of sound bodies fall under it, those with a plain fault included
_HIGH = 0.85  # from here on, no reasons are given
_ALARMING = 0.3  # the most that a body with a plain sign of a fault can have
_NOTABLE = 0.5  # what a figure must take from the log-odds to be given as a reason
_OFF_TOPIC = 0.15
_STUB = 80  # bytes of letters
_CUSHION = 600  # added to each size, so that one caption or table does not damn a short article

# What each figure says when it is high.
_DOUBTS = {
    "unlike_any": "it differs much from each of the extractions",
    "disputed_ends": "the extractions disagree on where it starts or ends",
    "rivals": "an extractor found another text on the page",
    "short_lines": "much of it is short lines, not prose",
    "tables": "much of it is tables or code, which extractors often garble",
    "captions": "much of it is captions",
    "repeats": "some of its lines come again",
    "cues": "it speaks of subscriptions, newsletters or consent",
    "dropped": "much was dropped that several extractions have",
}


class Confidence(NamedTuple):
    value: float
    doubts: tuple[str, ...]

    @property
    def is_low(self) -> bool:
        return self.value < _LOW


def weigh(context: Context, known_faults: Iterable[str] = ()) -> Confidence:
    features = body_features(context)
    value, faults = chance(features, weights.BODY), [*known_faults, *_plain_faults(context)]
    costs = {name: -weights.BODY[name] * figure for name, figure in features.items()}
    worst = sorted(costs, key=costs.__getitem__, reverse=True)[:3]
    notable = [name for name in worst if costs[name] > _NOTABLE] or worst[:1]
    doubts = [_DOUBTS[name] for name in notable] if value < _HIGH else []
    return Confidence(round(min(value, _ALARMING) if faults else value, 3), (*faults, *doubts))


def body_features(context: Context) -> Features:
    """The signs of a faulty body, each 0 at best. A root makes the first traces count most."""
    consensus, texts = context.consensus, context.texts
    kept = _kept(context)
    size = sum(one.size for one in kept) + _CUSHION

    def share(blocks: Iterable[Candidate]) -> float:
        return sum(one.size for one in blocks) / size

    ends = (*texts[: context.first], *texts[context.last + 1 :])
    dropped = sum(one.size for one in context.candidates if one.dropped and one.votes)
    return {
        "unlike_any": sqrt(
            min(abs(log((one.size + _CUSHION) / size)) for one in consensus.members)
        ),
        "disputed_ends": sqrt(share(one for one in ends if not one.dropped)),
        "rivals": len(consensus.rivals),
        "short_lines": sqrt(share(one for one in kept if not one.is_prose)),
        "tables": share(one for one in kept if one.block.kind in ("table", "code")),
        "captions": share(one for one in kept if one.is_caption),
        "repeats": sqrt(1 - len({one.key for one in kept}) / len(kept)) if kept else 0,
        "cues": sqrt(share(one for one in kept[-3:] if wording.cues(one.block.words))),
        "dropped": sqrt(dropped / (dropped + size)),
    }


def _kept(context: Context) -> list[Candidate]:
    return [one for one in context.candidates if one.key and not one.dropped]


def _plain_faults(context: Context) -> Iterator[str]:
    """Signs of an error page. The answers have too few of them for a fit."""
    kept = _kept(context)
    text, size = "\n".join(one.block.text for one in kept), sum(one.size for one in kept)
    if context.topic.is_notice(text):
        yield "it reads like a paywall or consent notice"
    elif context.topic.share_in(text) < _OFF_TOPIC:
        yield "it has almost none of the headline's words"
    if size < (_STUB / 2 if wording.ends_sentence(text) else _STUB):
        yield "it is hardly a sentence"
