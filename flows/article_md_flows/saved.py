"""Telling what was saved in the UI from what we last set, so that publishing again keeps it."""

import json
from collections.abc import Callable, Collection, Mapping
from hashlib import sha256
from typing import Any

from prefect import get_client
from prefect.client.schemas.responses import DeploymentResponse
from prefect.exceptions import ObjectNotFound

from article_md.run.config import DEFAULTS, is_same
from article_md_flows.wording import shortened

Say = Callable[[str], None]

FLOW_NAME = "convert-articles"
_VALUE_CHARACTERS = 200


def stored_deployment(name: str) -> DeploymentResponse | None:
    with get_client(sync_client=True) as client:
        try:
            return client.read_deployment_by_name(f"{FLOW_NAME}/{name}")
        except ObjectNotFound:
            return None


def digest(value: object) -> str:
    """A short stand-in for a value. A form may send 60 for 60.0, and empties in several ways."""
    plain = float(value) if type(value) is int else value
    return sha256(json.dumps(None if is_same(plain, None) else plain).encode()).hexdigest()[:12]


def digests(parameters: Mapping[str, Any]) -> dict[str, str]:
    return {name: digest(value) for name, value in parameters.items()}


def keeping_saved(
    stored: dict[str, Any],
    last: dict[str, str],
    ours: dict[str, Any],
    given: Collection[str],
    say: Say,
) -> dict[str, Any]:
    """Our parameters, with those saved in the UI that are not `given`. `last` has digests."""
    stored, last, merged = DEFAULTS | stored, digests(DEFAULTS) | last, dict(ours)
    for name, value in ours.items():
        if is_same(stored[name], value):
            continue
        old, new = _spelt(stored[name]), _spelt(value)
        if digest(stored[name]) == last[name]:
            say(f"Changed {name} from {old} to {new}.")
        elif name in given:
            say(f"Replaced {name} = {old}, which was saved in the UI, with {new}.")
        else:
            say(f"Kept {name} = {old}, which was saved in the UI.")
            merged[name] = stored[name]
    return merged


def _spelt(value: object) -> str:
    return shortened(json.dumps(value, ensure_ascii=False), _VALUE_CHARACTERS)
