"""The steps of deployments/prefect.yaml, and the checks that a work pool's run needs."""

import os
from pathlib import Path
from tempfile import gettempdir
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.responses import DeploymentResponse
from prefect.deployments.steps.pull import set_working_directory
from prefect.runtime import flow_run

from article_md import storage
from article_md.model.errors import RunError
from article_md.model.text import printable
from article_md.run.config import DEFAULT_FILE, DEFAULTS, is_same, read_config
from article_md.run.parameters import RunParameters
from article_md_flows.saved import digests, keeping_saved, stored_deployment

_DATA_FOLDER = "ARTICLE_MD_DATA"
_DEFAULTS = DEFAULTS | {"manifest": "articles", "keep_field": [], "step": []}
# Where a process worker, and a container's `prefect flow-run execute`, put a run.
_SCRATCH_FOLDERS = ("tmp*prefect", "prefect-flow-run-*")


def read_settings(deployment: str | None = None) -> dict[str, Any]:
    """A build step. `file` is the settings, and `all` adds what the UI saved in that deployment."""
    path = os.path.join(os.environ.get(_DATA_FOLDER, ""), DEFAULT_FILE)
    given = {}
    if os.path.lexists(path):
        try:
            given = read_config(path)
        except RunError as error:
            raise SystemExit(f"article-md: {printable(str(error))}") from None
        print(f"Read the settings in {path}")
    else:
        print(f"There is no {path} here. Scheduled runs will look for one in the worker's folder.")
    ours = merged = _DEFAULTS | given
    if deployment and (stored := stored_deployment(deployment)):
        last = digests(deployed_settings(stored) or stored.parameters)
        merged = keeping_saved(
            stored.parameters, last, ours, given, lambda line: print(printable(line))
        )
    return {"file": ours, "all": merged}


def enter_data_folder() -> dict[str, str]:
    """A pull step. One that fails ends in a traceback, so it leaves the complaint to the flow."""
    try:
        return set_working_directory(os.environ[_DATA_FOLDER] or os.getcwd())
    except (KeyError, OSError):
        return {"directory": os.getcwd()}


def follow_settings(deployed: dict[str, Any]) -> dict[str, Any]:
    """A pull step, which gives a scheduled run what has changed in the file since `deployed`.

    Any other run may come from a form, where a value that was left alone was chosen too.
    """
    with get_client(sync_client=True) as client:
        run = client.read_flow_run(UUID(flow_run.id))
        if run.auto_scheduled and (edits := file_edits(deployed, run.parameters)):
            client.update_flow_run(run.id, parameters=run.parameters | edits)
    return {}


def file_edits(deployed: dict[str, Any] | None, parameters: dict[str, Any]) -> dict[str, Any]:
    """The file's new values for those of the parameters that are still as they were deployed."""
    if deployed is None:
        return {}
    try:
        now = _DEFAULTS | read_config(DEFAULT_FILE)
    except RunError:  # there is none, or the flow will complain of it
        return {}
    then = _DEFAULTS | deployed
    asked = then | parameters
    edited = (name for name in now if not is_same(now[name], then[name]))
    return {name: now[name] for name in edited if is_same(asked[name], then[name])}


def deployed_settings(deployment: DeploymentResponse) -> dict[str, Any] | None:
    """The settings file as it was deployed. None for a deployment that follows no file."""
    name = f"{__name__}.{follow_settings.__name__}"
    steps = deployment.pull_steps or ()
    return next((step[name]["deployed"] for step in steps if name in step), None)


def check_deployed_run(parameters: RunParameters, run: FlowRun) -> None:
    """Raises RunError if a worker's run is in no fit place."""
    if run.deployment_id:
        _check_relative_paths(parameters)
    if run.work_pool_name and os.path.lexists(DEFAULT_FILE):
        read_config(DEFAULT_FILE)


def _check_relative_paths(parameters: RunParameters) -> None:
    """Refuse relative paths in a worker's temporary folder, which it deletes after the run."""
    places = (parameters.manifest, parameters.output_dir, parameters.report_dir)
    if all(storage.absolute(place) == storage.absolute(place, "/") for place in places if place):
        return
    here, wanted = Path.cwd(), os.environ.get(_DATA_FOLDER, "")
    is_scratch = any(
        folder.parent == Path(gettempdir()).resolve() and any(map(folder.match, _SCRATCH_FOLDERS))
        for folder in (here, *here.parents)  # a pull step may have cloned into it
    )
    if wanted and (is_scratch or (os.path.isabs(wanted) and not os.path.isdir(wanted))):
        raise RunError(
            f"{_DATA_FOLDER} is {wanted}, which is not a folder that the worker can enter. "
            "Correct it, and start the worker again."
        )
    if is_scratch:
        raise RunError(
            "Relative paths would start in the worker's temporary folder, which is deleted "
            f"after the run. Start the worker with {_DATA_FOLDER} set, or give absolute paths."
        )
