import gzip
import json
import re
import shutil
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from article_md.storage import streaming
from support.articles import EXAMPLES, ROOT, article, last_run, save, save_many
from support.bucket import Bucket
from support.cli import article_md, run_here
from support.servers import clean_env, s3_server


def export(folder, *flags, to="out.jsonl", status=0):
    done = article_md("export", "--to", to, *flags, cwd=folder)
    assert done.returncode == status, done.stderr
    if to.endswith("parquet"):
        return pq.read_table(folder / to).to_pylist(), done
    with (gzip.open if to.endswith("gz") else open)(folder / to, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file.read().splitlines()], done


@pytest.mark.parametrize("to", ["a.parquet", "a.jsonl", "deep/A.JSONL.gz"])
def test_a_record_has_the_metadata_the_body_and_its_text(tmp_path, to):
    html = "<p>A <b>ponte</b> &lt;b&gt;</p><hr><pre>um\u2028dois</pre><ul><li>fim</ul>"
    save(tmp_path / "in/a.json", article(html, authors=["Ana"], publish_date="2026-08-20"))
    save(tmp_path / "in/bad.json", {})
    run_here(tmp_path, "--front-matter")
    [record], _ = export(tmp_path, to=to)
    assert (tmp_path / "markdown/a.md").read_text().endswith(f"---\n\n{record['markdown']}\n")
    assert record["markdown"].startswith("A **ponte**")
    assert record["text"] == "A ponte <b>\num\u2028dois\nfim"
    assert (record["authors"], str(record["published_date"])) == (["Ana"], "2026-08-20")


def test_changes_applied_to_an_earlier_export_give_the_whole(tmp_path):
    first = tmp_path / "first"
    save_many(first / "in", 5)
    run_here(first)
    since = last_run(first / "reports")[0]["run_id"]
    before, done = export(first)
    assert f"--since {since}" in done.stdout

    home = first.rename(tmp_path / "moved")
    save(home / "in/0000.json", article("<p>Corrigido.</p>"))
    save(home / "in/new.json")
    (home / "in/0001.json").unlink()
    (home / "in/0002.json").rename(home / "away")
    run_here(home, "--prune", "--max-prune-rate", 1)
    (home / "away").rename(home / "in/0002.json")
    run_here(home)

    changes, _ = export(home, "--since", since)
    told = {record["output_path"].rpartition("/")[2]: record["deleted"] for record in changes}
    assert told == {"0000.md": False, "0001.md": True, "0002.md": False, "new.md": False}
    texts = {record["id"]: record["text"] for record in before + changes}
    whole = {record["id"]: record["text"] for record in export(home)[0]}
    assert {id: text for id, text in texts.items() if text} == whole
    assert export(home, "--since", last_run(home / "reports")[0]["run_id"])[0] == []


def test_a_missing_or_edited_document_is_named_and_left_out(tmp_path):
    save_many(tmp_path / "in", 3)
    run_here(tmp_path)
    (tmp_path / "markdown/0000.md").unlink()
    edited = tmp_path / "markdown/0001.md"
    edited.write_text(edited.read_text().replace("obra", "ÔBRA"))
    [record], done = export(tmp_path, status=1)
    assert record["text"] == "Boletim 2 da obra."
    assert "0000.md is missing" in done.stderr and "0001.md has been edited" in done.stderr


def test_archives_that_share_a_report_have_ids_of_their_own(tmp_path):
    save_many(tmp_path / "in", 2)
    run_here(tmp_path)
    alone = {record["id"] for record in export(tmp_path)[0]}
    run_here(tmp_path, "--output-dir", "tidy", "--tidy")
    both = {record["id"] for record in export(tmp_path)[0]}
    assert len(both) == 4 and alone < both


@pytest.mark.parametrize(
    ("flags", "status", "says"),
    [
        (["--to", "a.csv"], 2, ".parquet"),
        (["--to", "a.jsonl", "--since", "x!"], 1, "No run matches"),
        (["elsewhere", "--to", "a.jsonl"], 1, "no report"),
    ],
)
def test_a_wrong_request_writes_nothing(tmp_path, flags, status, says):
    shutil.copytree(ROOT / "tests/report/schema-v1", tmp_path / "reports")
    done = article_md("export", *flags, cwd=tmp_path)
    assert (done.returncode, says in done.stderr, list(tmp_path.glob("a.*"))) == (status, True, [])


def test_the_manuals_search_finds_an_article(tmp_path):
    run_here(tmp_path, manifest=EXAMPLES / "articles")
    export(tmp_path, to="articles.jsonl.gz")
    [script] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/export.md").read_text(), re.DOTALL)
    for _ in range(2):
        found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
        assert found.count("Ponte Velha") == 1


def test_from_a_bucket_to_a_bucket_whole_or_in_parts(tmp_path):
    save_many(tmp_path / "in", 3)
    script = f"""
from {streaming.__name__} import writing
import {streaming.__name__} as streaming
streaming._PART_BYTES = 5 << 20
with writing("s3://exports/out/large") as file:
    file.write(b"ab" * (3 << 20))
"""
    with s3_server() as settings:
        bucket, env = Bucket(settings, "exports"), clean_env(**settings)
        run_here(tmp_path, "--output-dir", f"{bucket.url}/markdown", env=env)
        article_md("export", "--to", f"{bucket.url}/out/a.jsonl", cwd=tmp_path, env=env)
        subprocess.run([sys.executable, "-c", script], env=env, check=True)
        stored = bucket.read("out")
    assert stored["a.jsonl"].count(b"\n") == 3 and stored["large"] == b"ab" * (3 << 20)
