"""A site that Hugo builds from an archive of many crawls, by the manual's own commands."""

import os
import re
import shutil
import subprocess

import pytest

from support.archive import SITE
from support.articles import EXAMPLES, ROOT, prose

TEMPLATE = EXAMPLES / "templates/hugo.md.j2"
[REBUILD] = re.findall(r"rebuild\swith\s`(.*?)`", (ROOT / "docs/publishing.md").read_text("utf-8"))
DOUBTFUL = {"trafilatura": {"markdown": prose("menu", 2000)}}


class Site:
    def __init__(self, archive, folder):
        self.archive, self.folder, self.rules = archive, folder, folder / "rules.toml"
        archive.output = folder / "content/news"
        (folder / "layouts/_default").mkdir(parents=True)
        (folder / "layouts/_default/single.html").write_text("{{ .Title }} {{ .Content }}")
        (folder / "layouts/_default/list.html").write_text(
            "{{ range .Pages }}{{ .Title }}{{ end }}"
        )
        (folder / "config.toml").write_text('baseURL = "http://localhost/"')
        self.rules.write_text("")

    def crawl(self, day, page, **keywords):
        keywords = {"words": 300, "crawled_at": f"2026-03-{day:02d}"} | keywords
        self.archive.story(f"{day}/{page}", page, **keywords)

    def night(self, template=TEMPLATE):
        """Returns the id of each page's first article."""
        self.archive.run(newest_per_url=True, template=str(template), site_rules=str(self.rules))
        return {
            name.partition("/")[2]: row["page_id"] for name, row in self.archive.entries().items()
        }

    def build(self, command=REBUILD):
        """Returns the published articles, by the id in their permalink."""
        env = os.environ | {"HUGO_CACHEDIR": str(self.folder / "cache")}
        done = subprocess.run(
            ["sh", "-c", command], cwd=self.folder, env=env, capture_output=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        pages = self.folder.glob("public/articles/*/index.html")
        return {path.parent.name: path.read_text("utf-8") for path in pages}

    def shows(self, story):
        """Whether its opening words are anywhere, lists and RSS included."""
        files = (path for path in self.folder.glob("public/**/*") if path.is_file())
        return any(prose(story, 2)[:-1] in path.read_text("utf-8") for path in files)


@pytest.fixture
def site(archive, tmp_path):
    if not shutil.which("hugo"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("hugo is not on PATH")
    return Site(archive, tmp_path / "site")


def test_each_ready_article_has_one_page_and_nothing_else_is_published(site):
    sound = ["corrected", "same", "walled", "cookies", "taken-down"]
    for page in (*sound, "retracted", "vanished"):
        site.crawl(1, page, ending="Primeira.")
    site.crawl(1, "doubtful", **DOUBTFUL)
    ids = site.night()
    assert site.build().keys() == {ids[page] for page in (*sound, "retracted", "vanished")}

    site.crawl(2, "corrected", ending="Segunda.")
    site.crawl(2, "same", ending="Primeira.")
    site.crawl(2, "walled", words=100, ending="Assine para ler o resto.")
    site.crawl(2, "cookies", story="notice", **DOUBTFUL)
    site.crawl(2, "retracted", words=2, ending=prose("retraction", 60))
    site.crawl(2, "vanished", story="not found", words=70)
    site.night()
    endings = {key: re.findall(r"\w+", page)[-2] for key, page in site.build().items()}
    assert endings == {ids[page]: "Primeira" for page in sound} | {ids["corrected"]: "Segunda"}
    hidden = ("doubtful", "notice", "retracted", "retraction", "vanished", "not found")
    assert not list(filter(site.shows, hidden)) and site.shows("taken-down")

    site.rules.write_text(
        f'["{SITE}/taken-down"]\nexclude = true\n["{SITE}/doubtful"]\napproved = true'
    )
    site.night()
    assert ids["taken-down"] in site.build("hugo")  # which is why the manual clears the folder
    assert site.build().keys() == {ids[page] for page in (*sound[:-1], "doubtful")}
    assert not site.shows("taken-down")


def test_the_changelogs_alias_keeps_an_old_permalink_alive(site, tmp_path):
    for page in ("moved", "other"):
        site.crawl(1, page)
    ids = site.night()
    [line] = re.findall(r"(?m)^aliases: .*", (ROOT / "CHANGELOG.md").read_text("utf-8"))
    line = line.replace("NEW_ID", ids["moved"]).replace("OLD_ID", "former")
    template = tmp_path / "aliases.md.j2"
    template.write_text(TEMPLATE.read_text("utf-8").replace("url:", f"{line}\nurl:"))
    site.night(template)
    pages = site.build()
    assert pages.keys() == {*ids.values(), "former"}
    assert f"url=http://localhost/articles/{ids['moved']}/" in pages["former"]
