"""Bodies that stop before the article does, and pages that are not articles."""

import pytest

from article_md import Options, convert_article
from support.articles import URL
from support.curating import OTHER_STORY, STORY, TITLE, as_html, as_text, blocks_of, curated

LONG = [f"No dia {day}, {line[0].lower()}{line[1:]}" for day in range(1, 12) for line in STORY]


def ended(*lines, story=STORY):
    blocks = [*story, *lines]
    return curated(blocks, blocks, blocks)


@pytest.mark.parametrize(
    "line",
    [
        "Falta ler 60% deste artigo, reservado a assinantes.",
        "Get full access to this story for $2 a week.",
        "Mit einem Abo können Sie sofort weiterlesen.",
        "Продолжение статьи доступно по подписке.",
        "続きは会員の方のみ読めます。",
        f'<p><a href="{URL}#more">Read the rest</a></p>',
        '<p><a href="https://example.org/subscribe">Gerast áskrifandi</a></p>',
    ],
)
def test_a_notice_marks_the_body_as_truncated(line):
    document = curated(readability=[*STORY, line])
    assert "truncated" in document.warnings
    assert "the rest is for subscribers" in document.body.doubts[0]
    assert document.body.confidence <= 0.3


@pytest.mark.parametrize("name", ["trafilatura", "newspaper4k", "readability"])
@pytest.mark.parametrize("story", [STORY, LONG], ids=["short", "long"])
def test_a_notice_counts_when_one_extraction_has_it_and_it_is_dropped(name, story):
    extractions = dict.fromkeys(("trafilatura", "newspaper4k", "readability"), story)
    document = curated(**extractions | {name: [*story, "Assine para continuar a ler este artigo."]})
    assert "truncated" in document.warnings and "Assine" not in document.markdown


@pytest.mark.parametrize(
    "line", ["Página 1 de 3", "Seiten: 1 2 3", f'<p><a href="{URL}?page=2">Næsta</a></p>']
)
def test_a_pager_is_dropped_and_marks_the_body(line):
    document = curated(LONG, LONG, [*LONG, line])
    assert "truncated" in document.warnings and blocks_of(document) == LONG
    assert document.body.doubts[0] == "it is one page of several"


@pytest.mark.parametrize("ending", ["…", " [...]", ""])
def test_a_short_body_that_breaks_off_is_truncated(ending):
    line = "A empresa que fez a obra disse ao jornal que ainda falta receber a última parte do "
    line += "pagamento, e que por isso os trabalhos nos acessos da margem norte só vão começar"
    line += " depois de a assembleia municipal aprovar o novo"
    assert "truncated" in ended(line + ending).warnings


@pytest.mark.parametrize(
    "line",
    [
        "Assine a nossa newsletter para ler mais artigos.",
        "Log in to leave a comment on this article.",
        "“Só os assinantes do passe podem continuar a usar a ponte”, disse o vereador.",
        "O acesso à ponte continua a ser gratuito para os moradores dos dois bairros.",
        "Foto 1 de 3",
        "Página 3 de 3",
    ],
)
def test_other_last_lines_are_no_notice(line):
    assert "truncated" not in ended(line).warnings


def test_nor_is_an_offer_that_the_article_goes_on_after():
    blocks = [*LONG[:2], "Assine para continuar a ler este artigo.", *LONG[2:]]
    assert "truncated" not in curated(blocks, blocks, blocks).warnings


def test_nor_is_the_end_of_a_story_about_subscribers():
    story = ["Os assinantes do passe da ponte velha pagam menos depois das obras.", *STORY]
    last = "Os assinantes antigos continuam a pagar o mesmo preço até ao fim do próximo ano."
    assert "truncated" not in ended(last, story=story).warnings


def page_at(address, title, blocks):
    data = {
        "selected_extractor": "readability",
        "crawled_url": f"https://example.org{address}",
        "page_title": title,
        "newspaper4k": {"article_html": as_html(blocks), "text": as_text(blocks)},
        "readability": {"cleaned_html": as_html(blocks), "cleaned_text": as_text(blocks)},
    }
    return convert_article(data, Options(curate=True))


TEASERS = [
    block
    for number, line in enumerate([*STORY, *OTHER_STORY])
    for block in (f'<h2><a href="/{number}">{line[:40]}</a></h2>', f"{line[:-1]}…")
]


@pytest.mark.parametrize("address", ["/", "/cidade/", "/tag/ponte", "/?s=ponte", "/ciudad/48213"])
def test_a_page_of_teasers_is_not_an_article(address):
    document = page_at(address, "Cidade", TEASERS)
    assert "not_an_article" in document.warnings and "truncated" not in document.warnings
    assert document.body.doubts[0].startswith("it looks like a list of other pages: ")


@pytest.mark.parametrize("address", ["/ponte", "/?p=12", "/tag/obras/ponte-velha-reabre-hoje"])
def test_an_address_alone_does_not_make_a_listing(address):
    assert "not_an_article" not in page_at(address, TITLE, STORY).warnings


def test_dropping_what_several_extractions_have_lowers_the_confidence():
    assert ended("Publicidade", "Compartilhe no Facebook").body.confidence < ended().body.confidence
