"""Creating or updating a served deployment, without losing what was saved in the UI.

A Prefect variable records what `serve` last set. Whatever differs from it was saved in the UI,
and stays unless the flags or the settings file have a value of their own.
"""

import json
from dataclasses import asdict
from hashlib import sha256
from typing import Any, cast

from prefect import get_client
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.objects import DeploymentSchedule
from prefect.client.schemas.responses import DeploymentResponse
from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Schedule
from prefect.types.entrypoint import EntrypointType
from prefect.variables import Variable

from article_md.gfm.escape import paragraph
from article_md.run.config import DEFAULTS, Settings, placed
from article_md_flows.convert import convert_articles
from article_md_flows.saved import Say, digest, digests, keeping_saved, stored_deployment


def publish(name: str, schedule: Schedule | None, settings: Settings, say: Say) -> RunnerDeployment:
    """Create or update the deployment, and say what that replaces and keeps."""
    ours = json.loads(json.dumps(placed(asdict(settings.parameters()))))  # as the server has them
    variable = f"article-md-served-{sha256(name.encode()).hexdigest()[:12]}"
    parameters, schedules = ours, list[Any](filter(None, [schedule]))
    description = None
    if stored := stored_deployment(name):
        last = _last_set(variable, stored)
        parameters = keeping_saved(stored.parameters, last["digests"], ours, settings.given, say)
        if stored.description and digest(stored.description) != last["digests"]["description"]:
            description = stored.description
            say("Kept the description, which was saved in the UI.")
        schedules = _schedules(stored.schedules, last, schedule, say)
        _allow_unnamed_schedules(stored)
        if stored.global_concurrency_limit:
            say("Removed the deployment's concurrency limit: runs wait for each other without it.")
    deployment = convert_articles.to_deployment(
        name,
        description=description or _description(parameters),
        parameters=parameters,
        schedules=schedules,
        tags=stored.tags if stored else None,
        # The server's limit is a lease, which a restart strands. None also clears an earlier one.
        concurrency_limit=None,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    cast(RunnerDeployment, deployment).apply()
    values = ours | {"description": _description(parameters)}
    record = {"digests": digests(values), "schedule": _spelt(schedule)}
    Variable.set(variable, record, tags=["article-md"], overwrite=True)
    return cast(RunnerDeployment, deployment)


def _description(parameters: dict[str, Any]) -> str:
    places = DEFAULTS | parameters
    return paragraph(f"Converts {places['manifest'] or 'articles'} to {places['output_dir']}.")


def _last_set(variable: str, stored: DeploymentResponse) -> dict[str, Any]:
    """What `serve` set last time, as digests, since a variable holds 5,000 characters."""
    last = cast(dict[str, Any], Variable.get(variable)) or {}
    if "digests" in last:
        return last
    # An earlier release recorded the parameters themselves, or nothing.
    values = last.get("parameters", stored.parameters)
    return last | {"digests": digests(values | {"description": _description(stored.parameters)})}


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
