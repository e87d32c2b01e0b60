"""The image, link and title rules that every route follows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from selectolax.lexbor import LexborNode

from article_md.model.addresses import link_target, web_address
from article_md.model.body import Converted
from article_md.model.text import count_words, title_key


class PictureTidier(Protocol):
    def address(self, source: str) -> str | None: ...

    def all_stay(self, sources: list[str]) -> bool: ...


class Tidier(Protocol):
    """The points at which a route lets `--tidy` edit a body."""

    @property
    def pictures(self) -> PictureTidier: ...

    def edit_html(self, body: LexborNode, tags: set[str | None]) -> None: ...


@dataclass(frozen=True)
class Page:
    """What the rules need to know about the article."""

    url: str = "https://example.org/"
    titles: tuple[str, ...] = ()
    top_image: str | None = None
    tidier: Callable[["BodyRules"], Tidier] | None = None  # None for a faithful conversion
    authors: tuple[str, ...] = ()
    published: str = ""
    subtitle: str = ""


@dataclass
class BodyRules:
    """The rules' running state for one body."""

    page: Page
    images: set[str] = field(default_factory=set)
    images_dropped: int = 0
    warnings: list[str] = field(default_factory=list)
    base: str | None = None  # from the page's <base>, set before any link is resolved
    _targets: dict[str, str | None] = field(default_factory=dict)

    @cached_property
    def tidier(self) -> Tidier | None:
        return self.page.tidier(self) if self.page.tidier else None

    def keep_image(self, source: str) -> str | None:
        """The address to show, or None for an image that goes."""
        address = self.tidier.pictures.address(source) if self.tidier else web_address(source)
        if address and address not in self.images:
            self.images.add(address)
            return address
        self.images_dropped += 1
        return None

    def link(self, href: str) -> str | None:
        if href not in self._targets:  # the writer asks, and then the self-check
            self._targets[href] = link_target(href, self.base or self.page.url)
        return self._targets[href]

    def is_title(self, heading: str) -> bool:
        titles = self.page.titles
        return heading in titles or title_key(heading) in map(title_key, titles)

    def result(self, markdown: str, text: str, retention: float) -> Converted:
        warnings = (*self.warnings, "text_lost") if retention < 1 else tuple(self.warnings)
        images = len(self.images), self.images_dropped
        return Converted(markdown, text, count_words(text), retention, *images, warnings)
