"""Walking the priority table for one article."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from article_md.metadata.cleaners import InvalidError, clean_date, clean_text
from article_md.metadata.priority import RULES, URL_HOST
from article_md.model.addresses import host_of
from article_md.model.article import Article, Value
from article_md.model.errors import ArticleError
from article_md.model.options import Options

_SET_BY_SITE_RULES = ("site_name", "language")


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
        if name in _SET_BY_SITE_RULES and (value := getattr(article.rules, name)):
            resolver.accept(name, "site_rules", value, value)
        else:
            resolver.resolve(name)
    fields = resolver.fields
    if "title" not in fields:
        raise ArticleError("missing_title", "No source gives a valid title")
    if "original_url" not in fields:
        raise ArticleError("missing_url", "No source gives an http(s) address with a host")
    metadata = Metadata(**fields, sources=resolver.winners)
    return Resolution(metadata, resolver.untidied_title, resolver.losers, tuple(resolver.warnings))


def address_of(article: Article) -> str | None:
    """The original address alone, for an article that may never be resolved."""
    return next((str(value) for _, value in Resolver(article).valid_values("original_url")), None)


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
        selected, any_valid = self.article.selected, False
        if name == "original_url" and self.article.selected_for_address is not None:
            selected = self.article.selected_for_address
        for source in _sources(name, selected):
            raw = self.article.values.get(source)
            if source == URL_HOST:
                raw = host_of(self.fields.get("original_url", ""))
            if raw is None:
                self.losers.append((name, source, "absent"))
                continue
            try:
                value = self._clean(name, raw)
                self.refuse_repeated_title(name, value)
            except InvalidError as invalid:
                self.losers.append((name, source, str(invalid)))
                if invalid.warning:
                    self.warnings.append(invalid.warning)
            else:
                any_valid = True
                yield source, value
        if name == "publish_date" and not any_valid and "unparsed_date" in self.warnings:
            yield from self._loose_dates()

    def _clean(self, name: str, raw: Value) -> Value:
        if name == "publish_date":
            return clean_date(raw, self.article.rules.zone)
        return RULES[name].clean(raw)

    def _loose_dates(self) -> Iterator[tuple[str, Value]]:
        """The sources that the strict rules passed over, but that have only one reading."""
        from article_md.metadata.loose_dates import read_loose_date

        rules = self.article.rules
        for loser in [loser for loser in self.losers if loser[0] == "publish_date"]:
            source = loser[1]
            try:
                text = clean_text(self.article.text(source))
            except InvalidError:
                continue
            if date := read_loose_date(text, rules.date_order, rules.zone):
                self.losers.remove(loser)
                self.warnings.remove("unparsed_date")
                yield source, date

    def refuse_repeated_title(self, name: str, value: Value) -> None:
        if name == "subtitle":
            titles = (self.untidied_title, self.fields.get("title", ""))
            if str(value).casefold() in map(str.casefold, titles):
                raise InvalidError("the same as the title")
