import gzip
import json
import shutil
import time
import tracemalloc
from pathlib import Path

import pyarrow.dataset
import pytest

from article_md import ArticleError, convert_article
from article_md.model.article import MAX_BYTES
from article_md.run.parameters import RunParameters
from article_md.run.plain import run_without_prefect
from article_md.run.watcher import Watcher
from support.articles import article, last_run, outputs, save, save_many
from support.cli import CLOCK_TICK, article_md, warm_workers

PACKED = gzip.compress(json.dumps(article()).encode())


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(manifest="in", **flags):
    time.sleep(CLOCK_TICK)
    with warm_workers():
        run_without_prefect(RunParameters(manifest=manifest, workers=1, **flags), Watcher())
    return {Path(row["input_path"]).name: row["status"] for row in last_run("reports")[1]}


def catalog(*columns):
    return pyarrow.dataset.dataset("reports/catalog").to_table(list(columns)).to_pylist()


def pack(name):
    Path(f"{name}.gz").write_bytes(gzip.compress(Path(name).read_bytes()))
    Path(name).unlink()


def test_convert(tmp_path):
    Path("a.JSON.GZ").write_bytes(PACKED)
    article_md("convert", "a.JSON.GZ", cwd=tmp_path)
    assert Path("a.md").read_text("utf-8") == convert_article(article()).markdown


def test_a_folder_takes_one_only_when_it_has_no_twin():
    save(Path("in/a.json"))
    save(Path("in/c.json"))
    for name in ("A.JSON.GZ", "b.json.gz", "c.json.gz"):
        Path("in", name).write_bytes(PACKED)
    assert run() == dict.fromkeys(["a.json", "b.json.gz", "c.json"], "converted")
    assert sorted(outputs("markdown")) == ["a.md", "b.md", "c.md"]
    assert set(run().values()) == {"unchanged"}


def test_twins_in_a_list_collide():
    save(Path("a.json"))
    Path("a.json.gz").write_bytes(PACKED)
    Path("list.csv").write_text("a.json\na.json.gz\n")
    assert run("list.csv") == {"a.json": "converted", "a.json.gz": "rejected"}
    assert run("list.csv") == {"a.json": "unchanged", "a.json.gz": "rejected"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (PACKED[:-9], "cut short"),
        (PACKED[:-8] + bytes(8), "CRC check failed"),
        (PACKED[:10] + b"\xff" * 20, "damaged"),
        (gzip.compress(b""), "empty"),
    ],
    ids=["cut", "checksum", "noise", "empty"],
)
def test_damage_is_named(data, cause):
    with pytest.raises(ArticleError, match=cause) as caught:
        convert_article(data)
    assert caught.value.code == "invalid_json"


def test_no_more_than_the_limit_is_unpacked():
    bomb = gzip.compress(b" " * (1 << 20)) * 1000
    tracemalloc.start()
    with pytest.raises(ArticleError) as caught:
        convert_article(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (caught.value.code, peak < 4 * MAX_BYTES) == ("too_large", True)


@pytest.mark.parametrize("flags", [{}, {"prune": True}, {"newest_per_url": True}], ids=str)
def test_an_article_that_is_gzipped_later_stays_the_same_input(flags):
    flags = flags | {"max_prune_rate": 1}
    history = ("input_name", "output_sha256", "first_seen_at")
    save_many(Path("in"), 2)
    run(**flags)
    before = outputs("markdown"), catalog(*history)
    for name in ("in/0000.json", "in/0001.json"):
        pack(name)
        run(**flags)
        assert (outputs("markdown"), catalog(*history)) == before
    assert catalog("document_sequence")[1] == {"document_sequence": 1}
    shutil.rmtree("reports/catalog")
    run(**flags)
    assert (outputs("markdown"), catalog(*history)) == before

    Path("in/0001.json.gz").unlink()
    run(**flags | {"prune": True})
    # With --newest-per-url, the other is an older crawl of that article, and stays superseded.
    assert list(outputs("markdown")) == ([] if "newest_per_url" in flags else ["0000.md"])


def test_a_list_with_the_old_name_prunes_nothing():
    save(Path("a.json"))
    Path("list.txt").write_text("a.json")
    run("list.txt")
    pack("a.json")
    assert run("list.txt", prune=True, max_prune_rate=1) == {"a.json": "failed"}
    assert list(outputs("markdown")) == ["a.md"]


def test_moving_gzipped_inputs_converts_nothing():
    save(Path("in/a.json"))
    pack("in/a.json")
    run()
    Path("in").rename("moved")
    assert run("moved") == {"a.json.gz": "unchanged"}
    assert catalog("input_root") == [{"input_root": str(Path("moved").absolute())}]
