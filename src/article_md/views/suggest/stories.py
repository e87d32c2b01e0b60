"""Telling different stories from copies of one, whose shared text is no evidence.

Two pages that are mostly sidebar share most of their text too. But each has its headline's words in
the rest, and a sidebar is seldom a run of prose.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from article_md.editing.folding import topic_words
from article_md.model.text import title_key
from article_md.views.suggest.articles import Article, Passage

_COMPARED = 3  # so that a line on every page does not make each pair worth comparing
_FEW_WORDS = 5
_PROSE_WORDS, _PROSE_PARAGRAPHS, _PROSE_SHARE = 15, 3, 0.6


def distinct_stories(articles: Iterable[Article]) -> list[Article]:
    stories: list[Article] = []
    first_seen_in: dict[str, list[int]] = defaultdict(list)
    for article in {article.id: article for article in articles}.values():
        words = {passage.key: passage.words for passage in article.passages}
        shared = Counter[int]()
        for key, count in words.items():
            for number in first_seen_in.get(key, ()):
                shared[number] += count
        likest = (stories[number] for number, _ in shared.most_common(_COMPARED))
        if any(_is_part_of(article, story) or _is_part_of(story, article) for story in likest):
            continue
        for key in words:
            if len(first_seen_in[key]) < _COMPARED:
                first_seen_in[key].append(len(stories))
        stories.append(article)
    return stories


def _is_part_of(article: Article, other: Article) -> bool:
    keys = {passage.key for passage in other.passages}
    shared = [passage for passage in article.passages if passage.key in keys]
    own = [passage for passage in article.passages if passage.key not in keys]
    own_words = _words(own) + article.other_words
    if _words(shared) <= own_words:
        return False
    if own_words < _FEW_WORDS or title_key(article.title) == title_key(other.title):
        return True
    prose = [p for p in shared if p.unit.kind == "paragraph" and p.words >= _PROSE_WORDS]
    if len(prose) >= _PROSE_PARAGRAPHS and _words(prose) >= _PROSE_SHARE * _words(shared + own):
        return True
    topic = topic_words(article.title)
    return len(topic & _topic(shared)) > len(topic & _topic(own))


def _words(passages: list[Passage]) -> int:
    return sum(passage.words for passage in passages)


def _topic(passages: list[Passage]) -> set[str]:
    return topic_words(" ".join(passage.unit.text for passage in passages if passage.words))
