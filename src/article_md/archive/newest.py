"""Which crawls of an article give way to another, for `--newest-per-url`."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from article_md.archive.protection import has_shrunk
from article_md.archive.rows import Row
from article_md.archive.signature import hashes_in, is_same_text

_DOUBTS = {"short_body", "doubtful_body"}
# Thousands of stories may share a home page's address and its footer.
_MOST_COMPARED_PER_HASH = 20


class Contest(NamedTuple):
    """The crawls that stay, one for each text, and each of the others with the one that beat it."""

    winners: list[Row]
    losers: list[tuple[Row, Row]]


def contest(crawls: Iterable[Row]) -> Contest:
    """Among one article's entries. Those that gave way before only show how long the text was."""
    found = Contest([], [])
    for same_text in _by_text(crawls):
        live = [crawl for crawl in same_text if not crawl["superseded_by"]]
        best = max(live, key=partial(_rank, longest=[_most_words(same_text), _most_words(live)]))
        found.winners.append(best)
        # One file that was run under two input roots has two entries, and is not its own rival.
        found.losers.extend((c, best) for c in live if c["input_path"] != best["input_path"])
    return found


def _by_text(crawls: Iterable[Row]) -> list[list[Row]]:
    """A crawl joins the first group that has a later crawl of its text."""
    groups: list[list[Row]] = []
    by_hash = defaultdict[int, list[tuple[int, int]]](list)  # places in `groups`
    for crawl in sorted(crawls, key=lambda c: (not c["superseded_by"], _time(c)), reverse=True):
        hashes = hashes_in(crawl["text_signature"] or "")
        near = {place for value in hashes for place in by_hash[value][-_MOST_COMPARED_PER_HASH:]}
        same = (number for number, at in sorted(near) if _is_same(groups[number][at], crawl))
        if (number := next(same, len(groups))) == len(groups):
            if crawl["superseded_by"]:
                continue
            groups.append([])
        # A later crawl's place is enough, unless this one shows much more of the text.
        if not groups[number] or has_shrunk(_words(crawl), _words(groups[number][0])):
            for value in hashes:
                by_hash[value].append((number, len(groups[number])))
        groups[number].append(crawl)
    return groups


def _rank(crawl: Row, longest: Iterable[int]) -> tuple[Any, ...]:
    is_whole = [not has_shrunk(words, _words(crawl)) for words in longest]
    return _is_sound(crawl), is_whole, _time(crawl)


def _time(crawl: Row) -> tuple[Any, ...]:
    crawled_at = crawl["crawled_at"] or crawl["first_seen_at"]
    entry = crawl["first_seen_sequence"] or 0, crawl["first_seen_line"] or 0
    return crawled_at, crawl["modified_at"] or crawled_at, entry


def _is_sound(crawl: Row) -> bool:
    """An approval is for every crawl, so it does not say which of them is the good one."""
    return _DOUBTS.isdisjoint(crawl["warnings"] or ())


def _most_words(crawls: list[Row]) -> int:
    return max(map(_words, [crawl for crawl in crawls if _is_sound(crawl)] or crawls))


def _words(crawl: Row) -> int:
    return crawl["word_count"] or 0


def _is_same(one: Row, other: Row) -> bool:
    has_same_title = one["title"] == other["title"]
    return is_same_text(one["text_signature"], other["text_signature"], has_same_title)
