from zoneinfo import ZoneInfo

import pytest

from article_md import Options, convert_article
from article_md.metadata.dates import read_date
from support.bodies import body_of
from support.curating import STORY, TITLE, as_html

PAGE = "https://voz.example.org/cidade/ponte-velha-reabre-depois-de-obras"
ARCHIVED = f"https://web.archive.org/web/20260601120000/{PAGE}"
SHORT_LINK = "https://bit.ly/3xYz9Ab"


def document(*opening, ending=(), newspaper4k=(), top=(), curate=True, **trafilatura):
    blocks = [*opening, *STORY, *ending]
    data = {
        "selected_extractor": "trafilatura",
        "crawled_url": PAGE,
        "page_title": f"{TITLE} - Voz Serrana",
        "trafilatura": {"markdown": "\n\n".join(blocks), "sitename": "Voz Serrana"} | trafilatura,
        "newspaper4k": {"article_html": as_html(blocks), "title": TITLE} | dict(newspaper4k),
        "readability": {"cleaned_html": as_html(blocks)},
    }
    return convert_article(data | dict(top), Options(curate=curate))


@pytest.mark.parametrize(
    ("line", "given", "authors"),
    [
        ("Por Rui Modelo", None, ["Rui Modelo"]),
        ("Von Rui Modelo und Eva Teste | 9. Mai 2026", None, ["Rui Modelo", "Eva Teste"]),
        ("Texto: Rui Modelo", "Voz Serrana", ["Rui Modelo"]),
        ("By Rui Modelo, Staff Writer", "Grupo Serra Ltda", ["Rui Modelo"]),
        ("Por Rui Modelo", "Rui Modelo Faro", ["Rui Modelo"]),
        ("Por Rui Modelo e Eva Teste", "Rui Modelo", ["Rui Modelo", "Eva Teste"]),
        ("Por Vila Nova, já ninguém passa.", None, []),
        ("Von Bad Serra nach Faro", None, []),
    ],
)
def test_the_byline_is_a_witness(line, given, authors):
    assert document(line, author=given).metadata.authors == authors


def test_at_the_end_only_a_signature_counts():
    assert document(ending=["Written by Jo Sample"]).metadata.authors == ["Jo Sample"]
    assert document(ending=[*STORY, "By Jo Sample"]).metadata.authors == []


@pytest.mark.parametrize(
    ("given", "authors"),
    [
        ("Reportagem de Rui Modelo", ["Rui Modelo"]),
        ("Rui Modelo; Voz Serrana Litoral Norte", ["Rui Modelo"]),
        ("Jo Sample November", ["Jo Sample"]),
        ("Jo May", ["Jo May"]),
        ("Jo Sample, Director of Operations", ["Jo Sample"]),
        ("page.meta.writer", []),
        ("Rui Modelo et", ["Rui Modelo"]),
        ("Dec", []),
        ("Super User", []),
    ],
)
def test_what_stands_beside_a_name_is_no_author(given, authors):
    assert document(author=given).metadata.authors == authors


@pytest.mark.parametrize(
    ("opening", "ending", "authors"),
    [
        (["[Jo Sample](https://voz.example.org/author/jo/)"], [], ["Jo Sample"]),
        (["[Jo Sample](https://voz.example.org/topic/jo/)"], [], []),
        ([], ["Jo Sample is a reporter who covers roads and rivers."], ["Jo Sample"]),
        ([], ["Jo Sample is glad that the buses are back."], []),
    ],
)
def test_a_biography_or_a_link_to_a_writers_page_is_a_witness(opening, ending, authors):
    assert document(*opening, ending=ending).metadata.authors == authors


def test_a_biography_does_not_overrule_the_byline():
    ending = ["Jo Sample is the director of the firm that mended the bridge."]
    found = document(ending=ending, author="Rui Modelo")
    assert found.metadata.authors == ["Rui Modelo"]
    assert ending[0] in body_of(found)


def test_a_surname_may_be_a_newspapers_word():
    names = ["Rui Modelo", "Jo Ann Herald"]
    assert document(author=names, newspaper4k={"authors": names}).metadata.authors == names


@pytest.mark.parametrize(
    ("line", "stays"),
    [
        ("Por Eva Teste", True),
        ("Publicado em 2 de março de 2026", True),
        ("Por Rui Modelo", False),
        ("Reportagem de Rui Modelo", False),
        ("Rui Modelo Rui Modelo 09.05.26", False),
    ],
)
def test_a_line_goes_only_if_the_header_has_it(line, stays):
    stated = {"publish_date": "2026-05-09"}
    assert (line in body_of(document(line, author="Rui Modelo", newspaper4k=stated))) == stays


@pytest.mark.parametrize(
    ("opening", "guess", "top", "date"),
    [
        (["Publicado em 9 de maio de 2026"], "2026-01-01", {}, "2026-05-09"),
        (["Publicado em 09/05/2026"], None, {}, None),
        (["Festa marcada para 9 de maio de 2026"], None, {}, None),
        ([], "2026-01-01", {}, None),
        ([], "2026-01-01", {"crawled_at": "2026-01-02"}, "2026-01-01"),
        ([], None, {"crawled_url": "https://example.org/2026/05/09/ponte"}, "2026-05-09"),
        (["9 de maio de 2026"], "2026-09-05", {"crawled_at": "2026-05-10"}, "2026-05-09"),
        (["9 de maio de 2026"], "2026-09-05", {"crawled_url": ARCHIVED}, "2026-05-09"),
    ],
)
def test_the_dateline_address_and_crawl_are_witnesses(opening, guess, top, date):
    assert document(*opening, date=guess, top=top).metadata.publish_date == date


