"""An article's body as Markdown, and how it came about."""

import hashlib
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Converted:
    """One field as Markdown, with the `text` that it shows and what the self-check found."""

    markdown: str
    text: str
    word_count: int
    text_retention: float
    images_kept: int = 0
    images_dropped: int = 0
    warnings: tuple[str, ...] = ()

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.markdown.encode()).hexdigest()


@dataclass(frozen=True)
class BlockChange:
    """A block that curating or a site rule dropped or added, with the `text` that it shows.

    `position` is the index of the body's top-level block that it is, or before which it stood.
    """

    added: bool
    extractor: str
    text: str
    reason: str
    position: int


@dataclass(frozen=True)
class Body:
    extractor: str
    field: str
    converted: Converted
    usable_extractors: list[str]
    warnings: tuple[str, ...]
    blocks_dropped: int = 0
    blocks_added: int = 0
    changes: tuple[BlockChange, ...] = ()
    passed_over: tuple[BlockChange, ...] = ()  # other extractions' blocks that were not added
    confidence: float | None = None
    doubts: tuple[str, ...] = ()  # why the confidence is low, in words
