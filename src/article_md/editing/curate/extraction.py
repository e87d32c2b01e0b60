"""One extractor's version of the article, converted only as far as its blocks are wanted."""

from functools import cached_property

from article_md.body.choose import fields_of, try_convert
from article_md.body.front_matter import without_front_matter
from article_md.body.markdown import convert_markdown
from article_md.body.markdown.budget import TooCostlyError
from article_md.body.markdown.indents import unindent_prose
from article_md.body.markdown.source import Source
from article_md.body.rules import BodyRules, Page
from article_md.editing.blocks import Block, split_blocks
from article_md.editing.curate.witness import Witness, fingerprint
from article_md.model.article import Article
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
        self.witness = Witness(fingerprint(self.text))
        self.size = len(self.witness.key)

    @cached_property
    def _conversion(self) -> tuple[str, Converted]:
        return try_convert(self._article, self.name, self._page) or ("", _NOTHING)

    @property
    def field(self) -> str:
        return self._conversion[0]

    @property
    def converted(self) -> Converted:
        return self._conversion[1]

    @cached_property
    def blocks(self) -> list[Block]:
        return split_blocks(self.converted.markdown)

    @property
    def is_markdown(self) -> bool:
        """Whether its blocks can be judged before they are converted."""
        return self.name == "trafilatura" and bool(self.source.strip())

    def unconverted_blocks(self) -> list[Block]:
        """The blocks of its Markdown as it came. Those that are kept must go through `convert`."""
        try:
            return split_blocks(
                unindent_prose(Source(without_front_matter(self.source).encode())).text
            )
        except TooCostlyError:
            return []

    def convert(self, blocks: list[Block], shown: set[str]) -> Converted:
        """`shown` is the addresses of the body's pictures so far, and gains those of the blocks."""
        markdown = "\n\n".join(block.markdown for block in blocks)
        return convert_markdown(markdown, BodyRules(self._page, images=shown))
