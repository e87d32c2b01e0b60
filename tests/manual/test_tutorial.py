"""The tutorial, followed as printed. Its commands must print what it shows."""

import html
import re
import shutil
import subprocess

import httpx

from support.articles import EXAMPLES, ROOT
from support.reviewing import App
from support.servers import background, clean_env, skip_if_quick, wait_for

BLOCKS = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text("utf-8"))


def run(commands, folder):
    """Returns what the commands print, and the folder in which they end."""
    done = subprocess.run(
        ["bash", "-e", "-c", f"{commands}pwd"],
        cwd=folder,
        env=clean_env(),
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == 0, f"{commands}{done.stdout}{done.stderr}"
    printed, _, folder_now = done.stdout.rstrip("\n").rpartition("\n")
    return printed, folder / folder_now


def approve(title, command, folder):
    """Follow the queue's link to the document, and send its Approve form."""
    log = folder / "review.log"
    with background(["bash", "-c", command], clean_env(BROWSER="true"), log, folder) as process:
        wait_for(lambda: "Ctrl-C" in log.read_text() or process.poll() is not None, "the app")
        app = App(process, *re.search(r"(http://\S+)/\?token=(\S+)", log.read_text()).groups())
        [link] = re.findall(rf'href="([^"]*)"[^>]*>\s*{title}', app.get().text)
        address = httpx.URL(html.unescape(link))
        page = app.get(address.path, **address.params).text
        [form] = [form for form in page.split("<form") if 'data-key="a"' in form]
        app.decide(**dict(re.findall(r'name="(\w+)" value="([^"]*)"', form.split("</form")[0])))
        app.settle()


def assert_in_order(shown, printed):
    """Each line that is shown matches a later printed one. `…` stands for anything."""
    lines = iter(printed.splitlines())
    for line in shown.splitlines():
        pattern = ".*".join(map(re.escape, line.split("…")))
        assert any(re.fullmatch(pattern, each.strip()) for each in lines), f"{line}\n\n{printed}"


def test_the_tutorial_prints_what_it_shows(tmp_path):
    skip_if_quick()
    shutil.copytree(EXAMPLES / "pages", tmp_path / "examples/pages")
    folder, printed, cursor = tmp_path, "", ""
    for language, code in BLOCKS:
        if language == "python":
            (folder / "index.py").write_text(code)
        elif language == "text":
            assert_in_order(code, printed)
        elif code.startswith("article-md review"):
            approve("No ferry on Monday", code, folder)
        else:
            printed, folder = run(code.replace("CURSOR", cursor), folder)
            if found := re.search(r"--since (\S+)", printed):
                cursor = found[1]

    # The correction replaced the article's record, and the others stayed.
    assert run("python index.py sixty\n", folder)[0] == ""
    assert run("python index.py 'mill OR ferry OR feira'\n", folder)[0].count("Found") == 3
