"""Each page's commands and Python run as printed, in order, against real servers.

Its SQL is in test_queries.py, and the tutorial is in test_tutorial.py.
"""

import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack

import httpx
import pytest

from article_md import Options, convert_article
from support.articles import EXAMPLES, ROOT, outputs
from support.bucket import Bucket
from support.cli import article_md
from support.servers import DaskCluster, background, clean_env, skip_if_quick, wait_for

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SETS_UP_OR_MEASURES = ("scripts/", "bash .ci/run", ". .venv/", "pip install", ".venv/bin/python")
# The fixtures do these, on free ports.
STARTS_A_SERVER = ("prefect server start", "export PREFECT_API_URL", "dask ")
# These go on until they are stopped, and say this once they are up.
KEEPS_RUNNING = {
    "article-md serve": "being served",
    "prefect worker start": "started!",
    "article-md review": "Ctrl-C stops",
}
DASK_ADDRESS = "tcp://127.0.0.1:8786"
NEEDS_SERVERS = re.compile(r"(?<!-)prefect|article-md serve|dask|s3://")


@pytest.fixture(scope="module")
def servers(plain_server, settings):
    Bucket(settings, "news").upload(outputs(EXAMPLES / "articles"), "crawl/2026-08")
    return plain_server | settings


@pytest.fixture
def checkout(tmp_path):
    """The checkout's files that the manual names, with the recommended settings after one run."""
    for name in ("examples", "deployments", "benchmarks"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copytree(EXAMPLES / "articles", tmp_path / "articles")
    for name in ("article-md.toml", "rules.toml"):
        shutil.copy(EXAMPLES / name, tmp_path)
    assert article_md("run", "--no-prefect", cwd=tmp_path).returncode == 0
    return tmp_path


def steps_of(page):
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            yield language, code
            continue
        for line in code.replace("\\\n", "").splitlines():
            if line and not line.startswith((*SETS_UP_OR_MEASURES, *STARTS_A_SERVER)):
                yield language, line


def run(command, folder, env):
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"


def fill_in_a_block(folder, env):
    api = env["PREFECT_API_URL"]
    kind = httpx.get(f"{api}/block_types/slug/custom-webhook").json()["id"]
    only = {"block_schemas": {"block_type_id": {"any_": [kind]}}}
    [schema] = httpx.post(f"{api}/block_schemas/filter", json=only).json()
    block = {"name": "alerts", "block_type_id": kind, "block_schema_id": schema["id"]}
    block["data"] = {"name": "alerts", "url": f"{api}/health"}
    block_id = wait_for(  # the server may still be busy with the last page's run
        lambda: httpx.post(f"{api}/block_documents/", json=block).json().get("id"), "a new block"
    )
    alerts = folder / "deployments/alert.yaml"
    alerts.write_text(alerts.read_text().replace("BLOCK_ID", block_id))


def run_line(line, folder, env):
    ready = next((text for start, text in KEEPS_RUNNING.items() if start in line), None)
    with ExitStack() as stack:
        if DASK_ADDRESS in line:
            cluster = stack.enter_context(DaskCluster(env, folder))
            cluster.add_workers(1)
            line = line.replace(DASK_ADDRESS, cluster.address)
        if "alert.yaml" in line:
            fill_in_a_block(folder, env)
        command = ["bash", "-o", "pipefail", "-c", line]
        if ready is None:
            run(command, folder, env)
            return
        log = folder / "running.log"
        log.write_text("")
        with background(command, env | {"PYTHONUNBUFFERED": "1"}, log, folder) as process:
            wait_for(lambda: ready in log.read_text() or process.poll() is not None, line)
            assert process.poll() is None, log.read_text()


def follow(page, checkout, env):
    steps = list(steps_of(page))
    for line in (code for language, code in steps if language == "sh"):
        run_line(line, checkout, env | {"BROWSER": "true"})
    for built in checkout.glob("*.toml"):  # any other tool must be able to read it
        tomllib.loads(built.read_text("utf-8"))
    if program := "\n".join(code for language, code in steps if language == "python"):
        (checkout / "program.py").write_text(program)
        run([sys.executable, "program.py"], checkout, env)


def needs_servers(page):
    return any(NEEDS_SERVERS.search(code) for _, code in steps_of(page))


WITH_STEPS = [page for page in PAGES if page.name != "tutorial.md" and any(steps_of(page))]


@pytest.mark.parametrize("page", [p for p in WITH_STEPS if needs_servers(p)], ids=lambda p: p.name)
def test_a_page_can_be_followed_with_servers(page, checkout, servers):
    follow(page, checkout, servers)


@pytest.mark.parametrize(
    "page", [p for p in WITH_STEPS if not needs_servers(p)], ids=lambda p: p.name
)
def test_a_page_can_be_followed_without_servers(page, request):
    skip_if_quick()  # each command starts a new interpreter, and `review` is a server
    follow(page, request.getfixturevalue("checkout"), clean_env())


def test_the_sample_article_gives_the_sample_document():
    page = (ROOT / "docs/input.md").read_text("utf-8")
    source, document = re.findall(r"(?s)```(?:json|markdown)\n(.*?)```", page)
    assert convert_article(source).markdown == document


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    text = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"))
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert heading in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], path


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\((docs/[\w-]+\.md)", (ROOT / "README.md").read_text("utf-8"))
    assert {ROOT / name for name in linked} == set(ROOT.glob("docs/*.md"))


def test_the_pages_that_examples_and_deployments_name_exist():
    files = [*ROOT.glob("examples/*.toml"), *ROOT.glob("deployments/*")]
    named = re.findall(r"docs/[\w-]+\.md", " ".join(file.read_text("utf-8") for file in files))
    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_the_readmes_example_is_what_curating_does():
    [shown] = re.findall(r"(?s)```diff\n(.*?)```", (ROOT / "README.md").read_text("utf-8"))
    source = (EXAMPLES / "curation/lighthouse.json").read_bytes()
    plain, curated = (convert_article(source, Options(curate=on)).markdown for on in (False, True))
    for line in shown.splitlines():
        text = re.escape(line[1:]).replace("…", ".*")
        found = [bool(re.search(rf"(?m)^{text} *$", document)) for document in (plain, curated)]
        assert found == [line[0] != "+", line[0] != "-"], line
