"""Turn a crawled news article into Markdown.

The names exported here are the whole Python API of this package.
"""

from typing import Any

from article_md import stages
from article_md.document.converted import Document
from article_md.metadata.resolve import Metadata
from article_md.model.article import parse_json
from article_md.model.errors import ArticleError
from article_md.model.options import DEFAULTS, Options

__all__ = ["ArticleError", "Document", "Metadata", "Options", "convert_article"]


def convert_article(article: bytes | str | dict[str, Any], options: Options = DEFAULTS) -> Document:
    """Convert one article in memory, given as JSON text or as the parsed object.

    Raises:
        ArticleError: The article is rejected; `code` says why.
    """
    data = parse_json(article) if isinstance(article, bytes | str) else article
    valid = stages.validate(stages.Loaded(data, {}), options)
    return stages.convert(valid, stages.resolve(valid, options), options)
