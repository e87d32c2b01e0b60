import pytest

from support.archive import Archive
from support.cli import warm_workers


@pytest.fixture(autouse=True)
def small_and_quick(monkeypatch):
    monkeypatch.setattr("article_md.archive.catalog.SHARD_ROWS", 8)
    with warm_workers():
        yield


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path / "data")
