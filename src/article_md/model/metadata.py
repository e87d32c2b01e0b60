"""An article's resolved fields."""

from dataclasses import dataclass, field


@dataclass(kw_only=True)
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
    base: str | None = None  # of the page's links, if an archive or cache served it
