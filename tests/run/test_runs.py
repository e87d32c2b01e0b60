import hashlib
import json
import os
import pty
import termios
from datetime import UTC, date, datetime

import duckdb
import pandas
import polars
import pyarrow.parquet as pq
import pytest

from article_md.engine.stop import Stop
from article_md.engine.workers import LocalWorkers
from article_md.run.plan import chunk_sizes
from support.articles import EXAMPLES, ROOT, article, last_run, outputs, save, save_many
from support.cli import article_md, run_here
from support.forked_command import forked_command
from support.servers import clean_env


def test_the_examples(tmp_path):
    done = run_here(tmp_path, manifest=EXAMPLES / "manifest.txt")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("CompletedWithFailures: 12 files")
    assert "empty_body, 1 file. Use --fallback-extractor" in done.stdout
    assert outputs(tmp_path / "markdown/articles") == outputs(ROOT / "tests/golden/default")

    run, rows = last_run(tmp_path / "reports")
    assert (run["files"], run["converted"], run["rejected"], run["failed"]) == (12, 11, 1, 0)
    assert json.loads(run["parameters"])["retries"] == 2
    rejected = rows[-1]
    assert (rejected["manifest_line"], rejected["stage"], rejected["attempts"]) == (
        15,
        "convert",
        1,
    )
    assert (rejected["usable_extractors"], rejected["output_path"]) == (["readability"], None)
    assert rejected["host"] == "meseta.example"


def test_a_row_describes_its_file(tmp_path):
    body = '<p>Três palavras aqui</p><img src="/a.png"><img src="https://example.org/b.png">'
    source = save(tmp_path / "in/a.json", article(body, publish_date="2026-08-20T22:30:00-03:00"))
    run_here(tmp_path)
    _, [row] = last_run(tmp_path / "reports")
    written = (tmp_path / "markdown/a.md").read_bytes()
    expected = {
        "input_path": str(source),
        "output_path": str(tmp_path / "markdown/a.md"),
        "input_sha256": hashlib.sha256(source.read_bytes()).hexdigest(),
        "output_sha256": hashlib.sha256(written).hexdigest(),
        "output_bytes": len(written),
        "published_at": datetime(2026, 8, 21, 1, 30, tzinfo=UTC),
        "published_date": date(2026, 8, 20),
        "body_field": "article_html",
        "word_count": 3,
        "images_kept": 1,
        "images_dropped": 1,
        "text_retention": 1.0,
        "schema_version": 4,
    }
    assert {name: row[name] for name in expected} == expected
    assert dict(row["field_sources"])["publish_date"] == "newspaper4k.publish_date"


def test_every_run_has_the_same_types_and_any_reader_opens_them(tmp_path):
    (tmp_path / "in").mkdir()
    done = run_here(tmp_path)
    assert done.returncode == 0 and "manifest is empty" in done.stderr
    save(tmp_path / "in/bad.json", [])
    run_here(tmp_path)
    save(tmp_path / "in/good.json")
    run_here(tmp_path)
    for table in ("files", "runs"):
        folder = tmp_path / "reports" / table
        first, *others = map(pq.read_schema, folder.glob("run_date=*/*.parquet"))
        assert len(others) >= 2 and all(
            first.equals(other, check_metadata=True) for other in others
        )
        assert all(field.metadata[b"description"] for field in first)
        assert len(duckdb.read_parquet(f"{folder}/*/*.parquet").df()) == 3
        assert len(pandas.read_parquet(folder)) == len(polars.read_parquet(folder)) == 3


@pytest.mark.parametrize(
    ("rate", "state", "status"), [("0.25", "CompletedWithFailures", 0), ("0.24", "Failed", 1)]
)
def test_the_failure_rate_decides_the_state(tmp_path, rate, state, status):
    save(save_many(tmp_path / "in", 3) / "bad.json", {})
    assert run_here(tmp_path, "--max-failure-rate", rate).returncode == status
    assert last_run(tmp_path / "reports")[0]["state"] == state


def test_an_unreadable_manifest_is_still_reported(tmp_path):
    done = run_here(tmp_path, manifest="absent.txt")
    run, rows = last_run(tmp_path / "reports")
    assert (done.returncode, run["state"], rows) == (1, "Failed", [])
    assert "does not exist" in run["message"] and "does not exist" in done.stderr


def test_an_entry_with_no_path_gets_a_row(tmp_path):
    save(tmp_path / "a.json")
    (tmp_path / "m.csv").write_text("id,path\n1,a.json\n2,\n")
    run_here(tmp_path, manifest="m.csv")
    rows = last_run(tmp_path / "reports")[1]
    assert [(r["manifest_line"], r["error_code"]) for r in rows] == [
        (2, None),
        (3, "input_not_found"),
    ]


def test_a_terminal_gets_a_progress_bar(tmp_path):
    save_many(tmp_path / "in", 3)
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    words, log = ["run", "in", "--no-prefect"], tmp_path / "log"
    with forked_command(words, clean_env(), tmp_path, log, os.ttyname(terminal)) as process:
        assert process.wait() == 0
    assert b"/3 [" in os.read(screen, 4096)


def test_chunks_feed_every_lane_and_stay_few():
    assert len(list(chunk_sizes(500, 16, 100))) >= 16
    assert len(list(chunk_sizes(3, 2, 100))) == 2
    assert len(list(chunk_sizes(1_000_000, 8, 100))) < 1100


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no CPU affinity")
def test_the_default_workers_follow_cpu_affinity():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert LocalWorkers(None, Stop()).lanes() == 1
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [("botocore", ["s3://news/in"], "s3"), ("distributed", ["in", "--dask-address", "x"], "dask")],
)
def test_a_missing_extra_gives_its_install_command(tmp_path, module, arguments, extra):
    (tmp_path / f"{module}.py").write_text("raise ModuleNotFoundError")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = article_md("run", *arguments, "--no-prefect", cwd=tmp_path, env=env, fresh=True)
    assert done.returncode == 1 and f"pip install 'article-md[{extra}]'" in done.stderr


def test_only_whole_runs_are_compared(tmp_path):
    save_many(tmp_path / "in", 3)
    run_here(tmp_path)
    assert "previous run" not in run_here(tmp_path, "--limit", 1).stdout
    assert "unchanged         3  (+3 since the previous run)" in run_here(tmp_path).stdout


def test_a_mistyped_input_root_is_refused(tmp_path):
    save_many(tmp_path / "in", 1)
    done = run_here(tmp_path, "--input-root", "typo")
    assert done.returncode == 1 and "typo is not a folder" in done.stderr
    assert not (tmp_path / "markdown").exists()


def test_a_manifest_may_come_through_a_pipe(tmp_path):
    path = save(tmp_path / "in/a.json")
    reading, writing = os.pipe()
    with open(writing, "w") as pipe:
        print(path, file=pipe)
    with open(reading):
        run_here(tmp_path, "--input-root", "in", manifest=f"/dev/fd/{reading}")
    assert list(outputs(tmp_path / "markdown")) == ["a.md"]


def test_an_empty_output_folder_name_is_refused(tmp_path):
    save_many(tmp_path / "in", 1)
    done = run_here(tmp_path, "--output-dir", "")
    assert done.returncode == 1 and "output folder has no name" in done.stderr
    assert list(outputs(tmp_path)) == ["in/0000.json"]
