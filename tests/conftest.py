import os
import shutil
from pathlib import Path

import pytest

from support.servers import clean_env, prefect_server, s3_server

# Whatever a test imports sees no telemetry, and none of the user's own servers or credentials.
_env = clean_env()
os.environ.clear()
os.environ.update(_env)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The environment for a real Prefect server, with short waits in its background services."""
    quick = {  # below one second, the server spins
        "PREFECT_SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS": "1",
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "1",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    }
    with prefect_server(tmp_path_factory.mktemp("prefect"), **quick) as env:
        yield env


@pytest.fixture(scope="module")
def settings():
    """The AWS settings for a real S3 server."""
    with s3_server() as settings:
        yield settings


@pytest.fixture(scope="module")
def launchers():
    """For `support.nights`."""
    from support.forked import Launcher

    both = Launcher(), Launcher()
    yield both
    for launcher in both:
        launcher.close()


@pytest.fixture
def kept(tmp_path):
    """A copy of the stored version 1 report: six runs over the examples in September 2026.

    On the 2nd, ponte.json was edited and faro.json cut short. On the 9th, faro.json was restored
    and copied, cortado.json arrived broken, and there was a dry run. On the 10th, one run was
    killed, and the next listed ponte.json twice and a missing perdido.json.
    """
    return shutil.copytree(Path(__file__).parent / "report/schema-v1", tmp_path / "reports")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests that share a server in one process, so that it starts once."""
    for item in items:
        is_flow = item.path.parent.name == "flow" and "server" in item.fixturenames
        group = "server" if is_flow else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
