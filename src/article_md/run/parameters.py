"""A run's parameters. The flags and the manual's table come from here, and the flow matches."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from importlib import import_module
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args, get_type_hints

from article_md import storage
from article_md.model.errors import RunError, needing_extra
from article_md.model.options import Extractor, LoadedOptions, Options
from article_md.options import load_options

TaskMode = Literal["auto", "per-file", "chunked"]


class About(NamedTuple):
    """What a parameter means, the word that stands for its value, and a number's bounds."""

    help: str
    metavar: str | None = None
    minimum: float | None = None
    maximum: float | None = None

    def allows(self, number: Any) -> bool:
        is_high_enough = (self.minimum or 0) <= number < math.inf
        return is_high_enough and (self.maximum is None or number <= self.maximum)

    @property
    def bounds(self) -> str:
        if self.maximum is None:
            return f"at least {self.minimum}"
        return f"from {self.minimum} to {self.maximum}"


@dataclass(frozen=True, kw_only=True)
class RunParameters:
    manifest: Annotated[
        str | None,
        About("A folder of articles, or a text, CSV, JSON or Parquet list of their paths."),
    ] = None
    output_dir: Annotated[str, About("The folder or s3:// address for the Markdown.", "DIR")] = (
        "markdown"
    )
    report_dir: Annotated[str, About("The folder or s3:// address for the reports.", "DIR")] = (
        "reports"
    )
    paths: Annotated[
        str | list[str],
        About(
            "A few article paths, one per line, to convert in place of the manifest's entries. "
            "Relative ones start at the manifest's folder."
        ),
    ] = ""
    input_root: Annotated[
        str | None,
        About("Outputs mirror the paths below this. By default, the manifest's folder.", "DIR"),
    ] = None
    workers: Annotated[
        int | None,
        About("Worker processes. By default, one for each core that may be used.", "N", 1),
    ] = None
    retries: Annotated[
        int, About("Further tries for a file after a storage hiccup or a lost worker.", "N", 0)
    ] = 2
    task_mode: Annotated[
        TaskMode,
        About(
            "per-file shows five tasks for each file, chunked is much faster, "
            "and auto takes per-file for up to 50 files."
        ),
    ] = "auto"
    max_failure_rate: Annotated[
        float,
        About("The run fails when more than this share is rejected or failed.", "RATE", 0, 1),
    ] = 0.1
    force: Annotated[
        bool, About("Convert even what has not changed, and allow an option to be dropped.")
    ] = False
    dry_run: Annotated[bool, About("Write only the report. Later runs ignore it.")] = False
    limit: Annotated[int | None, About("Take only this many entries, from the top.", "N", 0)] = None
    only_failed: Annotated[
        bool, About("Take only entries that were rejected, failed or cancelled last time.")
    ] = False
    dask_address: Annotated[
        str | None,
        About("Convert on the Dask cluster with this scheduler, such as tcp://host:8786.", "URL"),
    ] = None
    file_timeout: Annotated[
        float, About("Seconds of work that one try at a file may take.", "SECONDS", 0.001)
    ] = 60.0
    extractor: Annotated[
        Extractor | None, About("Use this extractor, whichever the article selects.")
    ] = None
    fallback_extractor: Annotated[
        bool, About("When the selected extractor has no body, use the longest other one.")
    ] = False
    tidy: Annotated[bool, About("Remove the junk that an editor would.")] = False
    front_matter: Annotated[bool, About("Put the metadata above the document as YAML.")] = False
    curate: Annotated[
        bool, About("Make the best article of all three extractions, and tidy it.")
    ] = False
    prune: Annotated[bool, About("Delete the documents of inputs that no longer exist.")] = False
    max_prune_rate: Annotated[
        float,
        About("Delete nothing, and fail, if more than this share would be pruned.", "RATE", 0, 1),
    ] = 0.1
    newest_per_url: Annotated[
        bool, About("Keep one document for each article: that of its latest sound crawl.")
    ] = False
    report_rows: Annotated[
        Literal["all", "changed"],
        About("changed leaves out the rows of entries whose outcome is the same as last time."),
    ] = "all"
    template: Annotated[
        str, About("The document's layout: standard, english, body, or a Jinja file.", "NAME")
    ] = "standard"
    site_rules: Annotated[
        str | None, About("A TOML file with a table of rules for each host or article.", "FILE")
    ] = None
    min_files: Annotated[
        int | None,
        About("Fail, and prune nothing, if the manifest has fewer entries than this.", "N", 0),
    ] = None
    overwrite: Annotated[
        bool, About("Replace even edited documents, other files, and text with much less text.")
    ] = False
    keep_field: Annotated[
        Sequence[str], About("A key of the input to carry into reports and exports.", "NAME")
    ] = ()

    @classmethod
    def from_form(cls, values: Mapping[str, Any]) -> Self:
        """Parameters as typed, where a field may end in a line end, or be left empty."""
        typed: dict[str, Any] = {
            name: value.strip() if isinstance(value, str) else value
            for name, value in values.items()
        }
        typed["keep_field"] = tuple(filter(None, map(str.strip, typed.get("keep_field") or ())))
        return cls(**typed)

    def check(self) -> None:
        """Raise RunError for what no run could be made of."""
        if not self.manifest and not self.pasted_paths:
            raise RunError("There is nothing to convert. Give a manifest, or some article paths.")
        if self.dask_address and self.task_mode == "per-file":
            raise RunError("A Dask cluster takes chunks. Leave the task mode as auto or chunked.")
        if self.dask_address:
            with needing_extra("A Dask address", "dask"):
                import_module("distributed")
        for name, folder in (("output", self.output_dir), ("report", self.report_dir)):
            if not folder.strip():
                raise RunError(f"The {name} folder has no name. For the working folder, give `.`.")
        places = (self.manifest, self.output_dir, self.report_dir, self.input_root)
        for address in (*places, *self.pasted_paths):
            storage.check_address(address or "")
        _ = self.options  # reads their files

    @property
    def pasted_paths(self) -> list[str]:
        text = self.paths if isinstance(self.paths, str) else "\n".join(self.paths)
        return text.strip().splitlines()

    @cached_property
    def options(self) -> LoadedOptions:
        values = {option.name: getattr(self, option.name) for option in fields(Options)}
        return load_options(Options(**values))


class Declaration(NamedTuple):
    name: str
    type: Any
    default: Any
    about: About

    @property
    def kind(self) -> Any:
        """The type of a value that is given."""
        return get_args(self.type)[0] if type(None) in get_args(self.type) else self.type


def declarations() -> list[Declaration]:
    hints = get_type_hints(RunParameters, include_extras=True)
    return [
        Declaration(name, kind, getattr(RunParameters, name), about)
        for name, (kind, about) in zip(hints, map(get_args, hints.values()), strict=True)
    ]
