"""Each site's suggestions: found in a sample of its articles, and tried on all of them."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from article_md.views.suggest.articles import Article
from article_md.views.suggest.index import Index, Site
from article_md.views.suggest.recurring import MIN_STORIES, recurring_passages
from article_md.views.suggest.stories import distinct_stories
from article_md.views.suggest.trial import Suggestion, Trial

_SAMPLE_ARTICLES, _SAMPLE_CHARACTERS = 2_000, 20_000_000
_PASSAGE_OVERHEAD = 100  # in characters, so that a body of tiny lines counts for its memory


class SiteSuggestions(NamedTuple):
    host: str
    articles: int
    suggestions: list[Suggestion]


def suggest(index: Index, show_done: Callable[[int], object]) -> Iterator[SiteSuggestions]:
    """The suggestions for each site. `show_done` is told how many documents have been read."""
    done = 0
    for site, articles, documents in index.sites():
        if articles >= MIN_STORIES:
            own = _counted(index.articles_of(site), done, show_done)
            if suggestions := _for_site(index, site, own):
                yield SiteSuggestions(site.host, articles, suggestions)
        done += documents
        show_done(done)


def _counted(
    articles: Iterator[Article], start: int, show_done: Callable[[int], object]
) -> Iterator[Article]:
    for done, article in enumerate(articles, start + 1):
        show_done(done)
        yield article


def _for_site(index: Index, site: Site, own: Iterator[Article]) -> list[Suggestion]:
    sample = _sample(own)
    recurring = recurring_passages(distinct_stories(sample))
    if not recurring:
        return []
    trial = Trial(recurring)
    for article in chain(sample, own):
        trial.add(article, is_counted=True)
    for article in index.articles_below(site):
        trial.add(article, is_counted=False)
    return trial.suggestions()


def _sample(articles: Iterator[Article]) -> list[Article]:
    """Takes the first ones, and leaves the rest."""
    sample, ids, size = [], set(), 0
    for article in articles:
        sample.append(article)
        ids.add(article.id)
        size += sum(len(passage.key) + _PASSAGE_OVERHEAD for passage in article.passages)
        if len(ids) == _SAMPLE_ARTICLES or size >= _SAMPLE_CHARACTERS:
            break
    return sample
