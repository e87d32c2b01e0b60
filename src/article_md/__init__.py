"""Turn a crawled news article into Markdown.

The names exported here are the whole Python API of this package.
"""

from typing import Any

from article_md.model.article import parse_json
from article_md.model.document import Document
from article_md.model.draft import Draft
from article_md.model.errors import ArticleError
from article_md.model.metadata import Metadata
from article_md.model.options import DEFAULTS, LoadedOptions, Options
from article_md.options import load_options

__all__ = [
    "ArticleError",
    "Document",
    "Draft",
    "Metadata",
    "Options",
    "convert_article",
    "load_options",
]


def convert_article(
    article: bytes | str | dict[str, Any], options: Options | LoadedOptions = DEFAULTS
) -> Document:
    """Convert one article in memory, given as JSON text or as the parsed object.

    Raises:
        ArticleError: The article is rejected; `code` says why.
        ValueError: The template, the site rules or a step cannot be used.
    """
    # Imported late, so that a command that converts nothing does not load the converter.
    from article_md import stages

    options = load_options(options)
    data = parse_json(article) if isinstance(article, bytes | str) else article
    valid = stages.validate(stages.Loaded(data, {}), options)
    return stages.convert(valid, stages.resolve(valid, options), options)
