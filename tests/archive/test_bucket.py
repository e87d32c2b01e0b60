"""An archive that is wholly in S3."""

import itertools
import json
import re

import pytest

from support.archive import crawl
from support.articles import read_table
from support.bucket import Bucket
from support.cli import run_here
from support.servers import clean_env, s3_settings

_numbers = itertools.count()
NAMES = [f"{number:02d}" for number in range(10)]


@pytest.fixture
def bucket(settings, tmp_path):
    bucket = Bucket(settings, f"archive-{next(_numbers)}")
    bucket.upload({f"{name}.json": json.dumps(crawl(name)) for name in NAMES}, "data/in")
    assert run(bucket, tmp_path)["converted"] == 10
    return bucket


def run(bucket, folder, *flags, data="data", refuse=lambda method, path: None):
    top = f"{bucket.url}/{data}"
    places = ["--output-dir", f"{top}/markdown", "--report-dir", f"{top}/reports"]
    with bucket.proxy(refuse) as port:
        env = clean_env(**s3_settings(port))
        run_here(folder, *places, *flags, manifest=f"{top}/in", env=env)
    bucket.download(f"{data}/reports/runs", folder / "copy/runs")
    return read_table(folder / "copy", "runs")[-1]


def test_a_moved_archive_is_pruned_and_no_unchanged_file_is_fetched(bucket, tmp_path):
    files = bucket.read("data")
    del files["in/00.json"]
    files["in/new.json"] = json.dumps(crawl("01"))
    bucket.upload(files, "moved")
    row = run(bucket, tmp_path, "--prune", "--newest-per-url", data="moved")
    assert (row["converted"], row["unchanged"], row["removed"]) == (1, 9, 2)
    assert set(bucket.read("moved/markdown")) == {f"{name}.md" for name in [*NAMES[2:], "new"]}
    assert len(bucket.read("data/markdown")) == 10

    asked = []
    flags = {"data": "moved", "refuse": lambda method, path: asked.append(path)}
    row = run(bucket, tmp_path, "--prune", "--newest-per-url", **flags)
    assert (row["unchanged"], row["superseded"]) == (9, 1)
    assert asked and not [path for path in asked if re.fullmatch(r"[^?]*\.(json|md)", path)]


@pytest.mark.parametrize("admits_it", ["true", "false"])
def test_a_cut_listing_costs_no_document(bucket, tmp_path, admits_it):
    first = '<Contents><Key>data/in/00.json</Key><ETag>"1"</ETag></Contents>'
    page = f"<ListBucketResult><IsTruncated>{admits_it}</IsTruncated>{first}</ListBucketResult>"

    def cut(method, path):
        return (200, page) if re.search(r"prefix=data(/|%2F)in", path) else None

    row = run(bucket, tmp_path, "--prune", "--max-prune-rate", 1, refuse=cut)
    assert row["files"] <= 1 and row["removed"] == 0
    assert len(bucket.read("data/markdown")) == 10
