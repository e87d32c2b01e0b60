"""Creating or updating a served deployment, without losing what was saved in the UI.

A Prefect variable records what `serve` last set. Whatever differs from it was saved in the UI,
and stays unless the flags or the settings file have a value of their own.
"""

import json
from collections.abc import Callable
from dataclasses import asdict
from hashlib import sha256
from typing import Any, cast

from prefect import get_client
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.objects import DeploymentSchedule
from prefect.client.schemas.responses import DeploymentResponse
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Schedule
from prefect.types.entrypoint import EntrypointType
from prefect.variables import Variable

from article_md.gfm.escape import paragraph
from article_md.run.config import DEFAULTS, Settings, is_same, placed
from article_md_flows.convert import convert_articles

Say = Callable[[str], None]


def publish(name: str, schedule: Schedule | None, settings: Settings, say: Say) -> RunnerDeployment:
    """Create or update the deployment, and say what that replaces and keeps."""
    ours = json.loads(json.dumps(placed(asdict(settings.parameters()))))  # as the server has them
    variable = f"article-md-served-{sha256(name.encode()).hexdigest()[:12]}"
    parameters, schedules = ours, list[Any](filter(None, [schedule]))
    if stored := _stored(name):
        last = cast(dict[str, Any], Variable.get(variable)) or {"parameters": stored.parameters}
        parameters = _parameters(stored.parameters, last["parameters"], ours, settings, say)
        schedules = _schedules(stored.schedules, last, schedule, say)
        _allow_unnamed_schedules(stored)
        if stored.global_concurrency_limit:
            say("Removed the deployment's concurrency limit: runs wait for each other without it.")
    deployment = convert_articles.to_deployment(
        name,
        description=paragraph(f"Converts {parameters['manifest']} to {parameters['output_dir']}."),
        parameters=parameters,
        schedules=schedules,
        tags=stored.tags if stored else None,
        # The server's limit is a lease, which a restart strands. None also clears an earlier one.
        concurrency_limit=None,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    cast(RunnerDeployment, deployment).apply()
    record = {"parameters": ours, "schedule": _spelt(schedule)}
    Variable.set(variable, record, tags=["article-md"], overwrite=True)
    return cast(RunnerDeployment, deployment)


def _stored(name: str) -> DeploymentResponse | None:
    with get_client(sync_client=True) as client:
        try:
            return client.read_deployment_by_name(f"{convert_articles.name}/{name}")
        except ObjectNotFound:
            return None


def _parameters(
    stored: dict[str, Any], last: dict[str, Any], ours: dict[str, Any], settings: Settings, say: Say
) -> dict[str, Any]:
    stored, last, merged = DEFAULTS | stored, DEFAULTS | last, dict(ours)
    for name, value in ours.items():
        if is_same(stored[name], value):
            continue
        old, new = (json.dumps(one, ensure_ascii=False) for one in (stored[name], value))
        if is_same(stored[name], last[name]):
            say(f"Changed {name} from {old} to {new}.")
        elif name in settings.given:
            say(f"Replaced {name} = {old}, which was saved in the UI, with {new}.")
        else:
            say(f"Kept {name} = {old}, which was saved in the UI.")
            merged[name] = stored[name]
    return merged


def _schedules(
    stored: list[DeploymentSchedule], last: dict[str, Any], ours: Schedule | None, say: Say
) -> list[Any]:
    """Ours takes the place of the one that `serve` last set, even if that was edited since."""
    is_intact = last.get("schedule") in (None, *(_spelt(one.schedule) for one in stored))
    kept, is_there = [], False
    for one in stored:
        spelt = _spelt(one.schedule)
        if spelt == _spelt(ours) and not one.parameters:
            is_there = True  # and stays switched off, if it is
        elif spelt == last.get("schedule", spelt) and not one.parameters:
            say(f"Removed the schedule {spelt}.")
            continue
        elif ours and not is_intact and not one.parameters:
            say(f"Replaced the schedule {spelt}, which was saved in the UI, with {_spelt(ours)}.")
            continue
        else:
            say(f"Kept the schedule {spelt}, which was saved in the UI.")
        copied = {name: getattr(one, name) for name in ("schedule", "active", "parameters", "slug")}
        kept.append(DeploymentScheduleCreate(**copied))
    return [*kept, ours] if ours and not is_there else kept


def _allow_unnamed_schedules(stored: DeploymentResponse) -> None:
    """The server refuses an update that adds one while all the stored schedules have slugs.

    A slug would hide ours: the UI shows it in place of the time. The update removes this stand-in.
    """
    if stored.schedules and all(one.slug for one in stored.schedules):
        with get_client(sync_client=True) as client:
            client.create_deployment_schedules(stored.id, [(stored.schedules[0].schedule, False)])


def _spelt(schedule: Any) -> str | None:
    if schedule is None:
        return None
    rule = getattr(schedule, "cron", None) or getattr(schedule, "rrule", None)
    return f"'{rule or f'every {schedule.interval}'}' ({schedule.timezone or 'UTC'})"
