import gzip
import json
import os
import pty
import subprocess
import termios

import pytest

from support.articles import EXAMPLES, article, last_run, outputs, save
from support.bucket import Bucket
from support.cli import COMMAND, article_md, run_here
from support.servers import clean_env

ARTICLES = [article(f"<p>Boletim {number} da obra.</p>") for number in range(300)]
LINES = "".join(json.dumps(record) + "\n" for record in ARTICLES)


def split(folder, *batches, to="in", **options):
    return article_md("split", *batches, "--output-dir", to, cwd=folder, **options)


def test_split_articles_give_the_documents_of_the_originals(tmp_path):
    originals = [path.read_text("utf-8") for path in (EXAMPLES / "articles").glob("*.json")]
    (tmp_path / "ALL.JSON").write_text(f'{{"articles": [{",".join(originals)}]}}', "utf-16")
    assert split(tmp_path, "ALL.JSON").returncode == 0
    run_here(tmp_path)
    run_here(tmp_path, "--output-dir", "direct", manifest=EXAMPLES / "articles")
    found, expected = (sorted(outputs(tmp_path / name).values()) for name in ("markdown", "direct"))
    assert found == expected != []


def test_splitting_again_touches_nothing(tmp_path):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("in/*/*")}

    done = split(tmp_path, "-", input=LINES[: LINES.index("\n")] + LINES)
    assert (done.stdout, done.stderr) == (
        "Articles in in: 300 written, 1 already there, 0 bad\n",
        "",
    )
    before = stamps()
    abandoned = next(iter(before)).with_name(".a.json.article-md-0123456789ab.tmp")
    abandoned.touch()
    (tmp_path / "b.gz").write_bytes(gzip.compress(json.dumps(ARTICLES, indent=1).encode()))
    assert "0 written, 300 already there" in split(tmp_path, "b.gz").stdout
    assert stamps() == before
    assert len({path.parent for path in before}) > 100


def test_faults_are_named_and_the_rest_goes_on(tmp_path):
    (tmp_path / "a.jsonl").write_text("\n{oops}\n" + LINES)
    (tmp_path / "b.zip").write_bytes(b"PK\x03\x04....")
    done = split(tmp_path, "absent", "b.zip", "a.jsonl")
    assert (done.returncode, len(outputs(tmp_path / "in"))) == (1, 300)
    absent, zipped, bad = done.stderr.splitlines()
    assert "absent: Cannot read: No such file" in absent
    assert "b.zip: It is a zip file" in zipped
    assert "a.jsonl: line 2: Not JSON" in bad


def test_an_output_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "in").touch()
    (tmp_path / "a.jsonl").write_text(LINES)
    done = split(tmp_path, "a.jsonl")
    assert (done.returncode, "Cannot write in" in done.stderr) == (1, True)


def test_a_terminal_gets_a_progress_bar(tmp_path):
    (tmp_path / "a.jsonl").write_text(LINES)
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [COMMAND, "split", "a.jsonl", "--output-dir", "in"]
    subprocess.run(command, cwd=tmp_path, stderr=terminal, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        assert b"a.jsonl:   0%|" in shown.read(4096)


def test_from_a_bucket_to_a_bucket(settings, tmp_path):
    some = "".join(LINES.splitlines(keepends=True)[:20])
    (tmp_path / "a.jsonl").write_text(some)
    split(tmp_path, "a.jsonl")
    bucket, env = Bucket(settings, "batches"), clean_env(**settings)
    bucket.upload({"a.jsonl.gz": gzip.compress(some.encode())}, "raw")
    for counts in ("20 written, 0 already", "0 written, 20 already"):
        done = split(tmp_path, f"{bucket.url}/raw/a.jsonl.gz", to=f"{bucket.url}/in/", env=env)
        assert counts in done.stdout
    assert bucket.read("in") == outputs(tmp_path / "in")


BATCHES = {
    "a.json": (json.dumps({"articles": ARTICLES[:2]}).encode(), "batch_file"),
    "empty.json": (b'{"articles": []}', "batch_file"),
    "array.json": (json.dumps(ARTICLES[:2]).encode(), "not_an_object"),
    "a.jsonl": (LINES.encode(), "invalid_json"),
    "bad-start.jsonl": (b"{oops\n" + LINES.encode(), "invalid_json"),
    "a.jsonl.gz": (gzip.compress(LINES.encode()), "invalid_json"),
    "huge.json.gz": (gzip.compress(b" " * (33 << 20), 1), "too_large"),
}


@pytest.mark.parametrize("name", BATCHES)
def test_the_other_commands_point_to_split(name, tmp_path):
    data, code = BATCHES[name]
    (tmp_path / name).write_bytes(data)
    converted = article_md("convert", name, cwd=tmp_path)
    assert f": {code}: " in converted.stderr
    for done in (converted, run_here(tmp_path, manifest=name)):
        assert (done.returncode, "`article-md split`" in done.stderr) == (1, True)


def test_a_folder_run_names_the_batches_that_it_passed_over(tmp_path):
    save(tmp_path / "in/a.json")
    batches = ["a.jsonl", "B.NDJSON", "c.jsonl.gz", "d.ndjson.GZ"]
    for name in batches:
        (tmp_path / "in" / name).write_text(LINES)
    done = run_here(tmp_path)
    run, rows = last_run(tmp_path / "reports")
    assert (done.returncode, run["state"], len(rows)) == (0, "Completed", 1)
    assert all(text in done.stderr for text in [*batches, "`article-md split`"])
