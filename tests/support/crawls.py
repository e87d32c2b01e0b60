"""The articles of the archive's model: crawls, their documents, and what a file says."""

import json
import re
from functools import cache
from typing import NamedTuple

from article_md import Options, convert_article
from support.articles import prose

RULE = "\n\n---\n\n"


def address_of(page):
    return f"https://diario.example/cidade/{page}"


def corrected_title(page):
    return f"Corrected news of the {page}"


class Crawl(NamedTuple):
    """One visit to a page. Its kind is whole, amp, paywalled, error or broken."""

    page: str
    kind: str = "whole"
    revision: int = 0
    time: int = 0

    @property
    def story(self):
        """Crawls with the same story have the same text, but for a revision or a paywall."""
        return "not found" if self.kind == "error" else self.page

    @property
    def is_short(self):
        return self.kind in ("paywalled", "error")

    @property
    def title(self):
        return "Page not found" if self.kind == "error" else f"News of the {self.page}"

    @property
    def author(self):
        return f"Rita {self.page.title()}son"

    @property
    def body(self):
        if self.kind == "error":
            return prose("not found", 15)
        return f"{prose(self.page, 40 if self.is_short else 150)} Revision {self.revision}."

    @property
    def text(self):
        return Text(self.page, self.body)

    def data(self, title=None):
        address = address_of(self.page)
        block = {"title": title or self.title, "text": self.body, "canonical_link": address}
        block |= {"authors": [self.author], "publish_date": "2026-05-28T09:30:00+01:00"}
        return {
            "selected_extractor": "newspaper4k",
            "crawled_url": f"{address}/amp" if self.kind == "amp" else address,
            "crawled_at": 1_780_000_000 + self.time,
            "newspaper4k": block,
        }

    def file(self):
        return b'{"selected_extr' if self.kind == "broken" else json.dumps(self.data()).encode()


def words_of(page):
    """What only this article has: its titles, its author and its opening."""
    crawl = Crawl(page)
    return [crawl.title, corrected_title(page), crawl.author, crawl.body[:30]]


class Document(NamedTuple):
    crawl: Crawl
    title: str
    content: bytes


@cache
def document_of(crawl, title, template):
    """The conversion of one article is not what the model checks, so it is the product's."""
    markdown = convert_article(crawl.data(title), Options(template=template)).markdown
    return Document(crawl, title, markdown.encode())


def version_of(crawl):
    return convert_article(crawl.data(), Options()).version


class Text(NamedTuple):
    """What a file says, whatever its template, title rule and line ends. Notes have no page."""

    page: str | None
    body: str

    @property
    def is_short(self):
        return len(self.body.split()) < 150


def text_in(file):
    header, _, body = with_lf(file).decode().rpartition(RULE)
    source = re.search(address_of(r"(\w+)"), header)
    return Text(source and source[1], body.strip())


def is_amp(file):
    """Such a document names its own address, and only its input names the article's."""
    return b"/amp)" in (file or b"")


def with_lf(file):
    return (file or b"").replace(b"\r\n", b"\n")
