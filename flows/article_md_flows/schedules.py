"""How a deployed run stands to the settings file, and to the schedules that share its archive."""

from collections.abc import Iterator
from dataclasses import asdict

from prefect import get_client
from prefect.client.schemas.filters import FlowFilter, FlowFilterId
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.responses import DeploymentResponse

from article_md import storage
from article_md.archive.history import kind_of
from article_md.archive.lasting import flags_beyond, lasting_options
from article_md.run.config import DEFAULT_FILE, DEFAULTS
from article_md.run.parameters import RunParameters
from article_md_flows.deployed import deployed_settings, file_edits


def deployment_warnings(run: FlowRun, parameters: RunParameters) -> Iterator[str]:
    """What the last message of a run that reaches its end should say."""
    with get_client(sync_client=True) as client:
        of_our_flow = FlowFilter(id=FlowFilterId(any_=[run.flow_id]))
        deployments = client.read_deployments(flow_filter=of_our_flow)
    for deployment in deployments:
        if lacking := _lacking_in_schedule(deployment, parameters):
            yield (
                f"the schedule of {deployment.name} will now fail, since it lacks "
                f"{' '.join(lacking)}, which this run gave the archive. To keep that, put it in "
                f"{DEFAULT_FILE}, or in that deployment's parameters. To undo it, run that "
                "deployment once with --force"
            )
        is_own = deployment.id == run.deployment_id
        if is_own and (edits := file_edits(deployed_settings(deployment), run.parameters)):
            yield (
                f"this run did what its form showed, but {DEFAULT_FILE} has new values for "
                f"{', '.join(edits)}. Deploy again to bring them into the form"
            )


def _lacking_in_schedule(deployment: DeploymentResponse, parameters: RunParameters) -> list[str]:
    """The flags that the archive will ask for after this run, and a scheduled run will not have."""
    if kind_of(asdict(parameters)):  # only a real, whole run sets the archive's options
        return []
    for schedule in (one for one in deployment.schedules if one.active):
        theirs = DEFAULTS | deployment.parameters | schedule.parameters
        theirs |= file_edits(deployed_settings(deployment), theirs)
        is_ours = storage.place(theirs["output_dir"]) == storage.place(parameters.output_dir)
        lacking = flags_beyond(lasting_options(asdict(parameters)), lasting_options(theirs))
        if is_ours and lacking and not theirs["force"]:
            return lacking
    return []
