"""`article-md extract`, with the real extractors."""

import gzip
import json
import os
import plistlib
import quopri
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from article_md import Options, convert_article
from article_md.model.article import MAX_BYTES
from article_md.model.options import EXTRACTORS
from support.articles import EXAMPLES
from support.bucket import Bucket
from support.cli import article_md, run_here
from support.servers import clean_env
from support.warcs import PAGE, SENTENCE, chunked, response

URL = "https://gazeta.example/cidade/feira"
BARE = PAGE.replace("canonical", "other")
JAPANESE = (
    '<html lang="ja"><head><link rel="canonical" href="https://shimbun.example/ichiba">'
    f"<title>朝市</title></head><body><article><p>{'広場の朝市は土曜日に再開されます。' * 30}</p>"
)
MHTML = (
    "From: <Saved by Blink>\r\nMIME-Version: 1.0\r\n"
    'Content-Type: multipart/related; boundary="B"\r\n\r\n--B\r\nContent-Type: text/html\r\n'
    "Content-Transfer-Encoding: quoted-printable\r\n"
    "Content-Location: https://gazeta.example/mhtml\r\n\r\n{}\r\n--B--\r\n"
)
# A process ends at once if anything in it looks up a host or connects.
OFFLINE = """
import os, sys
calls = ("socket.getaddrinfo", "socket.gethostbyname", "socket.connect")
sys.addaudithook(lambda event, _: event in calls and os._exit(3))
"""


def extract(folder, *given, **options):
    return article_md("extract", *given, "--output-dir", "out", cwd=folder, **options)


def with_startup_code(folder, code):
    (folder / "site").mkdir()
    (folder / "site/sitecustomize.py").write_text(code)
    env = clean_env()
    path = os.pathsep.join(filter(None, [str(folder / "site"), env.get("PYTHONPATH")]))
    return {"env": env | {"PYTHONPATH": path}, "fresh": True}


def articles_in(folder):
    articles = [json.loads(path.read_bytes()) for path in folder.glob("out/*/*.json")]
    return {article["crawled_url"]: article for article in articles}


@pytest.fixture(scope="module")
def extracted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extract")
    pages = shutil.copytree(EXAMPLES / "pages", folder / "pages")
    single_file = "<!--\n Page saved with SingleFile \n url: https://gazeta.example/single \n-->"
    safari = {"WebResourceData": BARE.encode(), "WebResourceURL": "https://gazeta.example/safari"}
    files = {
        "Tide mill grinds again_files/frame.html": PAGE.replace("cidade/feira", "frame").encode(),
        "old/packed.HTML.gz": gzip.compress(PAGE.replace("cidade/feira", "packed").encode()),
        "single.htm": (single_file + PAGE).encode(),
        "a.mhtml": MHTML.format(quopri.encodestring(BARE.encode()).decode()).encode(),
        "a.webarchive": plistlib.dumps({"WebMainResource": safari}, fmt=plistlib.FMT_BINARY),
        "crawl.warc": response("warc") + response("gone", status="HTTP/1.1 410 Gone"),
        "bare.html": BARE.encode(),
        "japanese.html": JAPANESE.encode(),
        "empty.html": b"",
        "cut.mhtml": MHTML.format(BARE).encode()[:900],
        "picture.html": b"\x89PNG\r\n\x1a\n\0\0\0<a",
        "huge.html.gz": gzip.compress(b"<p>" + b" " * MAX_BYTES, 1),
        "notes.txt": b"notes",
    }
    for name, data in files.items():
        (pages / name).parent.mkdir(exist_ok=True)
        (pages / name).write_bytes(data)
    os.utime(pages / "feira.html", (1_780_000_000, 1_780_000_000))
    # newspaper4k needs this for Japanese.
    code = OFFLINE + "sys.modules['tinysegmenter'] = None"
    return folder, extract(folder, "pages", **with_startup_code(folder, code))


@pytest.mark.parametrize("name", ["cidade/feira", "packed", "single", "mhtml", "safari", "warc"])
@pytest.mark.parametrize("extractor", EXTRACTORS)
def test_a_page_becomes_a_document_with_no_network(extracted, name, extractor):
    article = articles_in(extracted[0])[f"https://gazeta.example/{name}"]
    document = convert_article(article, Options(extractor=extractor))
    assert document.markdown.startswith("# A feira volta à praça\n")
    assert SENTENCE in document.markdown
    assert "Assine" not in document.markdown
    assert document.metadata.publish_date.startswith("2026-03-07")
    assert "wrong_type" not in document.warnings


def test_the_crawl_time_is_the_records_or_the_files(extracted):
    articles = articles_in(extracted[0])
    assert articles["https://gazeta.example/warc"]["crawled_at"] == "2026-03-08T10:00:00+00:00"
    assert articles[URL]["crawled_at"] == "2026-05-28T20:26:40+00:00"


def test_a_saved_picture_gets_no_address_on_the_site(extracted):
    articles = articles_in(extracted[0])
    assert "_files" not in json.dumps(articles["https://news.example.org/tide-mill-grinds-again"])
    assert "https://gazeta.example/bancas.jpg" in articles[URL]["readability"]["cleaned_html"]


