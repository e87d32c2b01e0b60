"""Storage that goes down in the middle of a run."""

import itertools
import json

import pytest

from support.articles import article, last_run
from support.bucket import Bucket
from support.cli import run_here
from support.servers import clean_env, s3_settings

FILES = 80
_numbers = itertools.count()


@pytest.fixture
def bucket(settings):
    bucket = Bucket(settings, f"outage-{next(_numbers)}")
    bucket.upload({f"{n:03d}.json": json.dumps(article()).encode() for n in range(FILES)}, "in")
    return bucket


def run(bucket, folder, refuse=lambda method, path: None):
    with bucket.proxy(refuse) as port:
        flags = ["--output-dir", f"{bucket.url}/markdown", "--workers", 1]
        env = clean_env(**s3_settings(port))
        done = run_here(folder, *flags, manifest=f"{bucket.url}/in", env=env)
    return done, last_run(folder / "reports")[0]


def after_some_writes(fault, methods, requests=10**9):
    writes, refusals = itertools.count(), itertools.count()
    is_down = False

    def refuse(method, path):
        nonlocal is_down
        is_down = is_down or (path.endswith(".md") and method == "PUT" and next(writes) >= 10)
        return fault if is_down and method in methods and next(refusals) < requests else None

    return refuse


@pytest.mark.parametrize(
    ("fault", "methods", "cause"),
    [
        (503, ["PUT"], "is down: S3 answered 503"),
        ((400, "ExpiredToken"), ["GET", "PUT"], "credentials have expired"),
    ],
)
def test_it_stops_with_one_message_blames_no_file_and_resumes(
    bucket, tmp_path, fault, methods, cause
):
    done, counts = run(bucket, tmp_path, after_some_writes(fault, methods))
    assert (done.returncode, counts["state"], counts["failed"]) == (1, "Failed", 0)
    assert cause in done.stderr and done.stderr.count("\n") == 1 and "space" not in done.stderr
    assert (counts["converted"], counts["cancelled"]) == (10, FILES - 10)
    assert len(bucket.documents()) == 10

    _, counts = run(bucket, tmp_path)
    assert (counts["unchanged"], counts["converted"]) == (10, FILES - 10)


def test_a_short_outage_costs_no_file(bucket, tmp_path):
    done, counts = run(bucket, tmp_path, after_some_writes(503, ["GET", "PUT"], requests=70))
    assert (done.returncode, counts["converted"]) == (0, FILES)
