"""An archive that is wholly in S3."""

import itertools
import json
import re
import time

import pytest

from article_md.archive.marker import MARKER
from article_md.engine.worker_status import SLOTS
from support.archive import crawl
from support.articles import read_table
from support.bucket import Bucket
from support.cli import COMMAND, run_here
from support.proxy import SILENCE
from support.servers import background, clean_env, s3_settings, wait_for

_numbers = itertools.count()
NAMES = [f"{number:02d}" for number in range(10)]


@pytest.fixture
def bucket(settings, tmp_path):
    bucket = Bucket(settings, f"archive-{next(_numbers)}")
    bucket.upload({f"{name}.json": json.dumps(crawl(name)) for name in NAMES}, "data/in")
    assert run(bucket, tmp_path)["converted"] == 10
    return bucket


def places(bucket, data="data"):
    top = f"{bucket.url}/{data}"
    return [f"{top}/in", "--output-dir", f"{top}/markdown", "--report-dir", f"{top}/reports"]


def try_run(bucket, folder, *flags, data="data", refuse):
    manifest, *folders = places(bucket, data)
    with bucket.proxy(refuse) as port:
        env = clean_env(**s3_settings(port))
        return run_here(folder, *folders, "--workers", 1, *flags, manifest=manifest, env=env)


def add(bucket, count):
    files = {f"new{number}.json": json.dumps(crawl(f"new{number}")) for number in range(count)}
    bucket.upload(files, "data/in")
    return list(files)


def lock_of(bucket):
    return f".lock-{json.loads(bucket.read('data/markdown')[MARKER])['archive_id']}"


def documents(bucket, data="data"):
    return set(bucket.read(f"{data}/markdown")) - {MARKER}


def run(bucket, folder, *flags, data="data", refuse=lambda method, path: None):
    try_run(bucket, folder, *flags, data=data, refuse=refuse)
    bucket.download(f"{data}/reports/runs", folder / "copy/runs")
    return read_table(folder / "copy", "runs")[-1]


def test_a_moved_archive_is_pruned_and_no_unchanged_file_is_fetched(bucket, tmp_path):
    files = bucket.read("data")
    del files["in/00.json"]
    files["in/new.json"] = json.dumps(crawl("01", "Segunda versão"))
    bucket.upload(files, "moved")
    row = run(bucket, tmp_path, "--prune", "--newest-per-url", data="moved")
    assert (row["converted"], row["unchanged"], row["removed"]) == (1, 9, 2)
    assert documents(bucket, "moved") == {f"{name}.md" for name in [*NAMES[2:], "new"]}
    assert len(documents(bucket)) == 10

    asked = []
    flags = {"data": "moved", "refuse": lambda method, path: asked.append(path)}
    row = run(bucket, tmp_path, "--prune", "--newest-per-url", **flags)
    assert (row["unchanged"], row["superseded"]) == (9, 1)
    assert asked and not [path for path in asked if re.fullmatch(r"[^?]*/\w+\.(json|md)", path)]


def test_a_rerun_takes_few_requests_however_many_files_it_has(bucket, tmp_path):
    add(bucket, 290)
    flags, asked = ["--prune", "--newest-per-url"], []
    run(bucket, tmp_path, *flags)
    row = run(bucket, tmp_path, *flags, refuse=lambda method, path: asked.append((method, path)))
    # A lease is looked at and renewed as time passes, so a busy machine adds to its three.
    others = [request for request in asked if "/.lock-" not in request[1]]
    assert row["unchanged"] == 300 and len(others) + 3 <= 15, asked


@pytest.mark.parametrize("admits_it", ["true", "false"])
def test_a_cut_listing_costs_no_document(bucket, tmp_path, admits_it):
    first = '<Contents><Key>data/in/00.json</Key><ETag>"1"</ETag></Contents>'
    page = f"<ListBucketResult><IsTruncated>{admits_it}</IsTruncated>{first}</ListBucketResult>"

    def cut(method, path):
        return (200, page) if re.search(r"prefix=data(/|%2F)in", path) else None

    row = run(bucket, tmp_path, "--prune", "--max-prune-rate", 1, refuse=cut)
    assert row["files"] <= 1 and row["removed"] == 0
    assert len(documents(bucket)) == 10


def test_a_run_that_loses_its_lease_stops_writing(bucket, tmp_path):
    add(bucket, 70)
    lock, later_writes = lock_of(bucket), []

    def take_over_at_the_first_document(method, path):
        if method == "PUT" and (later_writes or path.endswith(".md")):
            later_writes.append(path)
            if len(later_writes) == 1:
                bucket.upload({lock: b"another"}, "data/reports")
                time.sleep(3.1)  # for so long, a worker trusts its last look at the lock

    done = try_run(bucket, tmp_path, refuse=take_over_at_the_first_document)
    assert done.returncode == 1 and "lost the archive's lock" in done.stderr
    assert len(documents(bucket)) <= 10 + SLOTS  # those that were on their way
    assert not [path for path in later_writes if "/catalog/" in path]
    assert bucket.read("data/reports")[lock] == b"another"

    bucket.upload({lock: b""}, "data/reports")
    row = run(bucket, tmp_path)
    assert (row["state"], row["documents"], len(documents(bucket))) == (
        "Completed",
        80,
        80,
    )


def test_the_documents_of_a_killed_run_are_pruned(bucket, tmp_path):
    names, writes = add(bucket, 6), []

    def hang_after_three_documents(method, path):
        if method == "PUT" and path.endswith(".md"):
            writes.append(path)
        return SILENCE if len(writes) > 3 else None

    command = [COMMAND, "run", *places(bucket), "--no-prefect", "--workers", 1]
    with (
        bucket.proxy(hang_after_three_documents) as port,
        background(command, clean_env(**s3_settings(port)), cwd=tmp_path),
    ):
        wait_for(lambda: len(writes) > 3 and len(documents(bucket)) == 13, "documents")
    bucket.upload({lock_of(bucket): b""}, "data/reports")  # in place of waiting for the lease
    bucket.delete(names, "data/in")
    assert run(bucket, tmp_path, "--prune", "--max-prune-rate", 1)["removed"] == 3
    assert documents(bucket) == {f"{name}.md" for name in NAMES}


def test_a_catalog_that_cannot_be_read_for_now_is_left_alone(bucket, tmp_path):
    add(bucket, 1)
    before = bucket.read("data/reports/catalog")

    def deny(method, path):
        return 403 if method == "GET" and re.match(r"[^?]*/catalog/", path) else None

    done = try_run(bucket, tmp_path, refuse=deny)
    assert done.returncode == 1 and "Cannot read" in done.stderr and "damaged" not in done.stderr
    assert bucket.read("data/reports/catalog") == before
    assert run(bucket, tmp_path)["converted"] == 1
