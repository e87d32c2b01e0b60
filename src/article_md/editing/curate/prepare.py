"""Laying out the three extractions for judging."""

from dataclasses import replace

from article_md.body.rules import Page
from article_md.editing.curate.align import align
from article_md.editing.curate.consensus import find_consensus
from article_md.editing.curate.context import Context
from article_md.editing.curate.dependents import mark_captions
from article_md.editing.curate.extraction import Extraction
from article_md.editing.curate.markup import Markup
from article_md.editing.curate.reasons import TIDY_REASONS
from article_md.editing.curate.topic import Topic
from article_md.editing.tidy.lines import find_strikes
from article_md.model.article import Article
from article_md.model.options import EXTRACTORS

_SUMMARIES = ("trafilatura.description", "newspaper4k.meta_description")


def prepare(article: Article, page: Page, start: str | None = None) -> Context | None:
    """The aligned and tidied blocks with their context, or None if no extraction has text."""
    markup = Markup()
    pages = {"readability": replace(page, tidier=markup.tidier)}
    extractions = [Extraction(article, name, pages.get(name, page)) for name in EXTRACTORS]
    topic = Topic(page.titles, max(map(article.text, _SUMMARIES), key=len))
    consensus = find_consensus([one for one in extractions if one.size], topic, start)
    if consensus is None:
        return None
    candidates = align(consensus, page.top_image)
    strikes = find_strikes([one.block for one in candidates], page)
    for one in candidates:
        if (warning := strikes.get(one.block)) in TIDY_REASONS:
            one.dropped, one.warning = TIDY_REASONS[warning], warning
    mark_captions(candidates, markup)
    return Context(candidates, consensus, topic, page, markup)
