import pytest

from support.archive import Archive
from support.servers import IS_QUICK


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    """They add half to a run's cost, so `--quick` leaves them to the model's runs."""
    if not IS_QUICK:
        monkeypatch.setattr("article_md.archive.table.SHARD_ROWS", 8)


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path / "data")
