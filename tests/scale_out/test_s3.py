import itertools
from collections import Counter

import pytest

from support.articles import EXAMPLES, comparable, last_run, outputs
from support.bucket import Bucket
from support.cli import article_md, run_here
from support.proxy import CUT
from support.servers import clean_env, s3_settings

_numbers = itertools.count()


@pytest.fixture
def bucket(settings):
    bucket = Bucket(settings, f"news-{next(_numbers)}")
    bucket.upload(outputs(EXAMPLES / "articles"), "in/articles")
    bucket.upload({"manifest.txt": (EXAMPLES / "manifest.txt").read_bytes()}, "in")
    return bucket


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    run_here(folder, manifest=EXAMPLES / "manifest.txt")
    return outputs(folder / "markdown"), comparable(last_run(folder / "reports")[1])


def run(bucket, folder, *flags, manifest="in/manifest.txt", port=None, **env):
    """A run that is wholly in the bucket, and what it left there."""
    env = clean_env(**(s3_settings(port) if port else bucket.settings), **env)
    places = ["--output-dir", f"{bucket.url}/markdown", "--report-dir", f"{bucket.url}/reports/"]
    done = run_here(folder, *places, *flags, manifest=f"{bucket.url}/{manifest}", env=env)
    bucket.download("reports", folder / "copy")
    return done, *last_run(folder / "copy")


def test_a_bucket_gives_the_same_as_a_disk_and_resumes(bucket, local, tmp_path):
    done, _, rows = run(bucket, tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert (bucket.documents(), comparable(rows)) == local

    bucket.upload({"articles/ponte.md": b"", "articles/faro.md": b"edited"}, "markdown")
    _, counts, _ = run(bucket, tmp_path)
    assert (counts["converted"], counts["unchanged"]) == (1, 10)
    assert bucket.documents() == local[0] | {"articles/faro.md": b"edited"}

    places = [f"{bucket.url}/reports", "--html", f"{bucket.url}/pages/report.html"]
    shown = article_md("report", *places, cwd=tmp_path, env=clean_env(**bucket.settings))
    assert "unchanged        10  (+10 since the previous run)" in shown.stdout
    assert b"Failing now: 1 file" in bucket.read("pages")["report.html"]


def test_throttling_is_retried_but_a_missing_key_or_denial_is_not(bucket, local, tmp_path):
    requests = Counter()

    def refuse(method, path):
        requests[method, path.rpartition("/")[2]] += 1
        if path.endswith("secret.json"):
            return 403
        is_first = requests[method, path.rpartition("/")[2]] == 1
        return 503 if is_first and path.endswith(("ponte.json", "faro.md")) else None

    manifest = (EXAMPLES / "manifest.txt").read_bytes() + b"absent.json\nsecret.json\nempty.json\n"
    bucket.upload({"manifest.txt": manifest, "empty.json": b""}, "in")
    with bucket.proxy(refuse) as port:
        done, _, rows = run(bucket, tmp_path, port=port, AWS_MAX_ATTEMPTS=1)
    assert bucket.documents() == local[0]
    attempts = {row["input_path"].rpartition("/")[2]: row["attempts"] for row in rows}
    assert (attempts["ponte.json"], attempts["faro.json"], attempts["safra.json"]) == (2, 3, 1)
    assert [row["error_code"] for row in rows[-3:]] == [
        "input_not_found",
        "unreadable",
        "invalid_json",
    ]
    assert requests["GET", "absent.json"] == requests["GET", "secret.json"] == 1
    assert "dummy-" not in str(rows) + done.stdout + done.stderr


def test_a_run_comes_through_503s_on_every_kind_of_request(bucket, local, tmp_path):
    count = itertools.count()
    with bucket.proxy(lambda *_: 503 if next(count) % 6 == 0 else None) as port:
        _, _, rows = run(bucket, tmp_path, port=port)
    rows = [row | {"attempts": min(row["attempts"], 1)} for row in rows]
    assert (bucket.documents(), comparable(rows)) == local


def test_a_cut_download_of_any_file_is_retried(bucket, local, tmp_path):
    requests = Counter()

    def cut_the_first(method, path):
        requests[method, path] += 1
        is_chosen = path.endswith(("manifest.txt", "ponte.json", ".parquet"))
        return CUT if method == "GET" and is_chosen and requests[method, path] == 1 else None

    with bucket.proxy(cut_the_first) as port:
        _, _, rows = run(bucket, tmp_path, port=port)
        assert bucket.documents() == local[0]
        assert [row["attempts"] for row in rows if "ponte" in row["input_path"]] == [2]
        _, counts, _ = run(bucket, tmp_path, port=port)
    assert counts["unchanged"] == 11
    assert any(method == "GET" and path.endswith(".parquet") for method, path in requests)


@pytest.mark.parametrize("manifest", ["odd", "odd/list.txt"])
def test_keys_are_taken_literally(bucket, tmp_path, manifest):
    keys = ["a//b.json", "c?versionId=1.json", "d e+%41#.json"]
    content = (EXAMPLES / "articles/ponte.json").read_bytes()
    listed = f"{bucket.url}/odd/{keys[0]}\n./{keys[1]}\n../odd/{keys[2]}\n"
    bucket.upload(dict.fromkeys(keys, content) | {"list.txt": listed.encode()}, "odd")
    _, counts, rows = run(bucket, tmp_path, manifest=manifest)
    assert [row["input_path"] for row in rows] == [f"{bucket.url}/odd/{key}" for key in keys]
    assert counts["converted"] == len(bucket.documents()) == 3


def test_a_denied_output_stops_the_run(bucket, tmp_path):
    with bucket.proxy(
        lambda method, path: 403 if method == "PUT" and ".md" in path else None
    ) as port:
        done, counts, rows = run(bucket, tmp_path, port=port)
    assert (done.returncode, counts["state"], len(rows)) == (1, "Failed", 12)
    assert "AccessDenied" in done.stderr


def test_refused_credentials_are_named_as_the_cause(bucket, tmp_path):
    with bucket.proxy(lambda *_: 403) as port:
        env = clean_env(**s3_settings(port))
        done = run_here(tmp_path, manifest=f"{bucket.url}/in", env=env)
    assert done.returncode == 1 and "wrong AWS credentials" in done.stderr
    assert "dummy-" not in done.stdout + done.stderr


def test_a_listing_of_over_a_thousand_keys_is_complete(bucket, tmp_path):
    bucket.upload({f"a/{number:04d}.txt": b"" for number in range(1001)} | {".x/a.json": b""}, "in")
    _, counts, rows = run(bucket, tmp_path, "--dry-run", manifest="in")
    assert counts["files"] == 12 and rows[0]["input_path"].endswith("in/articles/biblioteca.json")
    assert bucket.documents() == {}


def test_credentials_in_an_address_are_refused_unseen(tmp_path):
    done = article_md("run", "s3://key:se/cret@news/in", "--no-prefect", cwd=tmp_path)
    assert done.returncode == 1 and "credentials" in done.stderr and "cret" not in done.stderr
    assert outputs(tmp_path) == {}
