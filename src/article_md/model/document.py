"""A converted article, whose Markdown follows any change to its metadata."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal, NamedTuple
from warnings import warn

from article_md.model.body import Body
from article_md.model.codes import DOUBTS
from article_md.model.metadata import Metadata
from article_md.model.text import one_line

VERSION_LENGTH = 12


class Content(NamedTuple):
    """What a template lays out."""

    metadata: Metadata
    body: str
    article_id: str
    crawled_at: datetime | None
    fields: dict[str, str]
    verdict: str = "ready"


class Layout:
    """A template's function, and the `markdown` that it gave for the article as converted."""

    def __init__(self, lay_out: Callable[[Content], str], content: Content) -> None:
        self.lay_out = lay_out
        # Copies, which a later change to the document's lists does not reach.
        metadata = _changed(content.metadata, copy)
        self.content = content._replace(metadata=metadata, fields=dict(content.fields))

    @cached_property
    def markdown(self) -> str:
        return self.lay_out(self.content)


@dataclass(frozen=True, kw_only=True)
class _DocumentFields:
    metadata: Metadata
    warnings: tuple[str, ...]
    body: Body
    article_id: str
    address_id: str
    crawled_at: datetime | None
    fields: dict[str, str]
    version: str
    approved: bool
    layout: Layout = field(compare=False, repr=False)
    own_markdown: str | None = None
    steps: tuple[tuple[str, list[str]], ...] = ()  # each one's name, and what it changed


class Document(_DocumentFields):
    """One converted article: its `markdown`, its `metadata` and its `warnings` codes."""

    def __init__(self, *, markdown: str | None = None, **values: Any) -> None:
        """`markdown` is no field, but `dataclasses.replace` may give it, to set it by hand."""
        if markdown is not None:
            values["own_markdown"] = markdown
        super().__init__(**values)

    @property
    def content(self) -> Content:
        body = self.body.converted.markdown
        return Content(
            self.metadata, body, self.article_id, self.crawled_at, self.fields, self.verdict
        )

    @property
    def markdown(self) -> str:
        content = self.content
        if content == self.layout.content:
            return self.layout.markdown if self.own_markdown is None else self.own_markdown
        current = self.layout.lay_out(content._replace(metadata=on_one_line(self.metadata)))
        if self.own_markdown is None:
            return current
        if current not in self.own_markdown:
            warn("This markdown was set by hand, so it does not follow the metadata", stacklevel=2)
        return self.own_markdown

    @property
    def verdict(self) -> Literal["ready", "review"]:
        return verdict_of(self.warnings, self.approved)


def on_one_line(metadata: Metadata) -> Metadata:
    """A value from the user has met no cleaner, and a line end in it would break the layout."""
    return _changed(metadata, _on_one_line)


def _changed(metadata: Metadata, change: Callable[[Any], Any]) -> Metadata:
    return Metadata(**{name: change(value) for name, value in vars(metadata).items()})


def _on_one_line(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [one_line(str(item)) for item in value]
    return one_line(value) if isinstance(value, str) else value


def version_of(title: str, body_sha256: str) -> str:
    """A short digest of a crawl's text, the same for a re-crawl that changed nothing."""
    return sha256(f"{body_sha256} {title}".encode()).hexdigest()[:VERSION_LENGTH]


def verdict_of(warnings: Iterable[str], approved: bool) -> Literal["ready", "review"]:
    return "ready" if approved or DOUBTS.keys().isdisjoint(warnings) else "review"
