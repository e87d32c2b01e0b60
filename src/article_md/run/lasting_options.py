"""Keeping a forgotten flag from undoing what the archive's options have made."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from article_md.archive.history import is_whole, real_runs_of
from article_md.archive.opening import Archive
from article_md.archive.rows import parameters_of
from article_md.model.errors import RunError
from article_md.model.options import built_in_template
from article_md.run.parameters import RunParameters

_LASTING = (
    *("curate", "tidy", "extractor", "fallback_extractor", "front_matter"),
    *("template", "site_rules", "newest_per_url"),
)
_IMPLIED_BY_CURATE = ("tidy", "fallback_extractor")
_TO_LAST = "in article-md.toml, or in the deployment's parameters"


def check_options(parameters: RunParameters, archive: Archive) -> Iterator[str]:
    """Yields warnings. Raises RunError if the run lacks an option of the last whole one."""
    ours, theirs = _in_force(asdict(parameters)), _options_of(archive)
    if theirs is None or not len(archive.catalog):
        return
    if (lacking := _beyond(theirs, ours)) and not parameters.force:
        cause = f"the archive was made with {lacking}, which this run lacks"
        remedy = f"Give it again (to make it last, put it {_TO_LAST}), or drop it with --force"
        if not parameters.dry_run:
            raise RunError(f"Nothing was written: {cause}. {remedy}.")
        yield f"{cause}, so a real run would stop. {remedy}"
    if parameters.is_partial and (extra := _beyond(ours, theirs)):
        yield f"the next whole run will not use {extra} unless you put it {_TO_LAST}"


def _options_of(archive: Archive) -> dict[str, Any] | None:
    """Those of its last whole run. A copy starts with its original's."""
    archive_id, original = archive.catalog.archive_id, archive.copied_from
    runs = archive.history.runs(real_runs_of(archive_id))
    original = next((run["copied_from"] for run in runs if run["copied_from"]), original)
    runs = archive.history.runs(real_runs_of(original)) + runs
    last = next(filter(is_whole, reversed(runs)), None)
    return _in_force(parameters_of(last)) if last else None


def _in_force(parameters: Mapping[str, Any]) -> dict[str, Any]:
    values = {name: parameters.get(name) for name in _LASTING}
    if built_in_template(values["template"]) == "standard":
        values["template"] = None
    return {name: value for name, value in values.items() if value}


def _beyond(one: dict[str, Any], other: dict[str, Any]) -> str:
    """The flags that only the first has."""
    covered = {*other, *(_IMPLIED_BY_CURATE if "curate" in other else ())}
    return " ".join(
        f"--{name.replace('_', '-')}" + ("" if value is True else f" {value}")
        for name, value in one.items()
        if name not in covered
    )
