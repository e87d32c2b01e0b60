"""What only a deployment's run needs."""

import logging
from pathlib import Path
from tempfile import gettempdir

from prefect.exceptions import CancelledRun, FailedRun
from prefect.runtime import deployment

from article_md import storage
from article_md.errors import RunError
from article_md.run.parameters import RunParameters


def check_deployed_run(parameters: RunParameters) -> None:
    if deployment.id:
        logging.getLogger("prefect.flow_runs").addFilter(_is_news)
        _refuse_scratch_folder(parameters)


def _is_news(record: logging.LogRecord) -> bool:
    """Prefect would log a returned Failed or Cancelled state again, as a crash."""
    return not (record.exc_info and record.exc_info[0] in (FailedRun, CancelledRun))


def _refuse_scratch_folder(parameters: RunParameters) -> None:
    """With no working directory set, a process worker uses one that it deletes after the run."""
    here = Path.cwd()
    is_scratch = here.parent == Path(gettempdir()).resolve() and here.match("tmp*prefect")
    places = (parameters.manifest, parameters.output_dir, parameters.report_dir)
    if is_scratch and any(storage.absolute(p).startswith(f"{here}/") for p in places if p):
        raise RunError(
            "Relative paths would start in the worker's temporary folder, which is deleted "
            "after the run. Start the worker with ARTICLE_MD_DATA set, or give absolute paths."
        )
