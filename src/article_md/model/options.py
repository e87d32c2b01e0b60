"""The choices that change an article's Markdown."""

import os
from dataclasses import dataclass, fields
from hashlib import sha256
from typing import ClassVar, Literal, get_args

from article_md.option_files import OptionFile, read_option_file
from article_md.sites.rules import SiteRules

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
        site_rules: The path of a TOML file with a table of rules for each host.

    Raises:
        ValueError: A value or a file is bad. Files are read here, and travel with the options.
    """

    extractor: Extractor | None = None
    fallback_extractor: bool = False
    tidy: bool = False
    front_matter: bool = False
    curate: bool = False
    template: str | os.PathLike[str] = "standard"
    site_rules: str | os.PathLike[str] | None = None
    # What the two files held, if they are given. These are not fields.
    template_file: ClassVar[OptionFile | None] = None
    loaded_site_rules: ClassVar[SiteRules | None] = None

    def __post_init__(self) -> None:
        if self.extractor not in (None, *EXTRACTORS):
            raise ValueError(f"extractor must be one of {', '.join(EXTRACTORS)}")
        # Imported late, so that a plain conversion loads neither Jinja nor the rules' reader.
        if not built_in_template(self.template):
            from article_md.document.jinja import compile_template

            file = read_option_file(self.template, f"Give {', '.join(TEMPLATES)} or a Jinja file.")
            compile_template(file)
            vars(self)["template_file"] = file
        if self.site_rules:
            from article_md.sites.reading import parse_site_rules

            vars(self)["loaded_site_rules"] = parse_site_rules(read_option_file(self.site_rules))

    @property
    def tidies(self) -> bool:
        return self.tidy or self.curate

    @property
    def falls_back(self) -> bool:
        return self.fallback_extractor or self.curate

    def __str__(self) -> str:
        """The options in force. Resuming compares this, so unset ones must stay unnamed.

        Site rules are left out, because they are compared host by host.
        """
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        template = built_in_template(self.template)
        if self.template_file:
            template = sha256(self.template_file.text.strip("\n").encode()).hexdigest()[:16]
        values |= {"template": None if template == "standard" else template, "site_rules": None}
        chosen = sorted((name, value) for name, value in values.items() if value)
        return ",".join(name if value is True else f"{name}={value}" for name, value in chosen)


DEFAULTS = Options()
