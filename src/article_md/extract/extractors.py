"""The three extractors, called so that none of them fetches anything."""

import logging
import warnings
from collections.abc import Callable
from typing import Any

with warnings.catch_warnings(record=True):  # such as that NLTK is missing, which we do not use
    import newspaper
    import readability
    import trafilatura

Block = dict[str, Any]

# They would print tracebacks that name no page. A failure goes into its block instead.
# Only a worker imports this module.
logging.captureWarnings(True)
logging.disable()


def _with_trafilatura(html: str, url: str | None) -> Block:
    found = trafilatura.extract_metadata(html, url)
    markdown = trafilatura.extract(
        html, url, output_format="markdown", include_links=True, include_comments=False
    )
    fields = (
        *("title", "description", "author", "date", "sitename"),
        *("categories", "tags", "image", "url"),
    )
    return {field: getattr(found, field) for field in fields} | {"markdown": markdown}


def _with_newspaper4k(html: str, url: str | None) -> Block:
    page = newspaper.Article(url or "", fetch_images=False)
    page.download(input_html=html)
    page.parse()  # and not nlp(), which downloads NLTK's data
    fields = (
        *("article_html", "text", "title", "meta_description", "authors", "meta_site_name"),
        *("meta_keywords", "meta_lang", "top_image", "canonical_link"),
    )
    return {field: getattr(page, field) for field in fields} | {
        "publish_date": page.publish_date and page.publish_date.isoformat(),
        "tags": sorted(page.tags or ()),
    }


def _with_readability(html: str, url: str | None) -> Block:
    page = readability.Document(html, url=url)
    return {"title": page.short_title(), "cleaned_html": page.summary(html_partial=True)}


# Each with the key of its body.
_EXTRACTORS: dict[str, tuple[Callable[[str, str | None], Block], str]] = {
    "trafilatura": (_with_trafilatura, "markdown"),
    "newspaper4k": (_with_newspaper4k, "article_html"),
    "readability": (_with_readability, "cleaned_html"),
}


def extract(html: str, url: str | None) -> dict[str, Any]:
    """Each extractor's block. The first that finds a body is the selected one."""
    blocks: dict[str, Block] = {}
    for name, (extractor, _) in _EXTRACTORS.items():
        try:
            blocks[name] = extractor(html, url)
        except Exception as error:  # the other two may still succeed
            blocks[name] = {"error": " ".join(f"{type(error).__name__}: {error}".split())[:300]}
    with_body = (name for name, (_, body) in _EXTRACTORS.items() if blocks[name].get(body))
    return {"selected_extractor": next(with_body, "trafilatura"), **blocks}
