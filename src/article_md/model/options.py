"""The choices that change an article's Markdown."""

import os
from dataclasses import dataclass, fields
from hashlib import sha256
from typing import Any, Literal, NamedTuple, get_args
from urllib.parse import quote

from article_md.model.errors import BadFileError
from article_md.model.rules import SiteRules

Extractor = Literal["trafilatura", "newspaper4k", "readability"]
EXTRACTORS: tuple[Extractor, ...] = get_args(Extractor)
TEMPLATES = ("standard", "english", "body")


def built_in_template(template: str | os.PathLike[str] | None) -> str | None:
    """The built-in template that this names. None means that it is a file's path."""
    if isinstance(template, os.PathLike):
        return None
    name = (template or "standard").lower()
    return name if name in TEMPLATES else None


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
        template: `standard`, `english`, `body`, or the path of a Jinja file.
        site_rules: The path of a TOML file with a table of rules for each host or article.
        keep_field: Top-level keys of the input to carry into the document's `fields`.
    """

    extractor: Extractor | None = None
    fallback_extractor: bool = False
    tidy: bool = False
    front_matter: bool = False
    curate: bool = False
    template: str | os.PathLike[str] = "standard"
    site_rules: str | os.PathLike[str] | None = None
    keep_field: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.extractor not in (None, *EXTRACTORS):
            raise ValueError(f"extractor must be one of {', '.join(EXTRACTORS)}")
        if isinstance(self.keep_field, str):
            raise ValueError(f"keep_field must be a list of names, such as [{self.keep_field!r}]")

    @property
    def tidies(self) -> bool:
        return self.tidy or self.curate

    @property
    def falls_back(self) -> bool:
        return self.fallback_extractor or self.curate

    def __str__(self) -> str:
        return _spelt(self, built_in_template(self.template) or os.fspath(self.template))


class OptionFile(NamedTuple):
    """A template or a file of site rules: its `text`, with LF line ends, and its `name`."""

    name: str
    text: str

    def fault(self, line: int, cause: str) -> BadFileError:
        return BadFileError(f"{self.name}, line {line}: {cause.rstrip('.')}.")


class LoadedOptions:
    """Options, with what their files held. Not a dataclass, which Prefect would walk."""

    def __init__(
        self, options: Options, template: str | OptionFile, rules: SiteRules | None
    ) -> None:
        self.options = options
        self.template = template  # a built-in one's name, or a file
        self.rules = rules

    def __str__(self) -> str:
        """What a rerun compares: the options, with a template's digest in place of its path."""
        if isinstance(self.template, str):
            return str(self.options)
        digest = sha256(self.template.text.strip("\n").encode()).hexdigest()
        return _spelt(self.options, digest[:16])


def _spelt(options: Options, template: str) -> str:
    """The options that are set, but for the site rules, which are compared article by article."""
    values: dict[str, Any] = {field.name: getattr(options, field.name) for field in fields(options)}
    values["template"] = None if template == "standard" else template
    values["keep_field"] = "+".join(sorted(set(map(quote, options.keep_field or ()))))
    del values["site_rules"]
    chosen = sorted((name, value) for name, value in values.items() if value)
    return ",".join(name if value is True else f"{name}={value}" for name, value in chosen)


DEFAULTS = Options()
