import gc
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from support.servers import (
    IS_QUICK,
    PrefectServer,
    clean_env,
    prefect_server,
    s3_server,
    skip_if_quick,
)

# Whatever a test imports sees no telemetry, and none of the user's own servers or credentials.
_env = clean_env()
os.environ.clear()
os.environ.update(_env)
# The libraries' objects last, and the collector would scan them over and over.
gc.set_threshold(200_000)

_NO_UI = {"PREFECT_SERVER_UI_ENABLED": "false"}  # unpacking it takes seconds
_GROUP_BY_FIXTURE = {
    "server": "prefect",
    "plain_server": "plain_prefect",
    "cluster": "plain_prefect",
    "browser": "browser",
    "settings": "s3",
}
_WAITING_FILES = ("test_faults", "test_dask")  # at the end, they would leave a core idle
_SLOW_FILES = (*_WAITING_FILES, "test_decisions", "test_extract", "test_shared_records")


@pytest.fixture(scope="session")
def server_process(tmp_path_factory):
    """A real Prefect server, with short waits in its background services."""
    quick = {  # below one second, the server spins
        "PREFECT_SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS": "1",
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "1",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    }
    with PrefectServer(tmp_path_factory.mktemp("prefect"), **_NO_UI, **quick) as process:
        process.start()
        yield process


@pytest.fixture(scope="session")
def server(server_process):
    """The environment for its clients."""
    return server_process.env


@pytest.fixture(scope="session")
def plain_server(tmp_path_factory):
    """A second one, with Prefect's own settings and none of the flow tests' deployments."""
    with prefect_server(tmp_path_factory.mktemp("prefect"), **_NO_UI) as env:
        yield env


@pytest.fixture(scope="session")
def settings():
    """The AWS settings for a real S3 server."""
    with s3_server() as settings:
        yield settings


@pytest.fixture(scope="session")
def launchers():
    """For `support.nights`."""
    from support.forked import Launcher
    from support.forked_command import shared_fork_server

    with closing(Launcher()) as second:
        yield Launcher(shared_fork_server()), second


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
    """Tests that share a server stay in one process, and the longest such groups begin first."""
    if IS_QUICK:
        items[:] = _one_case_of_each_on_disk(items)
    first = [*_GROUP_BY_FIXTURE.values(), *_WAITING_FILES]
    items.sort(key=lambda item: [_group(item) != group for group in first])
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_group(item)))


def _one_case_of_each_on_disk(items):
    """A test with a folder mostly makes whole runs, so `--quick` takes only its first case."""
    first_cases = {}
    for item in items:
        is_on_disk = "tmp_path" in item.fixturenames
        first_cases.setdefault(item.function if is_on_disk else item, item)
    return list(first_cases.values())


def _group(item):
    shared = (group for name, group in _GROUP_BY_FIXTURE.items() if name in item.fixturenames)
    return next(shared, item.path.stem)


def pytest_runtest_setup(item):
    """Before any other fixture does work that a skipped test would not use."""
    if _GROUP_BY_FIXTURE.keys() & item.fixturenames or item.path.stem in _SLOW_FILES:
        skip_if_quick()


def pytest_sessionfinish():
    gc.freeze()  # or the exit would collect several times over
