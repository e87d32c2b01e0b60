"""What the headline says the article is about, and texts that are about something else."""

from collections.abc import Iterable

from article_md.editing.curate import phrases
from article_md.editing.folding import words

_STEM = 5  # letters, so that a word's inflections count as the word
_FEWEST_STEMS = 4
_LONGEST_HEADING = 500  # characters, as are the next three
_LEAD = 600
_OPENING = 5000
_LONGEST_NOTICE = 2000
_NOTICE_WORDS = phrases.PAYWALL_WORDS | phrases.CONSENT_WORDS


class Topic:
    def __init__(self, titles: Iterable[str], summary: str) -> None:
        self._titles = " ".join(sorted(titles))[:_LONGEST_HEADING]
        self._summary = summary[:_LONGEST_HEADING]
        self._stems = _stems(self._titles)
        self.words = frozenset(words(self._titles))

    def is_missing_from(self, text: str) -> bool:
        """Whether the text has next to nothing of the headline, and little of the summary."""
        if len(self._stems) < _FEWEST_STEMS:
            return False
        for size in (_LEAD, _OPENING):  # the lead settles most
            opening = text[:size].lower()
            if _share_in(opening, self._stems) >= 0.2:
                return False
        return _share_in(opening, _stems(self._summary)) < 0.4

    def is_notice(self, text: str) -> bool:
        """Whether a text is about subscribing or consenting, though the headline is not."""
        if len(text) > _LONGEST_NOTICE or not _NOTICE_WORDS.isdisjoint(self.words):
            return False
        all_words = [word.strip(".,:;!?") for word in text.lower().split()]
        return sum(map(_NOTICE_WORDS.__contains__, all_words)) > 0.025 * len(all_words)


def shares_words(text: str, article: str) -> bool:
    """Whether a good part of the text's longer words are in the article, given in lower case."""
    stems = _stems(text)
    return len(stems) < _FEWEST_STEMS or _share_in(article, stems) >= 0.3


def _stems(text: str) -> set[str]:
    stems: set[str] = set()
    for word in text.lower().split():
        word = word.strip("\"'“”‘’«»„([¿¡")
        if word[:1] >= "\u3040":  # Chinese, Japanese and Korean, where two signs make a word
            stems.update(word[at : at + 2] for at in range(len(word) - 1))
        elif len(word) >= _STEM and word[:_STEM].isalpha():
            stems.add(word[:_STEM])
    return stems


def _share_in(text: str, stems: set[str]) -> float:
    return sum(stem in text for stem in stems) / max(len(stems), 1)
