"""A program written against release 0.1.0. What it printed then is in program_0_1.txt.

It uses only what that release's manual showed, so it must keep working.
It runs in an empty folder, with a Prefect server.
"""

import dataclasses
import json
import pickle
import subprocess
from hashlib import sha256
from pathlib import Path

import duckdb
from prefect import flow

import article_md_tasks as tasks
from article_md import ArticleError, Document, Metadata, Options, convert_article
from article_md_flows.convert import convert_articles

ARTICLE = {
    "selected_extractor": "newspaper4k",
    "crawled_url": "https://diario.example/ponte",
    "newspaper4k": {
        "title": "Ponte reaberta",
        "authors": ["Redação"],
        "tags": ["obras", "trânsito"],
        "publish_date": "2026-08-20T07:30:00-03:00",
        "article_html": "<p><b>Trânsito: </b>a ponte reabriu às 6h.</p><ul><li>carros</li></ul>",
    },
    "readability": {"title": "Ponte", "cleaned_html": "<p>A ponte reabriu.</p>"},
}
FIELDS = "title original_url subtitle authors publish_date site_name categories tags keywords"
FIELDS += " language top_image sources"


def show(label, *values):
    print(f"{label}:", *map(ascii, values))


def library():
    text = json.dumps(ARTICLE)
    document = convert_article(text)
    assert isinstance(document, Document) and isinstance(document.metadata, Metadata)
    show("document", document.markdown, document.warnings)
    show("metadata", [getattr(document.metadata, name) for name in FIELDS.split()])
    show("same", convert_article(article=ARTICLE) == convert_article(text.encode()) == document)
    show("pickled", pickle.loads(pickle.dumps(document)).markdown == document.markdown)
    show("replaced", dataclasses.replace(document, markdown="Other\n").markdown)
    options = Options(
        extractor="readability", fallback_extractor=True, tidy=True, front_matter=True
    )
    show("options", convert_article(ARTICLE, options=options).markdown)
    for bad in ("{", "[]", {"articles": []}, ARTICLE | {"selected_extractor": "trafilatura"}):
        try:
            convert_article(bad)
        except ArticleError as error:
            show("error", error.code)


@flow
def own_flow():
    loaded = tasks.load_article("in/a.json")
    article = tasks.validate_article(loaded, options=Options())
    resolution = tasks.resolve_metadata(article, options=Options())
    tasks.write_markdown(tasks.convert_body(article, resolution, options=Options()), "own.md")
    show("tasks", resolution.metadata.title, sha256(Path("own.md").read_bytes()).hexdigest())


def shipped_flow():
    state = convert_articles(
        manifest="in",
        output_dir="by-name",
        report_dir="flow-reports",
        paths=["a.json"],
        input_root="in",
        workers=1,
        retries=1,
        task_mode="per-file",
        max_failure_rate=0,
        force=False,
        dry_run=False,
        limit=None,
        only_failed=False,
        dask_address=None,
        file_timeout=30,
        extractor=None,
        fallback_extractor=False,
        tidy=False,
        front_matter=False,
        return_state=True,
    )
    show("by name", convert_articles.name, state.name, listing("by-name"))


def commands():
    output = "--extractor readability --fallback-extractor --tidy --front-matter"
    run = "run in --no-prefect"
    for words in (
        "convert in/a.json -o one.md --explain",
        f"convert in/a.json --output two.md {output}",
        "convert in/broken.json",
        "convert",
        run,
        f"{run} --max-failure-rate 0.5",
        f"{run} --only-failed --retries 0 --file-timeout 30",
        f"{run} --dry-run --force --limit 1 --workers 1 --task-mode chunked",
        f"{run} --output-dir other --report-dir other-reports --input-root . {output}",
        "report",
        "report reports --html report.html --csv rows.csv",
        "report --run no-such-run",
        "serve in --cron never --timezone UTC --name nightly --dask-address tcp://127.0.0.1:1",
    ):
        done = subprocess.run(["article-md", *words.split()], capture_output=True, check=False)
        show(words, done.returncode)
    show("written", listing("markdown"), listing("other"), Path("two.md").read_text("utf-8"))


def reports():
    for table, columns in (
        ("runs", "state, files, converted, unchanged, rejected, failed, cancelled, dry_run"),
        (
            "files",
            "manifest_line, parse_filename(input_path), status, stage, error_code, title, "
            "authors, word_count, output_sha256, published_date, warnings, field_sources",
        ),
    ):
        order = "run_id, manifest_line" if table == "files" else "run_id"
        query = f"SELECT {columns} FROM 'reports/{table}/*/*.parquet' ORDER BY {order}"
        for row in duckdb.sql(query).fetchall():
            show(table, *row)


def listing(folder):
    return sorted(path.as_posix() for path in Path(folder).rglob("*") if path.is_file())


if __name__ == "__main__":
    Path("in").mkdir()
    Path("in/a.json").write_text(json.dumps(ARTICLE))
    Path("in/broken.json").write_text("{")
    for part in (library, own_flow, shipped_flow, commands, reports):
        part()
