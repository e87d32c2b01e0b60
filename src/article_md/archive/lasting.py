"""The options that an archive's documents depend on, so that no run may just forget one."""

from collections.abc import Mapping
from typing import Any

from article_md.model.draft import short_name
from article_md.model.options import built_in_template

_LASTING = (
    *("curate", "tidy", "extractor", "fallback_extractor", "front_matter"),
    *("template", "site_rules", "newest_per_url", "keep_field", "step"),
)
_IMPLIED_BY_CURATE = ("tidy", "fallback_extractor")


def lasting_options(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a run's parameters that are in force, as JSON holds them."""
    values = {name: parameters.get(name) for name in _LASTING}
    if built_in_template(values["template"]) == "standard":
        values["template"] = None
    values["keep_field"] = sorted(set(values["keep_field"] or ()))
    values["step"] = list(map(short_name, values["step"] or ()))  # so that its folder may move
    return {name: value for name, value in values.items() if value}


def flags_beyond(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
    """The flags that only the first options have."""
    covered = {*other, *(_IMPLIED_BY_CURATE if "curate" in other else ())}
    flags: list[str] = []
    for name, value in one.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, list):
            flags += (f"{flag} {item}" for item in value if item not in other.get(name, ()))
        elif name not in covered:
            flags.append(flag if value is True else f"{flag} {value}")
    return flags
