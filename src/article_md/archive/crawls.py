"""The one rule for a later crawl, whatever its file is called and whenever it arrives.

The crawls of a page are taken in the order in which they were made, and `fate_of` decides each.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple
from zlib import crc32

from article_md.archive.rows import Row
from article_md.archive.signature import hashes_in, is_same_text
from article_md.model.rules import Rules
from article_md.model.text import title_key

Fate = Literal["dismissed", "same", "doubtful", "another_article", "cut", "differs", "live"]
Order = tuple[datetime, datetime, int, int]

UNSOUND = {"short_body", "doubtful_body", "truncated", "not_an_article"}
_SHORTER_BY_SHARE, _SHORTER_BY_WORDS = 0.2, 50
# Thousands of articles may share a home page's address and its footer.
_MOST_COMPARED_PER_HASH = 20
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class Crawl(NamedTuple):
    """One version of a page. `order` is that of the last crawl that gave it."""

    version: str
    order: Order
    words: int
    is_sound: bool
    is_chosen: bool = False  # by an editor
    headline: int = 0
    signature: str = ""
    input_names: frozenset[str] = frozenset()
    is_comparable: bool = True  # false if other options made it, so that it cannot come back
    is_dismissed: bool = False


@dataclass
class Article:
    """The crawls of one article so far. `fullest` counts the words of its fullest sound one."""

    live: Crawl
    fullest: int = 0
    is_contradicted: bool = False  # by a later crawl that says something else in fewer words
    crawls: list[Crawl] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.fullest = max(self.fullest, self.live.words)

    def take(self, later: Crawl, fate: Fate) -> None:
        self.crawls.append(later)
        self.is_contradicted |= fate == "differs"
        if fate == "live" and later.is_comparable:
            starts_anew = later.is_chosen or later.is_sound > self.live.is_sound
            self.fullest = later.words if starts_anew else max(self.fullest, later.words)
            self.live, self.is_contradicted = later, False


IsOpening = Callable[[Crawl, Crawl], bool]


def fate_of(later: Crawl, article: Article, is_related: bool, is_opening: IsOpening) -> Fate:
    """The first row that fits decides. All but `another_article` and `live` hold the crawl back.

    `is_related` says that it has the article's headline, its text or its file name.
    """
    live = article.live
    if later.is_dismissed:
        return "dismissed"
    if later.version == live.version:
        return "same"
    if live.is_sound and not later.is_sound and not later.is_chosen:
        return "doubtful"
    if not is_related:
        return "another_article"
    if later.is_chosen or later.is_sound > live.is_sound:
        return "live"
    if is_much_shorter(later.words, article.fullest):
        return "cut" if is_opening(later, live) else "differs"
    return "live"


def is_much_shorter(words: int, fullest: int) -> bool:
    """By a fifth and by 50 words, so that 640 words are much shorter than 800, and 641 are not."""
    return fullest - words >= max(_SHORTER_BY_SHARE * fullest, _SHORTER_BY_WORDS)


def articles_among(crawls: Iterable[Crawl], is_opening: IsOpening) -> list[Article]:
    """The articles that a page's crawls are of, each with its live crawl, the oldest first."""
    articles: list[Article] = []
    kin = _Kin()
    latest: Article | None = None
    for crawl in sorted(crawls, key=lambda crawl: (crawl.is_dismissed, crawl.order, crawl.version)):
        related = kin.article_of(crawl)
        article = related or latest
        fate = fate_of(crawl, article, bool(related), is_opening) if article else "another_article"
        if fate == "another_article" or article is None:
            if crawl.is_dismissed or not crawl.is_comparable:
                continue
            articles.append(article := Article(crawl))
        article.take(crawl, fate)
        if related or fate == "another_article":
            kin.add(crawl, article)
            latest = article if article.live.is_sound or not latest else latest
    return articles


def crawl_of(row: Row) -> Crawl:
    """The crawl that a catalog row, a worker's row or a kept version describes."""
    facts = row if "is_sound" in row else row | facts_of(row)
    crawled_at = row.get("last_crawled_at") or row.get("crawled_at") or _LONG_AGO
    place = row.get("first_seen_sequence") or 0, row.get("first_seen_line") or 0
    return Crawl(
        version=row["version"] or "",
        order=(crawled_at, row.get("last_modified_at") or crawled_at, *place),
        words=row["word_count"] or 0,
        is_sound=facts["is_sound"],
        is_chosen=bool(row.get("is_chosen")),
        headline=facts["headline"],
        signature=row.get("text_signature") or "",
        input_names=frozenset([row["input_name"]]),
    )


def as_decided(crawl: Crawl, rules: Rules) -> Crawl:
    if crawl.version in rules.dismissed:
        return crawl._replace(is_dismissed=True)
    return crawl._replace(is_chosen=True, is_sound=True) if rules.chooses(crawl.version) else crawl


def facts_of(row: Row) -> Row:
    """Whether a crawl is sound, and a hash of its title. Both may outlive a takedown."""
    return {
        "is_sound": UNSOUND.isdisjoint(row["warnings"] or ()),
        "headline": crc32(title_key(row["title"] or "").encode(errors="replace")),
    }


def as_one(crawls: list[Crawl]) -> Crawl:
    """Several crawls of one version as one, with the first one's text and the last one's time."""
    return crawls[0]._replace(
        order=max(crawl.order for crawl in crawls),
        is_chosen=any(crawl.is_chosen for crawl in crawls),
        input_names=frozenset[str]().union(*(crawl.input_names for crawl in crawls)),
    )


def _labels_of(crawl: Crawl) -> list[str | int]:
    return [*sorted(crawl.input_names), crawl.headline]


class _Kin:
    """Finds the article that has a crawl's file name, headline or text."""

    def __init__(self) -> None:
        self._by_label: dict[str | int, Article] = {}
        self._by_hash = defaultdict[int, list[tuple[Crawl, Article]]](list)

    def article_of(self, crawl: Crawl) -> Article | None:
        for label in _labels_of(crawl):
            if label in self._by_label:
                return self._by_label[label]
        near = {
            other.version: (other, article)
            for value in hashes_in(crawl.signature)
            for other, article in self._by_hash[value][-_MOST_COMPARED_PER_HASH:]
        }
        same = (
            s for other, s in near.values() if is_same_text(other.signature, crawl.signature, False)
        )
        return next(same, None)

    def add(self, crawl: Crawl, article: Article) -> None:
        for label in _labels_of(crawl):
            self._by_label.setdefault(label, article)
        for value in hashes_in(crawl.signature):
            self._by_hash[value].append((crawl, article))
