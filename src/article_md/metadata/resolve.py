"""Walking the priority table for one article."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from article_md.addresses import host_of
from article_md.article import Article, Value
from article_md.errors import ArticleError
from article_md.metadata.cleaners import InvalidError
from article_md.metadata.priority import RULES, URL_HOST
from article_md.metadata.tidy import tidy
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
    resolver = _Resolver(article, options)
    for name in RULES:
        resolver.resolve(name)
    fields = resolver.fields
    if "title" not in fields:
        raise ArticleError("missing_title", "No source gives a valid title")
    if "original_url" not in fields:
        raise ArticleError("missing_url", "No source gives an http(s) address with a host")
    metadata = Metadata(**fields, sources=resolver.winners)
    return Resolution(metadata, resolver.untidied_title, resolver.losers, tuple(resolver.warnings))


class _Resolver:
    def __init__(self, article: Article, options: Options) -> None:
        self.article = article
        self.options = options
        self.fields: dict[str, Any] = {}
        self.winners: dict[str, str] = {}
        self.losers: list[tuple[str, str, str]] = []
        self.warnings: list[str] = []
        self.untidied_title = ""

    def resolve(self, name: str) -> None:
        for source in _sources(name, self.article.selected):
            raw = self.article.values.get(source)
            if source == URL_HOST:
                raw = host_of(self.fields.get("original_url", ""))
            if raw is None:
                self.losers.append((name, source, "absent"))
                continue
            try:
                self.fields[name] = self._cleaned(name, raw)
            except InvalidError as invalid:
                self.losers.append((name, source, str(invalid)))
                if invalid.warning:
                    self.warnings.append(invalid.warning)
            else:
                self.winners[name] = source
                return

    def _cleaned(self, name: str, raw: Value) -> Any:
        value = RULES[name].clean(raw)
        if name == "title":
            self.untidied_title = str(value)
        if self.options.tidies:
            value, warning = tidy(name, value, self.fields)
            self.warnings += filter(None, [warning])
        if name == "subtitle" and self._is_title(str(value)):
            raise InvalidError("the same as the title")
        return value

    def _is_title(self, text: str) -> bool:
        titles = (self.untidied_title, self.fields.get("title", ""))
        return text.casefold() in map(str.casefold, titles)
