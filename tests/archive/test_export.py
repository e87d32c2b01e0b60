import gzip
import json
import shutil
import subprocess
import sys

import polars
import pyarrow.parquet as pq
import pytest

from article_md.storage import streaming
from support.archive import FIRST_FORMAT
from support.articles import article, save, save_many
from support.bucket import Bucket
from support.cli import article_md, run_here
from support.servers import clean_env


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


def test_the_printed_run_gives_what_changed_since(archive):
    home = archive.inputs.parent
    archive.fill(3).run()
    since = export(home)[1].stdout.split()[-1]
    archive.fill(1, text="Outra versão").remove("01")
    archive.run(prune=True, max_prune_rate=1)
    changes, done = export(home, "--since", since, to="changes.parquet")
    found = {(record["deleted"], record["text"]) for record in changes}
    assert found == {(False, "Outra versão do boletim."), (True, None)}
    assert "1 live, 1 deleted" in done.stdout and since not in done.stdout


def test_an_odd_document_does_not_block_the_export(tmp_path):
    save_many(tmp_path / "in", 3)
    run_here(tmp_path)
    (tmp_path / "markdown/0000.md").unlink()
    edited = tmp_path / "markdown/0001.md"
    edited.write_text(edited.read_text().replace("obra", "ÔBRA").replace("Ponte", "Fonte"))
    records, done = export(tmp_path, "--json")
    found = {record["text"]: (record["title"], record["warnings"]) for record in records}
    assert found == {
        "Boletim 1 da ÔBRA.": ("Fonte reaberta", ["edited_output"]),
        "Boletim 2 da obra.": ("Ponte reaberta", []),
    }
    printed = json.loads(done.stdout)
    assert "0000.md is missing" in done.stderr and (printed["live"], printed["left_out"]) == (2, 1)
    run_here(tmp_path)
    later, _ = export(tmp_path, "--since", printed["cursor"])
    assert "Boletim 0 da obra." in [record["text"] for record in later]


def test_polars_reads_lines_whose_first_hundreds_have_no_values(tmp_path):
    save_many(tmp_path / "in", 120)
    full = article(authors=["Ana"], publish_date="2026-08-20T10:00:00Z", meta_description="Enfim")
    save(tmp_path / "in/z.json", full | {"id": 7})
    run_here(tmp_path, "--keep-field", "id")
    export(tmp_path)
    frame = polars.read_ndjson(tmp_path / "out.jsonl").filter(polars.col("subtitle") == "Enfim")
    assert frame.select("authors", "fields").rows() == [(["Ana"], {"id": "7"})]


def test_of_archives_that_share_a_report_one_is_exported_under_ids_of_its_own(tmp_path):
    def ids(*flags):
        return {record["id"] for record in export(tmp_path, *flags)[0]}

    save_many(tmp_path / "in", 2)
    run_here(tmp_path)
    alone = ids()
    run_here(tmp_path, "--output-dir", "preview", "--tidy")
    for command in (["export", "--to", "a.jsonl"], ["report"], ["suggest-rules"], ["history", "a"]):
        done = article_md(*command, cwd=tmp_path)
        assert done.returncode == 1 and f"{tmp_path}/markdown, {tmp_path}/preview" in done.stderr
    assert ids("--output-dir", "markdown") == alone
    assert len(ids("--output-dir", "preview") - alone) == 2
    (tmp_path / "article-md.toml").write_text('manifest = "in"')
    assert ids() == alone


def test_the_marker_says_where_the_records_are(tmp_path):
    save_many(tmp_path / "in", 2)
    run_here(tmp_path, "--report-dir", "elsewhere")
    assert len(export(tmp_path, "--output-dir", "markdown")[0]) == 2


@pytest.mark.parametrize(
    ("flags", "status", "says"),
    [
        (["--to", "a.csv"], 2, ".parquet"),
        (["--to", "a.jsonl", "--since", "x!"], 1, "No run matches"),
        (["elsewhere", "--to", "a.jsonl"], 1, "no report"),
    ],
)
def test_a_wrong_request_writes_nothing(tmp_path, flags, status, says):
    shutil.copytree(FIRST_FORMAT, tmp_path / "reports")
    done = article_md("export", *flags, cwd=tmp_path)
    assert (done.returncode, says in done.stderr, list(tmp_path.glob("a.*"))) == (status, True, [])


def test_from_a_bucket_to_a_bucket_whole_or_in_parts(settings, tmp_path):
    save_many(tmp_path / "in", 2)
    save(tmp_path / "in/altered.json", article("<h1>Obra</h1><p>A ponte {abriu}.</p>"))
    script = f"""
from {streaming.__name__} import writing
import {streaming.__name__} as streaming
streaming._PART_BYTES = 5 << 20
with writing("s3://exports/out/large") as file:
    file.write(b"ab" * (3 << 20))
"""
    bucket, env = Bucket(settings, "exports"), clean_env(**settings)
    reports, table = f"{bucket.url}/reports", f"{bucket.url}/out/a.jsonl"
    folders = ["--output-dir", f"{bucket.url}/markdown", "--report-dir", reports]
    run_here(tmp_path, *folders, "--template", "body", env=env)
    article_md("export", reports, "--to", table, cwd=tmp_path, env=env)
    subprocess.run([sys.executable, "-c", script], env=env, check=True)
    stored = bucket.read("out")
    assert stored["a.jsonl"].count(b"\n") == 3 and stored["large"] == b"ab" * (3 << 20)
