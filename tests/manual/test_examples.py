"""Each page's commands and Python run as printed, in order, against real servers.

Its SQL is in test_queries.py.
"""

import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack

import httpx
import pytest

from article_md import convert_article
from support.articles import EXAMPLES, ROOT, outputs
from support.bucket import Bucket
from support.cli import run_here
from support.servers import DaskCluster, background, wait_for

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


@pytest.fixture(scope="module")
def servers(plain_server, settings):
    Bucket(settings, "news").upload(outputs(EXAMPLES / "articles"), "crawl/2026-08")
    return plain_server | settings | {"BROWSER": "true"}


@pytest.fixture
def checkout(tmp_path, servers):
    """The checkout's files that the manual names."""
    for name in ("examples", "deployments", "benchmarks"):
        shutil.copytree(ROOT / name, tmp_path / name)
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
    block_id = httpx.post(f"{api}/block_documents/", json=block).json()["id"]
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


@pytest.mark.parametrize("page", [p for p in PAGES if any(steps_of(p))], ids=lambda p: p.name)
def test_a_page_can_be_followed(page, checkout, servers):
    steps = list(steps_of(page))
    lines = [code for language, code in steps if language == "sh"]
    if not any("article-md run" in line for line in lines):  # a page about what a run leaves
        run_here(checkout, manifest="examples/articles")
    for line in lines:
        run_line(line, checkout, servers)
    for built in checkout.glob("*.toml"):  # any other tool must be able to read it
        tomllib.loads(built.read_text("utf-8"))
    if program := "\n".join(code for language, code in steps if language == "python"):
        (checkout / "program.py").write_text(program)
        run([sys.executable, "program.py"], checkout, servers)


def test_the_sample_article_gives_the_sample_document():
    rules = (ROOT / "docs/rules.md").read_text("utf-8")
    source, document = re.findall(r"(?s)```(?:json|markdown)\n(.*?)```", rules)
    assert convert_article(source).markdown == document


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    text = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"))
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert heading in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], path
