import pytest

from support.archive import Archive


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr("article_md.archive.catalog.SHARD_ROWS", 8)


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path / "data")
