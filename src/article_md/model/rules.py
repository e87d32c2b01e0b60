"""The rules of each host and article, and which of them apply to an article."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo

from article_md.model.addresses import host_key

Table = dict[str, Any]

ADDING_UP = {"drop", "dismissed"}  # the lists that a later table adds to


@dataclass(frozen=True)
class Rules:
    """The rules in force for one article. An empty subtitle, date or list of authors removes it."""

    extractor: str | None = None
    site_name: str | None = None
    language: str | None = None
    timezone: str | None = None
    date_order: str | None = None
    drop: tuple[str, ...] = ()
    exclude: bool = False
    title: str | None = None
    subtitle: str | None = None
    authors: tuple[str, ...] | None = None
    publish_date: str | None = None
    approved: bool | tuple[str, ...] = False  # true for whichever version is live
    dismissed: tuple[str, ...] = ()

    def approves(self, version: str | None) -> bool:
        return self.approved is True or self.chooses(version)

    def chooses(self, version: str | None) -> bool:
        """Whether it approves this version by name, which alone has a say in what is live."""
        return isinstance(self.approved, tuple) and version in self.approved

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    @property
    def without_corrections(self) -> "Rules":
        return replace(self, title=None, subtitle=None, authors=None, publish_date=None, drop=())

    @property
    def corrects_header(self) -> bool:
        return (self.title, self.subtitle, self.authors, self.publish_date) != (None,) * 4

    @cached_property
    def digest(self) -> str | None:
        """A digest of what the rules say, however their file is written."""
        given = {
            field.name: value
            for field in fields(self)
            if (value := getattr(self, field.name)) != field.default
        }
        return sha256(json.dumps(given).encode()).hexdigest()[:16] if given else None


NO_RULES = Rules()


class SiteRules:
    """Every table of a rules file. Not a dataclass, which Prefect would walk for each task.

    `host_tables` and `article_tables` give each table's name as written, by host key and by id.
    """

    def __init__(self) -> None:
        self.host_tables: dict[str, str] = {}
        self.article_tables: dict[str, str] = {}
        self._hosts: dict[str, Table] = {}
        self._articles: dict[str, Table] = {}

    def add_host(self, key: str, name: str, table: Table) -> None:
        self.host_tables.setdefault(key, name)
        self._hosts[key] = _merged(self._hosts.get(key, {}), table)

    def takedowns(self) -> set[str]:
        """The key of each host and the id of each article that is excluded."""
        tables = self._hosts | self._articles
        return {key for key, table in tables.items() if table.get("exclude")}

    def decisions(self) -> dict[str, str]:
        """By article id, a digest of the versions that its table approves or dismisses."""
        named = {
            key: (table.get("approved"), table.get("dismissed"))
            for key, table in self._articles.items()
            if isinstance(table.get("approved"), tuple) or table.get("dismissed")
        }
        return {key: sha256(repr(each).encode()).hexdigest()[:8] for key, each in named.items()}

    def add_article(self, article_id: str, name: str, table: Table) -> None:
        self.article_tables.setdefault(article_id, name)
        self._articles[article_id] = _merged(self._articles.get(article_id, {}), table)

    def extend_to(self, article_id: str, copy_id: str) -> None:
        """Let a table that names a copy hold for its article, below the article's own table."""
        own = self._articles.get(article_id, {})
        self._articles[article_id] = _merged(self._articles[copy_id], own)
        self.article_tables.setdefault(article_id, self.article_tables[copy_id])

    def for_article(
        self, host: str | None, ids: Sequence[str | None] = (), canonical_host: str | None = None
    ) -> Rules:
        """Each key comes from the most specific table that has it. `ids` go from least to most.

        An article's `drop` adds to its host's, and no table lifts another's `exclude`. A short link
        or a cache is excluded with its `canonical_host`.
        """
        of_hosts = [self._hosts[key] for key in reversed(host_keys(host)) if key in self._hosts]
        of_article = [self._articles[key] for key in ids if key in self._articles]
        if any(self._hosts.get(key, {}).get("exclude") for key in host_keys(canonical_host)):
            of_article.append({"exclude": True})
        if not of_hosts and not of_article:
            return NO_RULES
        merged: Table = {}
        for table in of_hosts:
            merged |= table
        for table in of_article:
            merged = _merged(merged, table)
        merged["exclude"] = any(table.get("exclude") for table in of_hosts + of_article)
        return Rules(**merged)


def _merged(earlier: Table, later: Table) -> Table:
    """Several tables as one. Later keys win, but for those that add up."""
    merged = earlier | later
    for key in ADDING_UP & earlier.keys() & later.keys():
        merged[key] = tuple(sorted({*earlier[key], *later[key]}))
    return merged


def rules_of(rules: SiteRules | None, row: Mapping[str, Any]) -> Rules:
    """The rules for the article that a row of the report or the catalog is of."""
    if rules is None:
        return NO_RULES
    ids = row.get("page_id"), row.get("address_id")
    return rules.for_article(row.get("host"), ids, row.get("canonical_host"))


def host_keys(host: str | None) -> list[str]:
    """The keys of the tables that cover a host: its own, then each parent's."""
    labels = host_key(host).split(".") if host else []
    return [".".join(labels[start:]) for start in range(len(labels))]
