"""What a block's own words give away."""

import re
from itertools import accumulate, filterfalse

from article_md.editing.blocks import Block
from article_md.editing.curate import gate_words, phrases
from article_md.editing.folding import words
from article_md.editing.metadata.byline_words import DATE_LABELS

_LABEL = re.compile(r"\W*+([^:：|»>►]{2,45}+)[:：|»>►]")
_CLOSING_MARKS = "\"'”’»“«)]」 \n"
_STOPS = tuple(".!?…。！？؟।")
_SENTENCE_START = re.compile(r"(?:^|[.!?] )\W*+(?=([^.!?]{4,30}))")
_SPEECH = re.compile(r'["“„«»][^"“”«»]{30}')
_DATE = re.compile(r"\b20\d\d\b|\d[:.h]\d\d\b|\d[年月]")
_BYLINE = re.compile(r"(?i:by|por|von|par|di|door):? [^\W\d_a-z](?![^:]*: )")
_CREDIT = re.compile(r"(?:^|[.(\[|/\xa0\n])\s*+(?:[©ⓒ] ?\w|(\w++(?: \w++)?) ?:)")
_OPENING = 30  # characters
_LONGEST_CREDIT = 100  # characters
_LONGEST_PHRASE = 5  # words
_CUES = phrases.PAYWALL_WORDS | phrases.CONSENT_WORDS | phrases.PROMOTION_WORDS


def is_phrase(all_words: list[str], stock: frozenset[str]) -> bool:
    """Whether the words are one of the phrases, a count aside."""
    return " ".join(filterfalse(str.isdigit, all_words)) in stock


def _opens_with(all_words: list[str], stock: frozenset[str], fewest: int = 1) -> bool:
    openings = list(accumulate(all_words[:_LONGEST_PHRASE], "{} {}".format))
    return not stock.isdisjoint(openings[fewest - 1 :])


def is_pointer(all_words: list[str], is_title: bool) -> bool:
    """Whether the words are a label such as "Read also".

    A title may go on: "More from the coast".
    """
    if is_phrase(all_words, phrases.POINTERS):
        return True
    return is_title and _opens_with(all_words, phrases.POINTERS, 2)


def is_call(text: str) -> bool:
    """Whether the text starts by asking something of the reader."""
    return _opens_with(words(text[:_OPENING]), phrases.CALLS)


def asks(text: str) -> bool:
    """Whether any of its sentences starts by asking something of the reader."""
    return any(map(is_call, _SENTENCE_START.findall(text)))


def has_speech(text: str) -> bool:
    return _SPEECH.search(text) is not None


def is_paywall_line(block: Block) -> bool:
    """Whether it says that the rest of this very article is for subscribers, or needs a login."""
    if "".join(block.words[:3]).isascii() and phrases.PAYWALL_WORDS.isdisjoint(block.words):
        return False  # as nearly all are, which spares the searches
    meanings = (gate_words.SUBSCRIBING, gate_words.THE_REST, gate_words.READING, gate_words.ARTICLE)
    subscribes, is_limited, *text = (one.search(f" {' '.join(block.words)} ") for one in meanings)
    return bool(subscribes and is_limited) and (any(text) or asks(block.text))


def opens_note(block: Block) -> bool:
    return _opens_with(words(block.text[: 2 * _OPENING]), phrases.NOTES)


def label_of(text: str) -> list[str]:
    """The few words that come before a colon or the like, at the start of the text."""
    label = _LABEL.match(text)
    return words(label[1]) if label else []


def has_credit(text: str) -> bool:
    """Whether the text is a picture's credit, or ends in one."""
    ending = text[-_LONGEST_CREDIT:]
    if ":" not in ending and "©" not in ending and "ⓒ" not in ending:
        return False
    return any(
        not name or is_phrase(words(name), phrases.CREDITS) for name in _CREDIT.findall(ending)
    )


def credits_someone(block: Block) -> bool:
    """Whether a short line is "By" and a name."""
    return _is_bare_line(block) and _BYLINE.match(block.text) is not None


def gives_date(block: Block, is_disputed: bool) -> bool:
    """Whether a short line is a date. If everyone has it, it must be labelled as the article's."""
    if not (_is_bare_line(block) and _DATE.search(block.text)):
        return False
    return not DATE_LABELS.isdisjoint(block.words[:2]) or (is_disputed and ": " not in block.text)


def _is_bare_line(block: Block) -> bool:
    return block.kind == "paragraph" and not (block.text.endswith(":") or ends_sentence(block.text))


def cues(all_words: list[str]) -> frozenset[str]:
    """The words of subscription, consent and promotion among them."""
    return _CUES.intersection(all_words)


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSING_MARKS).endswith(_STOPS)
