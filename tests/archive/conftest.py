import pytest

from article_md.engine.process import ProcessPool
from support.archive import Archive


class _WarmPool(ProcessPool):
    def close(self):
        """A run would end its worker, and starting one takes longer than a small run."""


@pytest.fixture(scope="session")
def warm_pool():
    pool = _WarmPool()
    yield pool
    ProcessPool.close(pool)


@pytest.fixture(autouse=True)
def small_and_quick(monkeypatch, warm_pool):
    monkeypatch.setattr("article_md.engine.workers.ProcessPool", lambda: warm_pool)
    monkeypatch.setattr("article_md.archive.catalog.SHARD_ROWS", 8)


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path / "data")
