"""Which crawls of an article give way to another, for `--newest-per-url`."""

from collections import defaultdict
from collections.abc import Iterable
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
    """Among the catalog's entries for one article, each of which has a document."""
    groups: list[list[Row]] = []  # the crawls of one text, with the best first
    groups_by_hash = defaultdict[int, list[int]](list)
    for crawl in sorted(crawls, key=_rank, reverse=True):
        hashes = hashes_in(crawl["text_signature"] or "")
        near = {n for value in hashes for n in groups_by_hash[value][-_MOST_COMPARED_PER_HASH:]}
        number = next((n for n in sorted(near) if _is_same(groups[n][0], crawl)), len(groups))
        if number == len(groups):
            groups.append([])
        group = groups[number]
        is_best = not group or _has_what_a_later_one_lost(crawl, group[0])
        group.insert(0 if is_best else len(group), crawl)
        if is_best:
            for value in hashes:
                groups_by_hash[value].append(number)
    # One file that was run under two input roots has two entries, and is not its own rival.
    losers = [
        (crawl, best)
        for best, *others in groups
        for crawl in others
        if crawl["input_path"] != best["input_path"]
    ]
    return Contest([group[0] for group in groups], losers)


def _rank(crawl: Row) -> tuple[Any, ...]:
    crawled_at = crawl["crawled_at"] or crawl["first_seen_at"]
    entry = crawl["first_seen_sequence"] or 0, crawl["first_seen_line"] or 0
    return _is_sound(crawl), crawled_at, crawl["modified_at"] or crawled_at, entry


def _is_sound(crawl: Row) -> bool:
    """An approval is for every crawl, so it does not say which of them is the good one."""
    return _DOUBTS.isdisjoint(crawl["warnings"] or ())


def _has_what_a_later_one_lost(crawl: Row, later: Row) -> bool:
    is_as_sound = _is_sound(crawl) or not _is_sound(later)
    return is_as_sound and has_shrunk(crawl["word_count"] or 0, later["word_count"] or 0)


def _is_same(one: Row, other: Row) -> bool:
    has_same_title = one["title"] == other["title"]
    return is_same_text(one["text_signature"], other["text_signature"], has_same_title)
