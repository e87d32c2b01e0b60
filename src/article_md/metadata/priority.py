"""The priority table: where each field is looked for, in order."""

from collections.abc import Callable
from dataclasses import dataclass

from article_md.metadata.cleaners import (
    clean_address,
    clean_authors,
    clean_date,
    clean_list,
    clean_text,
)
from article_md.model.article import Value

# Not a key of the input: it is worked out from the original_url that won.
URL_HOST = "original_url.host"


@dataclass(frozen=True)
class Rule:
    """A field's sources in `order`.

    `SELECTED` there stands for the extractor's own, in `selected`.
    """

    clean: Callable[[Value], Value]
    order: tuple[str, ...]
    selected: tuple[str, ...] = ()

    def sources_for(self, extractor: str) -> list[str]:
        own = next((name for name in self.selected if name.startswith(extractor)), None)
        names = (own if name == SELECTED else name for name in self.order)
        return list(dict.fromkeys(name for name in names if name))


SELECTED = "{selected}"
_TITLES = ("newspaper4k.title", "trafilatura.title", "readability.title")
_URLS = ("trafilatura.canonical_url", "newspaper4k.canonical_link")
_SUBTITLES = ("trafilatura.description", "newspaper4k.meta_description")
_AUTHORS = ("newspaper4k.authors", "trafilatura.author", "readability.author")
_DATES = ("newspaper4k.publish_date", "trafilatura.date")
_SITES = ("trafilatura.sitename", "newspaper4k.meta_site_name")
_TAGS = ("trafilatura.tags", "newspaper4k.tags")
_LANGUAGES = ("trafilatura.language", "newspaper4k.meta_lang")
_IMAGES = ("newspaper4k.top_image", "trafilatura.image")

# A field may depend on those above it: the site on the address, the subtitle on the title.
RULES = {
    "original_url": Rule(
        clean_address, ("input_meta.url", "crawled_url", SELECTED, *_URLS, "newspaper4k.url"), _URLS
    ),
    "site_name": Rule(clean_text, (SELECTED, *_SITES, "trafilatura.hostname", URL_HOST), _SITES),
    "title": Rule(clean_text, (SELECTED, "input_meta.titulo", "page_title", *_TITLES), _TITLES),
    "subtitle": Rule(clean_text, (SELECTED, *_SUBTITLES, "input_meta.subtitulo"), _SUBTITLES),
    "authors": Rule(clean_authors, (SELECTED, *_AUTHORS), _AUTHORS),
    "publish_date": Rule(clean_date, (SELECTED, *_DATES, "input_meta.quando_publicado"), _DATES),
    "categories": Rule(clean_list, ("trafilatura.categories",)),
    "tags": Rule(clean_list, (SELECTED, *_TAGS, "newspaper4k.meta_keywords"), _TAGS),
    "keywords": Rule(clean_list, ("newspaper4k.keywords", "newspaper4k.meta_keywords")),
    "language": Rule(clean_text, (SELECTED, *_LANGUAGES), _LANGUAGES),
    "top_image": Rule(clean_address, (SELECTED, *_IMAGES), _IMAGES),
}
