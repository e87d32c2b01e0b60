"""What a batch knows of its crawls' order is what a run learns from the split files."""

import itertools
import json
import os
from argparse import Namespace
from datetime import UTC, date, datetime

import pytest

from article_md import stages, storage
from article_md_cli import split as command
from support.articles import article
from support.bucket import Bucket

_DAY = 86_400
_CHRISTMAS_EVE = datetime(2025, 12, 24, tzinfo=UTC).timestamp()


def crawl(version):
    """The address has a date of its own, which reaches the file's name."""
    return article(f"<p>{version}</p>") | {"crawled_url": "https://example.org/2019/05/03/ponte"}


def batch(path, versions, modified=0, **beside):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"articles": list(map(crawl, versions)), **beside}))
    os.utime(path, (0, _CHRISTMAS_EVE + modified))
    return str(path)


@pytest.fixture
def split(monkeypatch):
    """Returns each version's time of crawl, oldest first."""
    monkeypatch.setattr(command.signal, "signal", lambda *_: None)

    def split(batches, to):
        assert command.main(Namespace(batches=batches, output_dir=str(to))) == 0
        found = {}
        for address in storage.at(str(to)).walk(str(to)):
            loaded = stages.load(address)
            [version] = (v for v in "abcdefgh" if crawl(v) == loaded.data)
            found[version] = loaded.crawled_at
        assert len(set(found.values())) == len(found)
        return dict(sorted(found.items(), key=lambda item: item[1]))

    return split


def test_the_order_survives_in_whatever_order_batches_are_split(tmp_path, split):
    batches = [
        batch(tmp_path / "2025/12/30/x.json", "ba", 900, crawled_at="2025-12-20T23:00:00-03:00"),
        batch(tmp_path / "crawl-20251222.json", "dc", 60),
        batch(tmp_path / "2025-12-22/later.json", "fe", 61),
        batch(tmp_path / "undated.json", "hg", crawled_at="0001-01-01T00:00:00Z"),
    ]
    for number, order in enumerate(itertools.permutations(batches)):
        found = split(order, tmp_path / f"in{number}")
        assert "".join(found) == "badcfehg"
    assert [found[version].date() for version in "adfg"] == [
        date(2025, 12, day) for day in (21, 22, 22, 24)
    ]


def test_a_page_that_changed_back_is_the_latest(tmp_path, split):
    assert list(split([batch(tmp_path / "one.json", "aba")], tmp_path / "one")) == ["b", "a"]
    days = [batch(tmp_path / f"2025-12-0{n}.json", v) for n, v in enumerate("aba", 1)]
    for path in days:
        found = split([path], tmp_path / "days")
    assert list(found) == ["b", "a"] and split(days, tmp_path / "days") == found


@pytest.mark.parametrize("folder", ["undated", "2025-12-01"])
def test_a_fresh_copy_of_an_old_batch_undoes_no_correction(tmp_path, split, folder):
    old, new = tmp_path / folder / "old.json", tmp_path / folder / "new.json"
    found = split([batch(old, "a"), batch(new, "b", 60)], tmp_path / "in")
    assert split([batch(old, "a", _DAY)], tmp_path / "in") == found


def test_a_file_that_is_dated_again_keeps_its_edits(tmp_path, split):
    split([batch(tmp_path / "2025-12-01.json", "a")], tmp_path / "in")
    [file] = tmp_path.glob("in/*/*")
    modified = file.stat().st_mtime_ns
    file.write_text(json.dumps(crawl("b")))
    os.utime(file, ns=(0, modified))
    found = split([batch(tmp_path / "2025-12-02.json", "a")], tmp_path / "in")
    assert found["b"].date() == date(2025, 12, 2)


def test_a_bucket_keeps_the_same_times(tmp_path, split, settings, monkeypatch):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    batches = [batch(tmp_path / "new.json", "dc"), batch(tmp_path / "2025-12-01.json", "bac")]
    in_bucket = split(batches, f"{Bucket(settings, 'ordered').url}/in")
    assert in_bucket == split(batches, tmp_path / "in") and "".join(in_bucket) == "badc"