def test_a_lone_date_after_the_crawl_is_doubtful():
    assert "doubtful_date" in document(date="2026-09-05", top={"crawled_at": "2026-05-10"}).warnings


@pytest.mark.parametrize(
    ("top", "canonical", "address"),
    [
        ({"crawled_url": ARCHIVED}, None, PAGE),
        ({"input_meta": {"url": SHORT_LINK}}, None, PAGE),
        ({"crawled_url": SHORT_LINK}, PAGE, PAGE),
        ({"crawled_url": SHORT_LINK}, None, SHORT_LINK),
        ({"crawled_url": f"{PAGE};jsessionid=0A1B2C3D?ref=rss#xtor=RSS-1"}, None, PAGE),
        ({"crawled_url": f"{PAGE}?canal=leitor"}, PAGE, PAGE),
        ({"crawled_url": f"{PAGE}?page=2#fim"}, PAGE, f"{PAGE}?page=2#fim"),
        ({}, "https://voz.example.org/", PAGE),
    ],
)
def test_the_source_is_the_publishers_address_under_the_same_id(top, canonical, address):
    curated, plain = (document(top=top, canonical_url=canonical, curate=c) for c in (True, False))
    assert curated.metadata.original_url == address
    assert (curated.article_id, curated.address_id) == (plain.article_id, plain.address_id)


def test_an_archived_pages_links_stay_relative_to_the_archive():
    paragraph = (
        '<p>O <a href="/web/2026/https://example.org/a">relatório</a> dá a obra por finda.</p>'
    )
    found = document(paragraph, top={"crawled_url": ARCHIVED}, markdown=None)
    assert "(https://web.archive.org/web/2026/" in body_of(found)


@pytest.mark.parametrize(
    ("declared", "top", "name"),
    [
        ("@vozser", {}, "Voz Serrana"),
        ("Voz_Ser", {}, "Voz Serrana"),
        ("archive.org", {"crawled_url": ARCHIVED, "page_title": TITLE}, "voz.example.org"),
    ],
)
def test_a_handle_or_an_archive_is_not_the_site(declared, top, name):
    assert document(sitename=declared, top=top).metadata.site_name == name


@pytest.mark.parametrize("title", [f"Obras{TITLE}", f"<b>{TITLE}</b>", f"{TITLE} | Opinião"])
def test_a_title_loses_a_kicker_markup_and_a_section(title):
    assert document(f"# {title}", title=title).metadata.title == TITLE


@pytest.mark.parametrize(
    ("description", "stays"),
    [
        ("Voz Serrana: tudo sobre política e desporto na região", False),
        ("Notícias, desporto, cultura, economia, classificados", False),
        (f"{STORY[0]} {STORY[1]}".replace("nesta manhã", "hoje"), False),
        ("Engenheira garante à Voz Serrana que a estrutura aguenta quarenta toneladas", True),
        ("Um alívio que tardou", True),
    ],
)
def test_a_slogan_or_the_lead_is_no_subtitle(description, stays):
    assert bool(document(description=description).metadata.subtitle) == stays


def test_labels_say_something_of_the_story():
    junk = ["Voz Serrana", "Rui Modelo", "post-id:17", "100200300", "Uncategorized", "voor", "de"]
    real = ["ponte", "LA", "2026", "Faro: obras"]
    keywords = {"keywords": junk, "meta_keywords": real}
    metadata = document(author="Rui Modelo", tags=junk + real, newspaper4k=keywords).metadata
    assert metadata.tags == real
    assert metadata.keywords == ["ponte", "LA", "Faro: obras"]


def test_norwegian_has_one_tag():
    data = {"crawled_url": PAGE, "page_title": "Bro", "selected_extractor": "trafilatura"}
    data["trafilatura"] = {"markdown": "Broen er åpen.", "language": "no-NO"}
    assert convert_article(data, Options(curate=True)).metadata.language == "nb-NO"


@pytest.mark.parametrize("text", ["1912-04-15T10:00:00", "15 de abril de 1912, 10h00"])
def test_an_offset_has_no_seconds(text):
    assert read_date(text, zone=ZoneInfo("America/Sao_Paulo")) == "1912-04-15T10:00:00-03:06"


def test_ratings_that_run_into_their_nouns_are_no_emphasis():
    assert r"3\*hotel e um 5\*spa" in body_of(document("Um 3*hotel e um 5*spa.", curate=False))


def test_a_name_is_spelled_as_the_byline_has_it_and_not_as_its_address_does():
    found = document(author="Rui Modelo", newspaper4k={"authors": ["rui-modelo"]})
    assert found.metadata.authors == ["Rui Modelo"]


def test_a_trail_of_sections_is_no_part_of_the_title():
    assert document(f"# Capa › Cidade › {TITLE}", title=TITLE).metadata.title == TITLE


def test_the_title_under_a_label_is_no_subtitle():
    assert document(description=f"Obras: {TITLE}").metadata.subtitle is None


def test_the_sites_owner_is_not_its_name():
    found = document(
        sitename="Edições da Serra Ltda",
        newspaper4k={"meta_site_name": "voz.example.org"},
        top={"page_title": TITLE},
    )
    assert found.metadata.site_name == "voz.example.org"
