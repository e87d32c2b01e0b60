"""What the headline says the article is about, and texts that are about something else."""

import re
from collections.abc import Iterable

from article_md.editing.curate import phrases
from article_md.editing.folding import words

# A long word's first letters, so that its inflections count as the word.
_STEM = re.compile(r"([^\W\d]{4,5})\w*")
# In Chinese, Japanese and Korean, two signs make a word.
_UNSPACED = re.compile(r"[\u3040-\ud7ff]")
_STEM_OR_PAIR = re.compile(r"([a-z]{4,5})[a-z]*|(?=([\u3040-\ud7ff]{2}))")
_FEWEST_STEMS = 3
_LONGEST_HEADING = 300  # characters, as are the next two
_OPENING = 3000
_LONGEST_NOTICE = 1500
_NOTICE_WORDS = phrases.PAYWALL_WORDS | phrases.CONSENT_WORDS


class Topic:
    def __init__(self, titles: Iterable[str], summary: str) -> None:
        self._titles = sorted(titles)
        headline = " ".join(self._titles)[:_LONGEST_HEADING]
        self.words = frozenset(words(headline))
        both = (stems(headline), stems(summary[:_LONGEST_HEADING]))
        self._stems = [one for one in both if len(one) >= _FEWEST_STEMS]

    def share_in(self, text: str) -> float:
        """How much of the headline and the summary a text opens with. Half, if they say nothing."""
        opening = text[:_OPENING].lower()
        shares = [share_in(opening, one) for one in self._stems]
        return sum(shares) / len(shares) if shares else 0.5

    def share_beside_headline(self, text: str) -> float:
        """An extraction of another story may still open with the page's headline."""
        text = text[:_OPENING]
        for title in self._titles:
            text = text.replace(title, "", 1)
        return self.share_in(text)

    def is_notice(self, text: str) -> bool:
        """Whether a text is about subscribing or consenting, though the headline is not."""
        if len(text) > _LONGEST_NOTICE or not _NOTICE_WORDS.isdisjoint(self.words):
            return False
        all_words = words(text)
        is_dense = sum(map(_NOTICE_WORDS.__contains__, all_words)) > 0.025 * len(all_words)
        return is_dense and self.share_in(text) <= 0.5


def stems(text: str) -> set[str]:
    text = text.lower()
    if text.isascii() or not _UNSPACED.search(text):
        return set(_STEM.findall(text))
    return {word or pair for word, pair in _STEM_OR_PAIR.findall(text)}


def share_in(text: str, wanted: set[str]) -> float:
    """The share of the stems that stand in a text, which is given in lower case."""
    return sum(map(text.__contains__, wanted)) / max(len(wanted), 1)
