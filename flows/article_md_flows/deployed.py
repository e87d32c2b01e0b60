"""What only a deployment's run needs."""

import logging
import os
from pathlib import Path
from tempfile import gettempdir

from prefect.deployments.steps.pull import set_working_directory
from prefect.exceptions import CancelledRun, FailedRun
from prefect.runtime import deployment

from article_md import storage
from article_md.model.errors import RunError
from article_md.run.parameters import RunParameters

_DATA_FOLDER = "ARTICLE_MD_DATA"


def enter_data_folder() -> dict[str, str]:
    """A pull step. One that fails ends in a traceback, so it leaves the complaint to the flow."""
    try:
        return set_working_directory(os.environ[_DATA_FOLDER] or os.getcwd())
    except (KeyError, OSError):
        return {"directory": os.getcwd()}


def check_deployed_run(parameters: RunParameters) -> None:
    if deployment.id:
        logging.getLogger("prefect.flow_runs").addFilter(_is_news)
        _check_relative_paths(parameters)


def _is_news(record: logging.LogRecord) -> bool:
    """Prefect would log a returned Failed or Cancelled state again, as a crash."""
    return not (record.exc_info and record.exc_info[0] in (FailedRun, CancelledRun))


def _check_relative_paths(parameters: RunParameters) -> None:
    """With no working directory set, a process worker uses one that it deletes after the run."""
    places = (parameters.manifest, parameters.output_dir, parameters.report_dir)
    if all(storage.absolute(place) == storage.absolute(place, "/") for place in places if place):
        return
    here, wanted = Path.cwd(), os.environ.get(_DATA_FOLDER, "")
    is_scratch = here.parent == Path(gettempdir()).resolve() and here.match("tmp*prefect")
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
