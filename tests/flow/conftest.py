"""Flows run in the tests' own process where they can, because Prefect is slow to import."""

import pytest

from support.articles import ROOT
from support.cli import own_warm_workers


@pytest.fixture
def connected(server, tmp_path, monkeypatch):
    """This process is a client of the server, in an empty folder. Its workers meet the faults."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import temporary_settings

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "tests/support/faults")
    settings = {name: server[name] for name in ("PREFECT_API_URL", "PREFECT_HOME")}
    with temporary_settings(settings | {"PREFECT_LOGGING_TO_API_BATCH_INTERVAL": 0.2}):
        yield
        APILogWorker.drain_all()
        EventsWorker.drain_all()


@pytest.fixture
def run_flow(connected):
    """Runs the flow with these parameters, and returns the flow run's id."""
    from article_md_flows.convert import convert_articles

    def run(*manifest, **parameters):
        state = convert_articles(*manifest, **{"workers": 1} | parameters, return_state=True)
        return str(state.state_details.flow_run_id)

    with own_warm_workers():
        yield run
