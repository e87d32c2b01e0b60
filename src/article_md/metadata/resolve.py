"""Walking the priority table for one article."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from article_md.addresses import host_of
from article_md.article import Article, Value
from article_md.errors import ArticleError
from article_md.metadata.cleaners import InvalidError
from article_md.metadata.priority import RULES, URL_HOST
from article_md.options import Options


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """An article's resolved fields. `sources` names the input key that supplied each."""

    title: str
    original_url: str
    subtitle: str | None = None
    authors: list[str] = field(default_factory=list)
    publish_date: str | None = None
    site_name: str | None = None
    categories: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    language: str | None = None
    top_image: str | None = None
    sources: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Resolution:
    """The metadata, and how it came about: `losers` is (field, source, why it lost)."""

    metadata: Metadata
    untidied_title: str
    losers: list[tuple[str, str, str]]
    warnings: tuple[str, ...]


@cache
def _sources(name: str, extractor: str) -> list[str]:
    return RULES[name].sources_for(extractor)


def resolve_fields(article: Article, options: Options) -> Resolution:
    resolver = _resolver_for(article, options)
    for name in RULES:
        resolver.resolve(name)
    fields = resolver.fields
    if "title" not in fields:
        raise ArticleError("missing_title", "No source gives a valid title")
    if "original_url" not in fields:
        raise ArticleError("missing_url", "No source gives an http(s) address with a host")
    metadata = Metadata(**fields, sources=resolver.winners)
    return Resolution(metadata, resolver.untidied_title, resolver.losers, tuple(resolver.warnings))


def _resolver_for(article: Article, options: Options) -> "Resolver":
    if not options.tidies:
        return Resolver(article)
    # Imported late, so that a plain conversion does not load the editing libraries.
    from article_md.editing.metadata.resolver import EditingResolver

    return EditingResolver(article, options.curate)


class Resolver:
    """Gives each field its first valid source, and records why those before it lost."""

    def __init__(self, article: Article) -> None:
        self.article = article
        self.fields: dict[str, Any] = {}
        self.winners: dict[str, str] = {}
        self.losers: list[tuple[str, str, str]] = []
        self.warnings: list[str] = []
        self.untidied_title = ""

    def resolve(self, name: str) -> None:
        for source, value in self.valid_values(name):
            self.accept(name, source, value, value)
            return

    def accept(self, name: str, source: str, value: Value, untidied: Value) -> None:
        self.fields[name] = value
        self.winners[name] = source
        if name == "title":
            self.untidied_title = str(untidied)

    def valid_values(self, name: str) -> Iterator[tuple[str, Value]]:
        """Each valid source and its value, in order. The invalid ones passed become losers."""
        for source in _sources(name, self.article.selected):
            raw = self.article.values.get(source)
            if source == URL_HOST:
                raw = host_of(self.fields.get("original_url", ""))
            if raw is None:
                self.losers.append((name, source, "absent"))
                continue
            try:
                value = RULES[name].clean(raw)
                self.refuse_repeated_title(name, value)
            except InvalidError as invalid:
                self.losers.append((name, source, str(invalid)))
                if invalid.warning:
                    self.warnings.append(invalid.warning)
            else:
                yield source, value

    def refuse_repeated_title(self, name: str, value: Value) -> None:
        if name == "subtitle":
            titles = (self.untidied_title, self.fields.get("title", ""))
            if str(value).casefold() in map(str.casefold, titles):
                raise InvalidError("the same as the title")
