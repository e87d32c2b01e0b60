"""The settings file: TOML whose keys are a run's parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from typing import Any, Literal, get_args, get_origin

from article_md import storage
from article_md.model.draft import names_a_file
from article_md.model.errors import BadFileError, RunError
from article_md.model.options import built_in_template
from article_md.options import read_option_file
from article_md.options.toml import parse_toml
from article_md.run.parameters import Declaration, RunParameters, declarations

DEFAULT_FILE = "article-md.toml"
DEFAULTS = asdict(RunParameters())
FOLDERS = {"output_dir": RunParameters.output_dir, "report_dir": RunParameters.report_dir}
_PLACES = ("manifest", *FOLDERS, "input_root", "site_rules", "template")


@dataclass(frozen=True)
class Settings:
    """A command's settings: those `given` by flags and the file, over the default `folders`."""

    given: dict[str, Any]
    folders: dict[str, Any]

    @property
    def values(self) -> dict[str, Any]:
        return self.folders | self.given

    def parameters(self) -> RunParameters:
        """The run's parameters, checked here so that no secret reaches the Prefect server."""
        parameters = RunParameters.from_form(self.values)
        parameters.check()
        return parameters


def read_config(path: str) -> dict[str, Any]:
    """The file's settings, with paths as they are written. Raises BadFileError."""
    settings = parse_toml(read_option_file(path, "Check the path."))
    declared = {one.name: one for one in declarations()}
    for key, value in settings.items():
        if key not in declared:
            raise BadFileError(f"{path}: unknown key {key!r}. {_hint(key, value, [*declared])}")
        if wanted := _wanted_instead(value, declared[key]):
            raise BadFileError(f"{path}: {key} must be {wanted}.")
        if key in _PLACES:
            _check_place(path, key, value)
    return settings


def placed(settings: Mapping[str, Any], folder: str | None = None) -> dict[str, Any]:
    """The settings with absolute paths. Relative ones start at `folder`, or else here."""

    def place(path: str) -> str:
        return storage.place(storage.absolute(path.strip(), folder))

    found: dict[str, Any] = {
        key: place(value)
        for key, value in settings.items()
        if key in _PLACES and value and not (key == "template" and built_in_template(value))
    }
    if steps := settings.get("step"):
        found["step"] = [place(step) if names_a_file(step) else step for step in steps]
    return dict(settings) | found


def is_same(one: object, other: object) -> bool:
    """Whether two values of a parameter are one. A form has several ways to leave it empty."""
    empty: tuple[object, ...] = (None, "", [], ())
    return one == other or (one in empty and other in empty)


def _hint(key: str, value: object, known: list[str]) -> str:
    if isinstance(value, dict):
        return "Settings stand at the top, in no table. Rules for a site go in the site_rules file."
    if close := get_close_matches(key.lower(), known, 1):
        return f"Did you mean {close[0]}?"
    return "The keys are the flow's parameters: the flags of `run`, with _ for -."


def _wanted_instead(value: object, declared: Declaration) -> str | None:
    """What the value should be, if it is not that."""
    kind = declared.kind
    if kind is bool:
        fits, wanted = isinstance(value, bool), "true or false, without quotes"
    elif kind in (int, float):
        fits = type(value) in (int, kind) and declared.about.allows(value)
        wanted = f"a {'whole ' * (kind is int)}number, {declared.about.bounds}"
    elif get_origin(kind) is Literal:
        fits, wanted = value in get_args(kind), f"one of {', '.join(get_args(kind))}"
    elif kind is str:
        fits, wanted = isinstance(value, str), "text in quotes"
    else:
        is_list = isinstance(value, list) and all(isinstance(item, str) for item in value)
        fits = is_list or (isinstance(value, str) and get_origin(kind) is not Sequence)
        wanted = 'a list of texts, such as ["one", "two"]'
    return None if fits else wanted


def _check_place(path: str, key: str, address: str) -> None:
    if not address.strip() or min(address) < " ":  # TOML reads "in\new" with a line end
        raise BadFileError(f"{path}: {key} must be a path. Write / between its parts.")
    try:
        storage.check_address(address)
    except RunError as error:
        raise BadFileError(f"{path}: {key}: {error}") from None
