"""Everything that is known about a block besides its own text."""

from dataclasses import dataclass
from functools import cached_property

from article_md.body.rules import Page
from article_md.editing.curate.blocks import Block
from article_md.editing.curate.extraction import Extraction
from article_md.editing.curate.markup import Markup
from article_md.editing.curate.topic import Topic
from article_md.editing.curate.witness import fingerprint
from article_md.editing.curate.wording import has_credit
from article_md.model.addresses import host_of

LONGEST_CAPTION = 300  # of those that the page does not mark


@dataclass(frozen=True)
class Evidence:
    """`jury` is the extractions that tell the same story as `base`, the one started from."""

    base: Extraction
    jury: list[Extraction]
    markup: Markup
    topic: Topic
    page: Page

    def votes(self, block: Block) -> int:
        """How many extractions have the block's text, besides its own."""
        votes = 0
        for one in (self.base, *self.jury):
            if one.name != block.extractor and block.key and one.witness.has(block.key):
                votes += 1
        return votes

    def is_caption(self, block: Block) -> bool:
        if not block.key or block.kind in ("table", "code"):
            return False
        if block.kind == "paragraph" and block.size < LONGEST_CAPTION and has_credit(block.text):
            return True
        return self.markup.is_caption(block.key)

    def was_tidied_away(self, key: bytes) -> bool:
        """Whether text that the starting blocks lack went on purpose, as hidden text does."""
        if key in self._title_keys:
            return True
        return self.base.name == "readability" and self.base.witness.has(key)

    @cached_property
    def _title_keys(self) -> set[bytes]:
        return {fingerprint(title) for title in self.page.titles}

    def is_on_page(self, address: str) -> bool:
        return address.partition("#")[0] == self.page.url.partition("#")[0] and "#" in address

    def is_on_site(self, address: str) -> bool:
        here, there = _site(self.page.url), _site(address)
        return here.endswith(there) or there.endswith(here)


def _site(address: str) -> str:
    return "." + (host_of(address) or "").removeprefix("www.")