def test_everything_is_named_or_counted(extracted):
    folder, done = extracted
    assert done.returncode == 1
    assert "Articles in out: 9 written, 0 already there, 4 bad" in done.stdout
    assert "part of a saved page (1), other file (1), status 410 (1)" in done.stdout
    assert "newspaper4k failed on 1 page, such as" in done.stdout
    assert "tinysegmenter" in done.stdout
    japanese = articles_in(folder)["https://shimbun.example/ichiba"]
    assert "tinysegmenter" in japanese["newspaper4k"]["error"]
    assert "広場の朝市" in convert_article(japanese).markdown
    assert len(done.stderr.splitlines()) == 5
    for message in (
        "bare.html: It does not give its address",
        "empty.html: It is empty",
        "cut.mhtml: It is an MHTML file that is cut short",
        "picture.html: It is not HTML",
        "huge.html.gz: It is larger than 32 MiB",
    ):
        assert message in done.stderr


def test_extracting_a_copy_runs_no_extractor(extracted, tmp_path):
    shutil.copytree(extracted[0] / "out", tmp_path / "out")
    shutil.copytree(extracted[0] / "pages", tmp_path / "copy", copy_function=shutil.copyfile)
    code = "import sys; sys.modules['article_md.extract.extractors'] = None"
    done = extract(tmp_path, "copy", **with_startup_code(tmp_path, code))
    assert "0 written, 9 already there, 4 bad" in done.stdout


def test_a_page_that_hangs_or_kills_its_worker_fails_alone(tmp_path):
    code = (
        "import os, sys, time\n"
        "if 'article_md.engine.worker' in ' '.join(sys.orig_argv):\n"
        "    import readability\n"
        "    real = readability.Document\n"
        "    faults = {'hang': lambda: time.sleep(999), 'dies': os.abort}\n"
        "    def document(html, url):\n"
        "        faults.get(url[-4:], int)()\n"
        "        return real(html, url=url)\n"
        "    readability.Document = document\n"
    )
    (tmp_path / "a.warc").write_bytes(response("hang") + response("dies") + response("good"))
    done = extract(tmp_path, "a.warc", "--page-timeout", 5, **with_startup_code(tmp_path, code))
    assert "record 1 (https://gazeta.example/hang): It took more than 5 s" in done.stderr
    assert "record 2 (https://gazeta.example/dies): The worker process died" in done.stderr
    assert list(articles_in(tmp_path)) == ["https://gazeta.example/good"]


class _Site(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.send_response(200 if self.path == "/feira" else 404)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(chunked(gzip.compress(BARE.encode())).replace(b"End: <p>\r\n", b""))


@pytest.mark.skipif(not shutil.which("wget") and "CI" not in os.environ, reason="needs wget")
def test_a_warc_from_wget_becomes_an_archive(tmp_path):
    with HTTPServer(("127.0.0.1", 0), _Site) as server:
        threading.Thread(target=server.serve_forever).start()
        site = f"http://127.0.0.1:{server.server_port}"
        command = ["wget", "-q", "--no-proxy", "--warc-file=crawl", f"{site}/feira", f"{site}/gone"]
        subprocess.run(command, cwd=tmp_path, timeout=60)
        server.shutdown()
    done = extract(tmp_path, "crawl.warc.gz")
    assert (done.returncode, done.stderr) == (0, "")
    assert "status 404 (1)" in done.stdout
    assert list(articles_in(tmp_path)) == [f"{site}/feira"]
    run_here(tmp_path, manifest="out")
    [document] = tmp_path.glob("markdown/*/*.md")
    assert SENTENCE in document.read_text("utf-8")


def test_either_side_may_be_a_bucket(tmp_path, settings):
    bucket = Bucket(settings, "saved-pages")
    bucket.upload({"a.html": PAGE.encode(), "b.warc.gz": gzip.compress(response("b"))}, "in")
    command = ("extract", f"{bucket.url}/in", "--output-dir", f"{bucket.url}/out", "--workers", 1)
    for counts in ("2 written, 0 already there", "0 written, 2 already there"):
        assert counts in article_md(*command, cwd=tmp_path, env=clean_env() | settings).stdout
    assert [SENTENCE in data.decode() for data in bucket.read("out").values()] == [True, True]


@pytest.mark.parametrize(
    "command",
    [
        "run pages --no-prefect",
        "run pages/a.html --no-prefect",
        "run pages/b.warc.gz --no-prefect",
        "convert pages/a.html",
        "split pages --output-dir out",
        "split pages/a.html --output-dir out",
        "split pages/b.warc.gz --output-dir out",
    ],
)
def test_other_commands_point_to_extract(tmp_path, command):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/a.html").write_text(PAGE, "utf-8")
    (tmp_path / "pages/b.warc.gz").write_bytes(gzip.compress(response("b")))
    done = article_md(*command.split(), cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.count("`article-md extract`") == 1
    assert "Completed" not in done.stdout


def test_a_run_names_the_pages_that_have_no_article_beside_them(tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(EXAMPLES / "articles/ponte.json", tmp_path / "in")
    for name in ("ponte.html", "other.html"):
        (tmp_path / "in" / name).write_text(PAGE, "utf-8")
    done = run_here(tmp_path)
    assert done.returncode == 0
    assert "in/other.html. To convert them, use `article-md extract`" in done.stderr
    assert "ponte.html" not in done.stderr


@pytest.mark.parametrize("library", ["warcio", "newspaper"])
def test_a_missing_extra_is_named(tmp_path, library):
    code = f"import sys; sys.modules[{library!r}] = None"
    done = extract(tmp_path, EXAMPLES / "pages", **with_startup_code(tmp_path, code))
    assert done.returncode == 1
    assert "pip install 'article-md[pages]'" in done.stderr
