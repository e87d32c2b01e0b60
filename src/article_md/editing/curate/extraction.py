"""One extractor's version of the article, converted only if its blocks are wanted."""

from functools import cached_property

from article_md.body.choose import fields_of, try_convert
from article_md.body.rules import Page
from article_md.editing.curate.blocks import Block, split_blocks
from article_md.editing.curate.witness import Witness, fingerprint
from article_md.model.article import Article, Value
from article_md.model.body import Converted

_STUB = 200  # characters
_NOTHING = Converted("", "", 0, 1.0)


class Extraction:
    """`source` is the primary field as it came, and `text` the plain text."""

    def __init__(self, article: Article, name: str, page: Page) -> None:
        self.name = name
        self._article = article
        self._page = page
        self.source, self.text = (article.text(f"{name}.{field}") for field in fields_of(name))
        if len(self.text.strip()) < _STUB:  # it may be missing, or stand for a longer primary field
            self.text = self.converted.text
        key = fingerprint(self.text)
        self.witness = Witness(key)
        self.size = len(key)

    @cached_property
    def _conversion(self) -> tuple[str, Converted]:
        return try_convert(self._article, self.name, self._page) or ("", _NOTHING)

    @property
    def field(self) -> str:
        return self._conversion[0]

    @property
    def converted(self) -> Converted:
        return self._conversion[1]

    @property
    def is_intact(self) -> bool:
        """Whether the primary field was converted with none of its markup left out."""
        is_primary = self.field == fields_of(self.name)[0]
        return is_primary and "plain_conversion" not in self.converted.warnings

    @cached_property
    def blocks(self) -> list[Block]:
        return split_blocks(self.converted.markdown, self.name)

    def with_source(self, source: str) -> "Extraction":
        """The same extraction with only this much of its primary field."""
        values: dict[str, Value] = {f"{self.name}.{fields_of(self.name)[0]}": source}
        return Extraction(Article(self.name, values), self.name, self._page)
