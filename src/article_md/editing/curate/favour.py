"""Which extraction to start from, and which others may vote on its blocks."""

import re
from itertools import permutations

from article_md.editing.curate.extraction import Extraction
from article_md.editing.curate.topic import Topic

# Between extractions that agree. The first keeps the page's own formatting and captions, and
# the last has no pictures.
_PREFERENCE = ("readability", "trafilatura", "newspaper4k")
_SAMPLES = 12
_NEARLY = 0.8
_LONGEST_ARTICLE = 8000  # bytes of letters: unconfirmed text beyond this is no merit
_LONGEST_SENTENCE = 400
_GARBLED = re.compile(r"\ufffd|[ÃÐ][\x80-\xbf]|â€")  # read in a wrong encoding


class Agreement:
    """How much text each pair of extractions has in common."""

    def __init__(self, extractions: list[Extraction]) -> None:
        self.extractions = extractions
        self._shared: dict[tuple[str, str], float] = {}
        for one, other in permutations(extractions, 2):
            if (one.size, one.name) < (other.size, other.name):
                shared = one.size * other.witness.share_of(one.witness.key, _SAMPLES)
                self._shared[one.name, other.name] = self._shared[other.name, one.name] = shared

    def shared(self, one: Extraction, other: Extraction) -> float:
        return self._shared[one.name, other.name]

    def others(self, one: Extraction) -> list[Extraction]:
        return [other for other in self.extractions if other is not one]

    def jury(self, base: Extraction) -> list[Extraction]:
        """The others that tell the same story."""
        return [
            other
            for other in self.others(base)
            if self.shared(base, other) > 0.25 * min(base.size, other.size)
        ]

    def confirmed(self, one: Extraction) -> float:
        """The most text that one other extraction confirms."""
        return max((self.shared(one, other) for other in self.others(one)), default=0)


def ranked(agreement: Agreement, topic: Topic) -> list[Extraction]:
    """The extractions, the most favoured first."""
    merits = {one: _merit(one, agreement, topic) for one in agreement.extractions}
    enough = _NEARLY * max(merits.values(), default=0)
    return sorted(merits, key=lambda one: (-min(merits[one], enough), _PREFERENCE.index(one.name)))


def _merit(one: Extraction, agreement: Agreement, topic: Topic) -> float:
    """The size of the text, of which what nobody confirms counts for little."""
    confirmed = agreement.confirmed(one)
    merit = confirmed + 0.2 * min(one.size - confirmed, _LONGEST_ARTICLE)
    if sum(map(one.text.count, ".。।")) * _LONGEST_SENTENCE < one.size:  # a list of headlines
        merit *= 0.3
    if _is_garbled(one.text[: _LONGEST_ARTICLE // 4]):
        merit *= 0.5
    if topic.is_notice(one.text):
        merit *= 0.02
    if topic.is_missing_from(one.text):
        merit *= 0.1
    return merit


def _is_garbled(text: str) -> bool:
    return any(sign in text for sign in "\ufffdÃÐ€") and len(_GARBLED.findall(text)) > 2
