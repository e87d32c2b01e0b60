"""Keeping a forgotten flag from undoing what the archive's options have made."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from itertools import chain
from typing import Any

import pyarrow.compute as pc

from article_md.archive.history import is_partial, is_whole, real_runs_of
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
    if is_partial(asdict(parameters)) and (extra := _beyond(ours, theirs)):
        yield f"the next whole run will not use {extra} unless you put it {_TO_LAST}"


def _options_of(archive: Archive) -> dict[str, Any] | None:
    """Those of its last whole run. A copy starts with its original's."""
    history, is_own = archive.history, real_runs_of(archive.catalog.archive_id)
    copying = history.runs(is_own & pc.field("copied_from").is_valid())
    original = copying[0]["copied_from"] if copying else archive.copied_from
    runs = chain(history.latest_first(is_own), history.latest_first(real_runs_of(original)))
    last = next(filter(is_whole, runs), None)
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
