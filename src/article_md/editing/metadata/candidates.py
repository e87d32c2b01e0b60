"""What the sources offer for one field, and the evidence by which `--curate` chooses."""

from dataclasses import dataclass
from typing import Any

from article_md.editing.metadata.site import Site
from article_md.model.article import Article, Value


@dataclass(frozen=True)
class Candidate:
    """One source's tidy `value`. With a `flaw`, it is taken only if every source has one."""

    source: str
    value: Any
    untidied: Value
    flaw: str | None = None


@dataclass(frozen=True)
class Evidence:
    """What a choice may look at besides the candidates. `title` is empty until it is chosen."""

    article: Article
    site: Site
    address: str
    title: str


@dataclass(frozen=True)
class Choice:
    """The winning candidate, if any, and `why` those that differ from it lost."""

    winner: Candidate | None
    why: str
    warning: str | None = None
