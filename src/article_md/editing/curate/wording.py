"""What a block's own words give away."""

import re
from itertools import accumulate, filterfalse

from article_md.editing.curate import phrases
from article_md.editing.folding import words

_LABEL = re.compile(r"\W*+([^:：|»>►]{2,45}+)[:：|»>►]")
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"'”’»“«)\]」\s]*$")
_SPEECH = re.compile(r'["“„«»][^"“”«»]{40}')
_DATE = re.compile(r"\b20\d\d\b|\d[:.h]\d\d\b|\d[年月]")
_COPYRIGHT = re.compile(r"[©ⓒ](?<!\w.) ?\w")
_BEFORE_COLON = re.compile(r"(?:^|[.(\[|/\xa0\n])\s*+(\w++(?: \w++)?) ?:")
_QUOTES = ('"', "'", "“", "‘", "„", "«", "»", "—", "–")
_OPENING = 30  # characters
_LONGEST_CREDIT = 100  # characters
_LONGEST_PHRASE = 5  # words
_CUES = phrases.PAYWALL_WORDS | phrases.CONSENT_WORDS | phrases.PROMOTION_WORDS


def is_phrase(all_words: list[str], stock: frozenset[str]) -> bool:
    """Whether the words are one of the phrases, a count aside."""
    return " ".join(filterfalse(str.isdigit, all_words)) in stock


def opens_with(all_words: list[str], stock: frozenset[str], fewest: int = 1) -> bool:
    openings = list(accumulate(all_words[:_LONGEST_PHRASE], "{} {}".format))
    return not stock.isdisjoint(openings[fewest - 1 :])


def is_call(text: str) -> bool:
    """Whether the text starts by asking something of the reader, and not in quotation marks."""
    return not text.startswith(_QUOTES) and opens_with(words(text[:_OPENING]), phrases.CALLS)


def label_of(text: str) -> list[str]:
    """The few words that come before a colon or the like, at the start of the text."""
    label = _LABEL.match(text)
    return words(label[1]) if label else []


def has_credit(text: str) -> bool:
    """Whether the text is a picture's credit, or ends in one."""
    ending = text[-_LONGEST_CREDIT:]
    if not ending.isascii() and _COPYRIGHT.search(ending):
        return True
    if ":" not in ending:
        return False
    labels = (label for label in _BEFORE_COLON.findall(ending) if label[0].isupper())
    return any(is_phrase(words(label), phrases.CREDITS) for label in labels)


def cues(all_words: list[str]) -> frozenset[str]:
    """The words of subscription, consent and promotion among them."""
    return _CUES.intersection(all_words)


def mentions_paywall(text: str) -> bool:
    return not phrases.PAYWALL_WORDS.isdisjoint(words(text)) or has_paywall_sign(text)


def has_paywall_sign(text: str) -> bool:
    return not text.isascii() and any(sign in text for sign in phrases.PAYWALL_SIGNS)


def appeal_strength(text: str, all_words: list[str]) -> int:
    """How plainly the page speaks to the reader about itself. Quoted speech never does."""
    if phrases.READER_WORDS.isdisjoint(all_words) or _SPEECH.search(text):
        return 0
    return 2 * len(cues(all_words)) + len(phrases.APPEAL_WORDS.intersection(all_words))


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-8:]) is not None


def has_date(text: str) -> bool:
    return _DATE.search(text) is not None
