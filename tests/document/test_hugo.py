"""The `body` template's pages, built by Hugo itself."""

import os
import shutil
import subprocess
from html import escape

import pytest
from selectolax.lexbor import LexborHTMLParser

from article_md import Options, convert_article
from article_md.document.hugo_names import ordinary_page, page_path
from support.articles import EXAMPLES, URL, article
from support.reading import words

BODY = Options(template="body")
CONFIG = """
baseURL = "http://localhost/"
[markup.goldmark]
renderer.unsafe = true
extensions.typographer = false
"""
LAYOUT = """<h1>{{ .Title }}</h1>
<ul id="about"><li>{{ .Description }}<li>{{ .Date.Format "2006-01-02T15:04:05-07:00" }}
<li>{{ range .Params.author }}{{ . }};{{ end }}<li>{{ .Params.source }}</ul>
<p id="keywords">{{ range .Params.keywords }}{{ . }} {{ end }}</p>
<main>{{ .Content }}</main>
"""
HAZARDS = [
    *("{{< x >}}", "{{% x %}}", "{{<x>}} {{< /x >}}", "{{< unclosed", "{{{% x", "{{</* x */>}}"),
    *("{{< a {{% b %}} >}}", "<!--more-->", "{.wide}", "\\{{< x >}}", ": a definition"),
    *("<script>alert(1)</script>", "<img src=x onerror=a>", "<!-- x -->", "<h1>a</h1>"),
]
PLACES = [
    *("<p>a {}</p>", "<p>a<br>{}</p>", "<p>a</p><p>{}</p>", "<h2>a {}</h2>", "<pre>{}</pre>"),
    *("<p><code>{}</code></p>", "<table><tr><th>a<th>b<tr><td>{}<td>c</table>"),
]
BODIES = [place.format(escape(text)) + "<p>Fim</p>" for place in PLACES for text in HAZARDS]
LONG_LIST = ",".join(f"assunto {number}" for number in range(40))
PAGES = {f"hazard-{number}": article(html) for number, html in enumerate(BODIES)} | {
    "full": article(
        "<h1>Ponte {{&lt; x &gt;}}</h1><p>Um.</p><h1>Obra</h1><h2>Custo</h2><p>Dois.</p>",
        title="Ponte {{< x >}}",
        meta_description='A "obra": acabou',
        authors=["Ana", "Rui"],
        publish_date="2024-08-20T07:30:00-03:00",
        tags=["obras", LONG_LIST, "x" * 300, "../../underlined", "..", "?", "index.html"],
    ),
    "underlined": article("Um.\n\nObra\n====\n\n> # Nota\n\n```\n# code\n```", "trafilatura"),
    "fences": article("```go {id=x}\na\n```\n\n```goat\n+--+\n```", "trafilatura"),
    "addresses": article('<p><a href="/{{%20x">a</a> https://example.org/{{%y</p>'),
}


NAMES = [
    "a",
    "A",
    "a!",
    "a (1)",
    "a-1",
    "a 1",
    "a  1",
    "a - 1",
    " a",
    "a.en",
    "a.b",
    "á",
    "a%20b",
    "a+",
    "a@",
    "a²",
]
INDEXES = ["index", "_index", "index.html", "reindex", "#1", ".a", "sibling._v1_"]
PERMALINK = Options(template=EXAMPLES / "templates/hugo.md.j2")


def titled(title, options=BODY):
    return convert_article(article(title=title, tags=["?"]), options).markdown


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    if not shutil.which("hugo"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("hugo is not on PATH")
    site = tmp_path_factory.mktemp("site")
    files = {"config.toml": CONFIG, "layouts/_default/single.html": LAYOUT}
    files["layouts/_default/list.html"] = "{{ range .Pages }}{{ .Title }}{{ end }}"
    files["layouts/shortcodes/x.html"] = "IT RAN"
    for name, data in PAGES.items():
        files[f"content/{name}.md"] = convert_article(data, BODY).markdown
    for number, name in enumerate(NAMES):
        files[f"content/names/{number}/{name}.md"] = titled(f"Name {number}")
    for name in [*INDEXES, "sibling"]:
        files[ordinary_page(f"content/indexes/{name}.md")] = titled(name)
    files["content/2026-08-21/second-crawl.md"] = titled("Corrigida", PERMALINK)
    for name, text in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text, "utf-8")
    command = ["hugo", "--buildDrafts", "--cacheDir", site / "cache"]
    done = subprocess.run(command, cwd=site, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return site / "public"


def built(public, name):
    return LexborHTMLParser((public / name / "index.html").read_text("utf-8"))


def test_each_page_has_one_h1(public):
    assert {len(built(public, name).css("h1")) for name in PAGES} == {1}
    assert [node.tag for node in built(public, "full").css("main *")] == ["p", "h2", "h3", "p"]
    assert built(public, "underlined").css_first("pre").text().strip() == "# code"


def test_the_metadata_is_in_its_place_and_only_there(public):
    page = built(public, "full")
    assert page.css_first("h1").text() == "Ponte {{< x >}}"
    about = [node.text().strip() for node in page.css("#about li")]
    assert about == ['A "obra": acabou', "2024-08-20T07:30:00-03:00", "Ana;Rui;", URL]
    assert words(page.css_first("main")) == ["Um.", "Obra", "Custo", "Dois."]
    for tag in ("obras", "assunto-39"):
        assert "Ponte" in built(public, f"tags/{tag}").text()


def test_a_tag_that_cannot_be_a_folder_is_a_keyword(public):
    keywords = words(built(public, "full").css_first("#keywords"))
    assert keywords == ["x" * 300, "../../underlined", "..", "?", "index.html"]


def test_a_fence_only_holds_code(public):
    page = built(public, "fences")
    assert [node.text().strip() for node in page.css("pre")] == ["a", "+--+"]
    assert not page.css("#x")


def test_article_text_stays_text(public):
    for number, html in enumerate(BODIES):
        shown = words(built(public, f"hazard-{number}").css_first("main"))
        assert shown == words(LexborHTMLParser(html).body), html
    link = built(public, "addresses").css_first("main a")
    assert link.attrs["href"] == "https://example.org/%7B%7B%20x"


def test_we_know_where_each_name_is_published(public):
    folders = (public / f"names/{number}" for number in range(len(NAMES)))
    published = [next(folder.iterdir()).relative_to(public).as_posix() for folder in folders]
    assert published == [page_path(f"names/{n}/{name}.md") for n, name in enumerate(NAMES)]


def test_an_index_hides_nothing(public):
    paths = public.glob("indexes/*/index.html")
    titles = {built(public, path.parent).css_first("h1").text() for path in paths}
    assert titles == {*INDEXES, "sibling"}


def test_a_permalink_survives_a_recrawl_under_another_name(public):
    first_crawl = convert_article(article() | {"crawled_url": f"{URL}?utm_source=feed"})
    assert built(public, f"articles/{first_crawl.article_id}").css_first("h1").text() == "Corrigida"
