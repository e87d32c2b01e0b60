"""Which extractions hold the article, and which of them to start from."""

import re
from dataclasses import dataclass
from itertools import combinations

from article_md.editing.curate.extraction import Extraction
from article_md.editing.curate.topic import Topic

# Between extractions that agree. The first keeps the page's own formatting and captions, and
# the last has no pictures.
_PREFERENCE = ("readability", "trafilatura", "newspaper4k")
_SAMPLES = 12
_SAME_STORY = 0.25  # of the shorter text
_NEARLY = 0.7
_LONGEST_ARTICLE = 8000  # bytes of letters: unconfirmed text beyond this is no merit
_GARBLED = re.compile(r"\ufffd|[ÂÃÎÐ][\x80-\xbf]|â[€\x80-\x84]")  # read in a wrong encoding


@dataclass(frozen=True)
class Consensus:
    """The extraction to start from, and the `others` that have the same article."""

    base: Extraction
    others: list[Extraction]
    rivals: list[Extraction]  # those that tell another

    @property
    def members(self) -> list[Extraction]:
        return [self.base, *self.others]


def find_consensus(
    extractions: list[Extraction], topic: Topic, start: str | None
) -> Consensus | None:
    """The extractions that agree.

    None if none has text. A usable `start` overrules the evidence.
    """
    shared: dict[Extraction, dict[Extraction, float]] = {one: {} for one in extractions}
    for short, long in combinations(sorted(extractions, key=lambda one: one.size), 2):
        share = long.witness.share_of(short.witness.key, _SAMPLES)
        if share > _SAME_STORY:
            shared[short][long] = shared[long][short] = share * short.size

    merits = {one: _merit(one, max(shared[one].values(), default=0), topic) for one in extractions}
    for one in extractions:
        rivals = [other for other in extractions if other is not one and other not in shared[one]]
        if any(_fits_better(rival, one, topic) for rival in rivals):
            merits[one] *= 0.02
    enough = _NEARLY * max(merits.values(), default=0)

    def rank(one: Extraction) -> tuple[bool, float, int]:
        return one.name != start, -min(merits[one], enough), _PREFERENCE.index(one.name)

    base = next((one for one in sorted(extractions, key=rank) if one.blocks), None)
    if base is None:
        return None
    others = [one for one in extractions if one in shared[base]]
    return Consensus(base, others, [one for one in extractions if one not in (base, *others)])


def _merit(one: Extraction, confirmed: float, topic: Topic) -> float:
    """The size of the text, of which what nobody confirms counts for little."""
    merit = confirmed + 0.2 * min(one.size - confirmed, _LONGEST_ARTICLE)
    if _is_garbled(one.text):
        merit *= 0.5
    if topic.is_notice(one.text):
        merit *= 0.02
    return merit


def _fits_better(rival: Extraction, one: Extraction, topic: Topic) -> bool:
    """Whether the rival fits the headline far better, as when two agree on the wrong article."""
    fit, rival_fit = (topic.share_beside_headline(each.text) for each in (one, rival))
    return rival_fit - fit >= 0.15 and fit < 0.7 * rival_fit


def _is_garbled(text: str) -> bool:
    return any(sign in text for sign in "\ufffdÂÃÎÐâ") and len(_GARBLED.findall(text)) > 1
