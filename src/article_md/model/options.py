"""The choices that change an article's Markdown."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from hashlib import sha256
from typing import Any, Literal, NamedTuple, get_args
from urllib.parse import quote

from article_md.model.draft import Step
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
        step: Functions of your own that change each `Draft`, as `FILE.py:NAME` or `MODULE:NAME`.
    """

    extractor: Extractor | None = None
    fallback_extractor: bool = False
    tidy: bool = False
    front_matter: bool = False
    curate: bool = False
    template: str | os.PathLike[str] = "standard"
    site_rules: str | os.PathLike[str] | None = None
    keep_field: tuple[str, ...] = ()
    step: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.extractor not in (None, *EXTRACTORS):
            raise ValueError(f"extractor must be one of {', '.join(EXTRACTORS)}")
        for name in ("keep_field", "step"):
            if isinstance(value := getattr(self, name), str):
                raise ValueError(f"{name} must be a list of names, such as [{value!r}]")

    @property
    def tidies(self) -> bool:
        return self.tidy or self.curate

    @property
    def falls_back(self) -> bool:
        return self.fallback_extractor or self.curate

    def __str__(self) -> str:
        template = built_in_template(self.template) or os.fspath(self.template)
        return _spelt(self, template, self.step or ())


class OptionFile(NamedTuple):
    """A template or a file of site rules: its `text`, with LF line ends, and its `name`."""

    name: str
    text: str

    def fault(self, line: int, cause: str) -> BadFileError:
        return BadFileError(f"{self.name}, line {line}: {cause.rstrip('.')}.")


class LoadedOptions:
    """Options, with what their files held. Not a dataclass, which Prefect would walk."""

    def __init__(
        self,
        options: Options,
        template: str | OptionFile,
        rules: SiteRules | None,
        steps: Sequence[Step] = (),
    ) -> None:
        self.options = options
        self.template = template  # a built-in one's name, or a file
        self.rules = rules
        self.steps = steps

    def __str__(self) -> str:
        """What a rerun compares: the options, with each file's digest in place of its path."""
        template = self.template
        if not isinstance(template, str):
            template = sha256(template.text.strip("\n").encode()).hexdigest()[:16]
        return _spelt(self.options, template, [f"{s.digest}:{s.function}" for s in self.steps])


def _spelt(options: Options, template: str, steps: Sequence[str]) -> str:
    """The options that are set, but for the site rules, which are compared article by article."""
    values: dict[str, Any] = {field.name: getattr(options, field.name) for field in fields(options)}
    values["template"] = None if template == "standard" else template
    values["keep_field"] = "+".join(sorted(set(map(quote, options.keep_field or ()))))
    values["step"] = "+".join(steps)
    del values["site_rules"]
    chosen = sorted((name, value) for name, value in values.items() if value)
    return ",".join(name if value is True else f"{name}={value}" for name, value in chosen)


DEFAULTS = Options()
