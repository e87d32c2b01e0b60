"""The choices that change an article's Markdown."""

from dataclasses import dataclass
from typing import Literal, get_args

Extractor = Literal["trafilatura", "newspaper4k", "readability"]
EXTRACTORS: tuple[Extractor, ...] = get_args(Extractor)


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to convert an article. The defaults give the standard document.

    Attributes:
        extractor: Use this extractor, whatever the article's `selected_extractor` says.
        fallback_extractor: With no usable body, take the longest one from another extractor.
        tidy: Remove the junk that an editor would remove.
        front_matter: Put the metadata above the document as YAML.
        curate: Make the best article of all three extractions. Implies `tidy` and
            `fallback_extractor`.
    """

    extractor: Extractor | None = None
    fallback_extractor: bool = False
    tidy: bool = False
    front_matter: bool = False
    curate: bool = False

    def __post_init__(self) -> None:
        if self.extractor not in (None, *EXTRACTORS):
            raise ValueError(f"extractor must be one of {', '.join(EXTRACTORS)}")

    @property
    def tidies(self) -> bool:
        return self.tidy or self.curate

    @property
    def falls_back(self) -> bool:
        return self.fallback_extractor or self.curate

    def __str__(self) -> str:
        """The options in force. Resuming compares this, so unset ones must stay unnamed."""
        chosen = sorted((name, value) for name, value in vars(self).items() if value)
        return ",".join(name if value is True else f"{name}={value}" for name, value in chosen)


DEFAULTS = Options()
