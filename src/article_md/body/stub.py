"""Telling a stub, such as a teaser or a caption, from the article that other extractions hold."""

from article_md.model.text import count_words, split_words

_LEAST_SHARED = 100
_STUB_SHARE = 0.25
_RUN = 3  # any two long texts share single words, but not runs of them


def outweighing_words(body_words: int, others: list[str]) -> int:
    """The words that both other extractions have, if they make the body a stub. Otherwise 0."""
    if len(others) < 2:
        return 0
    # Two bounds, the cheaper first: a word takes two bytes at least, with the space after it.
    shorter = min(others, key=len)
    if not _outweighs(len(shorter.encode()) // 2 + 1, body_words):
        return 0
    if not _outweighs(count_words(shorter), body_words):
        return 0
    first, second = map(_runs, others)
    common = set(first) & set(second)
    shared = min(_words_in(first, common), _words_in(second, common))
    return shared if _outweighs(shared, body_words) else 0


def _outweighs(shared: int, body_words: int) -> bool:
    return shared >= _LEAST_SHARED and body_words < _STUB_SHARE * shared


def _runs(text: str) -> list[int]:
    """A hash of the run of words that starts at each word."""
    words = split_words(text)
    return list(map(hash, zip(*(words[start:] for start in range(_RUN)), strict=False)))


def _words_in(runs: list[int], common: set[int]) -> int:
    words = end = 0
    for start, run in enumerate(runs):
        if run in common:
            words += start + _RUN - max(start, end)
            end = start + _RUN
    return words
