"""Walking the priority table for one article."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from article_md.metadata.cleaners import InvalidError, clean_date, clean_text
from article_md.metadata.dates import read_date
from article_md.metadata.loose_dates import read_loose_date
from article_md.metadata.priority import RULES, URL_HOST
from article_md.model.addresses import host_of
from article_md.model.article import Article, Value
from article_md.model.errors import ArticleError
from article_md.model.metadata import Metadata, Resolution

RULES_SOURCE = "site_rules"
_SET_BY_RULES = {"site_name", "language", "title", "subtitle", "authors", "publish_date"}


@cache
def _sources(name: str, extractor: str) -> list[str]:
    return RULES[name].sources_for(extractor)


def resolve_fields(resolver: "Resolver") -> Resolution:
    for name in RULES:
        if name in _SET_BY_RULES and getattr(resolver.article.rules, name) is not None:
            resolver.follow_rule(name)
        else:
            resolver.resolve(name)
    fields = resolver.fields
    if "title" not in fields:
        raise ArticleError("missing_title", "No source gives a valid title")
    if "original_url" not in fields:
        raise ArticleError("missing_url", "No source gives an http(s) address with a host")
    metadata = Metadata(**fields, sources=resolver.winners)
    title, warnings = resolver.untidied_title, tuple(resolver.warnings)
    return Resolution(metadata, title, resolver.losers, warnings, resolver.base)


def address_of(article: Article) -> str | None:
    """The original address alone, for an article that may never be resolved."""
    return next((str(value) for _, value in Resolver(article).valid_values("original_url")), None)


class Resolver:
    """Gives each field its first valid source, and records why those before it lost."""

    def __init__(self, article: Article) -> None:
        self.article = article
        self.fields: dict[str, Any] = {}
        self.winners: dict[str, str] = {}
        self.losers: list[tuple[str, str, str]] = []
        self.warnings: list[str] = []
        self.untidied_title = ""
        self.base: str | None = None

    def resolve(self, name: str) -> None:
        for source, value in self.valid_values(name):
            self.accept(name, source, value, value)
            return

    def follow_rule(self, name: str) -> None:
        """Take the field from the site rules, where an empty value removes it."""
        rules = self.article.rules
        value = replaced = getattr(rules, name)
        if name == "authors":
            value = list(value)
        elif name == "publish_date":
            value = read_date(value, zone=rules.zone)
        elif name == "title":  # the body may still open with the title that is being corrected
            replaced = next((title for _, title in self.valid_values(name)), value)
        if value:
            self.accept(name, RULES_SOURCE, value, replaced)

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
