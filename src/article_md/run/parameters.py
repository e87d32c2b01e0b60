"""A run's parameters. The flow's form, the flags and the manual's table all come from here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import cached_property
from importlib import import_module
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args, get_type_hints

from article_md import storage
from article_md.model.errors import RunError, needing_extra
from article_md.model.options import Extractor, LoadedOptions, Options
from article_md.options import load_options

TaskMode = Literal["auto", "per-file", "chunked"]


class Group(StrEnum):
    """The headings of the flags in `--help`, in order."""

    PLACES = "where the files are"
    CONTENT = "what the article says"
    LAYOUT = "how it is laid out"
    SELECTION = "which files to convert"
    ARCHIVE = "keeping the archive"
    FAILURES = "when a file or the run fails"
    WORK = "where the work is done"


class About(NamedTuple):
    """What a parameter means, its flag's heading and word for the value, and a number's bounds."""

    help: str
    group: Group | None = None  # None for a parameter that has no flag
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
    """What a run is asked to do. The Prefect UI's form shows the fields in this order."""

    manifest: Annotated[
        str | None,
        About("A folder of articles, or a text, CSV, JSON or Parquet list of their paths."),
    ] = None
    paths: Annotated[
        str | list[str],
        About("A few article paths, one per line, to convert in place of the manifest's entries."),
    ] = ""
    only_failed: Annotated[
        bool,
        About(
            "Take only entries that were rejected, failed or cancelled last time.", Group.SELECTION
        ),
    ] = False
    dry_run: Annotated[
        bool, About("Write only the report. Later runs ignore it.", Group.SELECTION)
    ] = False
    force: Annotated[
        bool,
        About(
            "Convert even what has not changed, and allow an option to be dropped.", Group.SELECTION
        ),
    ] = False
    overwrite: Annotated[
        bool,
        About(
            "Let a file that would fail replace the edit, other file or longer text in its way, "
            "which is kept as a version.",
            Group.SELECTION,
        ),
    ] = False
    curate: Annotated[
        bool, About("Make the best article of all three extractions, and tidy it.", Group.CONTENT)
    ] = False
    tidy: Annotated[bool, About("Remove the junk that an editor would.", Group.CONTENT)] = False
    extractor: Annotated[
        Extractor | None, About("Use this extractor, whichever the article selects.", Group.CONTENT)
    ] = None
    fallback_extractor: Annotated[
        bool,
        About("When the selected extractor has no body, use the longest other one.", Group.CONTENT),
    ] = False
    site_rules: Annotated[
        str | None,
        About("A TOML file with a table of rules for each host or article.", Group.CONTENT, "FILE"),
    ] = None
    step: Annotated[
        Sequence[str],
        About(
            "Functions of your own that change each article before its template, in order.",
            Group.CONTENT,
            "FILE.py:FUNCTION",
        ),
    ] = ()
    template: Annotated[
        str,
        About(
            "The document's layout: standard, english, body, or a Jinja file.", Group.LAYOUT, "NAME"
        ),
    ] = "standard"
    front_matter: Annotated[
        bool, About("Put the metadata above the document as YAML.", Group.LAYOUT)
    ] = False
    keep_field: Annotated[
        Sequence[str],
        About("Keys of the input to carry into reports and exports.", Group.LAYOUT, "NAME"),
    ] = ()
    limit: Annotated[
        int | None, About("Take only this many entries, from the top.", Group.SELECTION, "N", 0)
    ] = None
    output_dir: Annotated[
        str, About("The folder or s3:// address for the Markdown.", Group.PLACES, "DIR")
    ] = "markdown"
    report_dir: Annotated[
        str, About("The folder or s3:// address for the reports.", Group.PLACES, "DIR")
    ] = "reports"
    input_root: Annotated[
        str | None,
        About(
            "Outputs mirror the paths below this. By default, the manifest's folder.",
            Group.PLACES,
            "DIR",
        ),
    ] = None
    prune: Annotated[
        bool, About("Delete the documents of inputs that no longer exist.", Group.ARCHIVE)
    ] = False
    max_prune_rate: Annotated[
        float,
        About(
            "Delete nothing, and fail, if more than this share would go.",
            Group.ARCHIVE,
            "RATE",
            0,
            1,
        ),
    ] = 0.1
    newest_per_url: Annotated[
        bool,
        About("Keep one document for each article: that of its latest sound crawl.", Group.ARCHIVE),
    ] = False
    min_files: Annotated[
        int | None,
        About(
            "Fail, and prune nothing, if the manifest has fewer entries.", Group.FAILURES, "N", 0
        ),
    ] = None
    min_new: Annotated[
        int | None,
        About("Fail a whole run if fewer inputs are new or changed.", Group.FAILURES, "N", 0),
    ] = None
    max_failure_rate: Annotated[
        float, About("The run fails when more than this share fails.", Group.FAILURES, "RATE", 0, 1)
    ] = 0.1
    report_rows: Annotated[
        Literal["all", "changed"],
        About("changed leaves out the rows whose outcome is the same as last time.", Group.ARCHIVE),
    ] = "all"
    retries: Annotated[
        int,
        About(
            "Further tries for a file after a storage hiccup or a lost worker.",
            Group.FAILURES,
            "N",
            0,
        ),
    ] = 2
    file_timeout: Annotated[
        float,
        About("Seconds of work that one try at a file may take.", Group.FAILURES, "SECONDS", 0.001),
    ] = 60.0
    workers: Annotated[
        int | None, About("Worker processes. By default, one for each core.", Group.WORK, "N", 1)
    ] = None
    task_mode: Annotated[
        TaskMode,
        About(
            "per-file shows each file's stages, and auto does so for up to 50 files.",
            Group.WORK,
        ),
    ] = "auto"
    dask_address: Annotated[
        str | None,
        About(
            "Convert on the Dask cluster with this scheduler, such as tcp://host:8786.",
            Group.WORK,
            "URL",
        ),
    ] = None

    @classmethod
    def from_form(cls, values: Mapping[str, Any]) -> Self:
        """Parameters as typed, where a field may end in a line end, or be left empty."""
        typed: dict[str, Any] = {
            name: value.strip() if isinstance(value, str) else value
            for name, value in values.items()
        }
        for name in ("keep_field", "step"):
            typed[name] = tuple(filter(None, map(str.strip, typed.get(name) or ())))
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
