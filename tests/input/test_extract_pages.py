"""The example script, with the real extractors."""

import json
import subprocess
import sys

import pytest

from article_md import Options, convert_article
from article_md.model.options import EXTRACTORS
from support.articles import EXAMPLES

URL = "https://gazeta.example/cidade/feira"
PARAGRAPHS = [
    "A feira da praça volta neste sábado, depois de três meses de obras no calçamento, e os "
    "feirantes já começaram a montar as bancas que ficaram guardadas no galpão da prefeitura.",
    "Segundo a associação do bairro, o número de bancas passou de quarenta para sessenta, e "
    "haverá uma área coberta para quem vende queijo, peixe e outros produtos que pedem sombra.",
    "O trânsito será desviado das seis da manhã até as duas da tarde, e os ônibus que passam "
    "pela praça vão parar na rua de trás enquanto a feira estiver aberta ao público.",
]
PAGE = """<!DOCTYPE html>{comment}<html lang="pt"><head><meta charset="{encoding}">{link}
<title>A feira volta à praça</title><meta name="author" content="Redação Cidade">
<meta property="article:published_time" content="2026-03-07T08:00:00-03:00">
<meta property="og:image" content="https://gazeta.example/feira.jpg"></head><body>
<nav><a href="/">Capa</a> <a href="/assine">Assine</a></nav><article><h1>A feira volta à praça</h1>
<img src="/bancas.jpg" alt="Bancas"><p>{body}</p></article></body></html>"""
# The script ends at once if anything in it looks up a host or connects.
OFFLINE = """
import os, runpy, sys
calls = ("socket.getaddrinfo", "socket.gethostbyname", "socket.connect")
sys.addaudithook(lambda event, _: event in calls and os._exit(3))
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


@pytest.fixture(scope="module")
def extracted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    pages = {
        "linked": ("", "utf-8", f'<link rel="canonical" href="{URL}">'),
        "saved": (f"<!-- saved from url=(0035){URL} -->", "windows-1252", ""),
        "bare": ("", "utf-8", ""),
    }
    for name, (comment, encoding, link) in pages.items():
        body = "</p><p>".join(PARAGRAPHS)
        page = PAGE.format(comment=comment, encoding=encoding, link=link, body=body)
        (folder / f"{name}.html").write_text(page, encoding)
    (folder / "empty.html").touch()
    command = [sys.executable, "-c", OFFLINE, EXAMPLES / "extract_pages.py", folder, folder / "out"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {path.stem: json.loads(path.read_bytes()) for path in folder.glob("out/*")}, done.stderr


@pytest.mark.parametrize("page", ["linked", "saved"])
@pytest.mark.parametrize("extractor", [None, *EXTRACTORS])
def test_a_saved_page_becomes_a_document(extracted, page, extractor):
    document = convert_article(extracted[0][page], Options(extractor=extractor))
    assert document.markdown.startswith("# A feira volta à praça\n")
    assert all(paragraph in document.markdown for paragraph in PARAGRAPHS)
    assert "Assine" not in document.markdown
    assert document.metadata.original_url == URL
    assert document.metadata.publish_date.startswith("2026-03-07")
    assert "wrong_type" not in document.warnings


def test_a_page_with_no_address_is_named(extracted):
    articles, messages = extracted
    assert articles["bare"]["trafilatura"]["markdown"]
    assert "bare.html does not give its address" in messages
