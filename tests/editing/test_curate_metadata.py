import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_md import ArticleError, Options, stages
from article_md.model.article import read_article
from support.articles import URL
from support.seeded import seeded

CURATE = Options(curate=True)
PORTUGUESE = (
    "A ponte sobre o rio voltou a abrir nesta manhã, depois de oito meses de obras. Os moradores "
    "dos dois bairros já não precisam de dar a volta pela estrada velha, e os autocarros retomam "
    "os seus horários na próxima semana, segundo informou a câmara."
)


def resolved(trafilatura=(), newspaper4k=(), readability=(), **top):
    data = {
        "selected_extractor": "newspaper4k",
        "crawled_url": URL,
        "trafilatura": dict(trafilatura),
        "newspaper4k": {"title": "Ponte reaberta"} | dict(newspaper4k),
        "readability": dict(readability),
    }
    return stages.resolve(read_article(data | top, "newspaper4k"), CURATE)


def titles(shared, cut, page, markdown="", url=URL):
    return resolved(
        {"title": shared, "markdown": markdown},
        {"title": cut},
        {"title": cut},
        page_title=page,
        crawled_url=url,
    )


@pytest.mark.parametrize(
    ("sources", "title"),
    [
        # Copies of the page's title are one witness, and lose to the headline for readers.
        (
            ("A ponte voltou", "Ponte: obras e horários", "Ponte: obras e horários"),
            "A ponte voltou",
        ),
        (("A ponte voltou", "Ponte aberta", "Ponte aberta", "# Ponte *aberta*\n"), "Ponte aberta"),
        (
            (None, "feira tem ponte nova", "Sexta-feira tem ponte nova"),
            "Sexta-feira tem ponte nova",
        ),
        (("Ponte volta a…", None, "Ponte volta a abrir"), "Ponte volta a abrir"),
        (("Ponte fica", None, 'Ponte fica "como nova"'), 'Ponte fica "como nova"'),
        ((None, None, "Ponte volta a abrir | Obras | Cidade"), "Ponte volta a abrir"),
        ((None, None, "Ponte volta a abrir | Capítulo 3"), "Ponte volta a abrir | Capítulo 3"),
        ((None, "Ponte nova abre", "Ponte nova abre - Voz Serrana"), "Ponte nova abre"),
        ((None, "Ponte nova abre", "Ponte nova abre - o que muda"), "Ponte nova abre - o que muda"),
        (
            ("Ponte abre hoje", None, "Ponte: abertura", "# Hoje abre a ponte\n"),
            "Hoje abre a ponte",
        ),
        (("Ponte abre hoje", None, "Ponte: abertura", "# Mais lidas\n"), "Ponte abre hoje"),
        (("example.org", None, None, "# Travessia livre\n"), "Travessia livre"),
    ],
)
def test_the_best_supported_title_wins(sources, title):
    assert titles(*sources).metadata.title == title


def test_a_heading_does_not_stand_in_for_a_missing_title():
    with pytest.raises(ArticleError, match="title"):
        titles(None, None, None, "# Travessia livre\n")


def test_a_choice_is_accounted_for():
    resolution = titles("A ponte voltou | example.org", "Ponte: obras", "A ponte voltou")
    assert resolution.metadata.sources["title"] == "trafilatura.title"
    assert resolution.untidied_title == "A ponte voltou | example.org"
    assert resolution.warnings == ("curate_title",)
    assert {source: why for name, source, why in resolution.losers if name == "title"} == {
        "input_meta.titulo": "absent",
        "page_title": "says the same",
        "newspaper4k.title": "another title has better support",
        "readability.title": "another title has better support",
    }


def test_sources_that_agree_change_nothing():
    resolution = titles("Ponte reaberta", "Ponte reaberta", "Ponte reaberta")
    assert resolution.metadata.sources["title"] == "newspaper4k.title"
    assert resolution.warnings == ()


CROWD = [f"{name} Teste" for name in ("Eva", "Ivo", "Lia", "Noé", "Ugo")]


@pytest.mark.parametrize(
    ("byline", "gathered", "tag", "authors"),
    [
        ("Rui Modelo", ["Rui Modelo", *CROWD], None, ["Rui Modelo"]),
        ("Rui Modelo", ["Rui Modelo", "Eva Teste"], None, ["Rui Modelo", "Eva Teste"]),
        ("Rui Modelo", ["RUI MODELO"], None, ["Rui Modelo"]),
        (None, ["Por Rui Modelo e Eva Teste, de Faro"], None, ["Rui Modelo", "Eva Teste"]),
        (None, ["Luis Prueba y Modelo"], None, ["Luis Prueba y Modelo"]),
        (None, ["Modelo, Rui"], None, ["Modelo, Rui"]),
        ("Jo Sample Senior Political Reporter; Leeds", [], None, ["Jo Sample"]),
        ("Jo Sample; Reuters", ["Jo Sample, Reuters"], None, ["Jo Sample"]),
        ("Jo Sample; Reuters", ["Jo Sample", "Reuters"], None, ["Jo Sample", "Reuters"]),
        ("Example; Rui Modelo", ["Example", "Foto: Eva Teste"], None, ["Rui Modelo"]),
        ("Jo Sample Example Staff", [], None, ["Jo Sample"]),
        ("Grupo Serra; Rui Modelo", ["Rui Modelo", "Grupo Serra"], "Grupo Serra", ["Rui Modelo"]),
        ("Luis Prueba Domingo", [], None, ["Luis Prueba Domingo"]),
        ("Lusa", CROWD, None, ["Lusa"]),
        ("Faro", ["Redação"], None, ["Redação"]),
        ("山田花子", [], None, ["山田花子"]),
        ("Admin", ["Follow us"], None, []),
        ("Rui Modelo; Eva Teste", ["Rui Modelo", "Eva Teste", "Ivo Prova"], None, None),
        ("Rui Modelo; lua nova", ["Rui Modelo", "lua nova"], None, None),
        (None, ["Rui Modelo e Eva Teste"], "Rui Modelo e Eva Teste", ["Rui Modelo", "Eva Teste"]),
    ],
)
def test_authors_are_the_names_of_the_byline(byline, gathered, tag, authors):
    resolution = resolved({"author": byline}, {"authors": gathered}, {"author": tag})
    authors = gathered if authors is None else authors
    assert resolution.metadata.authors == authors
    assert ("authors" in resolution.metadata.sources) == bool(authors)


@pytest.mark.parametrize(
    "name",
    [
        "Ana Rita de Jesus da Prova Modelo e Teste",
        "Ana Rita Clara Prova Modelo Teste Exemplo",
        "Luis Prueba y Modelo Ensayo",
        "Jo Sample, Sr.",
        "Rui Modelo, Filho",
        "Jo Ann Sunday",
        "Jo Getty",
        "Jo Herald",
        "jo sample",
    ],
)
def test_a_name_that_the_sources_agree_on_stays_whole(name):
    assert resolved({"author": name}, {"authors": [name]}).metadata.authors == [name]


@pytest.mark.parametrize(
    ("text", "more", "count"),
    [
        (
            f"Por Rui Modelo, Eva Teste e Ivo Teste\n{PORTUGUESE}",
            ["Eva Teste", "Ivo Teste", "Lia Teste"],
            3,
        ),
        (f"{PORTUGUESE}\nEva Teste disse:\nJá não era sem tempo.", ["Eva Teste"], 1),
    ],
)
def test_the_text_tells_a_coauthor_from_a_reader(text, more, count):
    gathered = ["Rui Modelo", *more]
    metadata = resolved({"author": "Rui Modelo", "text": text}, {"authors": gathered}).metadata
    assert metadata.authors == gathered[:count]


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("9 de maio de 2026, 10h00", "2026-05-09"),
        ("Por Rui Modelo | 09/05/2026", "2026-05-09"),
        ("Atualizado em 9 de maio de 2026", "2026-03-02"),
        ("Por Rui Modelo | Atualizado em 09/05/2026", "2026-03-02"),
        ("9 de maio de 2026, atualizado em 2 de março de 2026", "2026-05-09"),
    ],
)
def test_a_dateline_decides_between_two_dates(line, date):
    guess = {"date": "2026-05-09", "text": f"{line}\n{PORTUGUESE}"}
    assert resolved(guess, {"publish_date": "2026-03-02"}).metadata.publish_date == date


@pytest.mark.parametrize(
    ("guess", "stated", "feed", "date", "is_doubtful"),
    [
        (None, "2026-05-02", "2026-05-02T08:00:00-03:00", "2026-05-02T08:00:00-03:00", False),
        ("2026-05-03", "2026-05-02T23:00:00Z", None, "2026-05-02T23:00:00+00:00", False),
        ("2026-05-09", "2026-05-02", None, "2026-05-02", True),
        ("2026-05-09", "2026-05-02T08:00:00Z", "2026-05-09", "2026-05-09", True),
        ("2026-05-09", "1602-03-01T08:00:00Z", "1602-03-01", "2026-05-09", True),
        ("2026-05-09", "2081-03-01", None, "2026-05-09", True),
        ("2026-05-09", "0001-01-01", None, "2026-05-09", False),
    ],
)
def test_the_best_supported_date_wins(guess, stated, feed, date, is_doubtful):
    resolution = resolved(
        {"date": guess},
        {"publish_date": stated},
        input_meta={"quando_publicado": feed},
    )
    assert resolution.metadata.publish_date == date
    assert ("doubtful_date" in resolution.warnings) == is_doubtful


@pytest.mark.parametrize(
    ("first", "second", "text", "language", "source"),
    [
        ("PT_br", None, PORTUGUESE, "pt-BR", "newspaper4k.meta_lang"),
        ("por", "pt-PT", "", "pt-PT", "trafilatura.language"),
        ("en", "pt", PORTUGUESE, "pt", "trafilatura.language"),
        (None, None, PORTUGUESE, "pt", "trafilatura.text"),
        ("en-US", "en", PORTUGUESE, "pt", "trafilatura.text"),
        ("en", None, PORTUGUESE[:80], "en", "newspaper4k.meta_lang"),
        ("gl", None, PORTUGUESE, "gl", "newspaper4k.meta_lang"),
        ("{{lang}}", "und", "12345 " * 40, None, None),
    ],
)
def test_the_language_is_a_standard_tag_that_fits_the_text(first, second, text, language, source):
    metadata = resolved({"language": second, "text": text}, {"meta_lang": first}).metadata
    assert (metadata.language, metadata.sources.get("language")) == (language, source)


def test_the_language_is_detected_in_html_when_there_is_no_plain_text():
    html = f'<div class="the-main-story with-the-sidebar"><p>{PORTUGUESE}</p></div>'
    assert resolved(readability={"cleaned_html": html}).metadata.language == "pt"


@pytest.mark.parametrize(
    ("declared", "page_title", "name"),
    [
        ("example.org", "Ponte reaberta | Example", "Example"),
        ("Grupo Serra SA", "Ponte reaberta | Example", "Example"),
        ("The Example Post", "Ponte reaberta | Example", "The Example Post"),
        ("Cidade", "Ponte reaberta", "example.org"),
        ("★★★", "Ponte reaberta", "example.org"),
        ("Voz Serrana - Tudo sobre a serra", "Ponte reaberta", "Voz Serrana"),
    ],
)
def test_the_site_has_the_name_that_readers_know(declared, page_title, name):
    assert resolved({"sitename": declared}, page_title=page_title).metadata.site_name == name


def test_a_whole_subtitle_and_a_real_picture_win():
    metadata = resolved(
        {"description": "A obra durou oito meses.", "image": "https://example.org/ponte.jpg"},
        {"meta_description": "A obra durou…", "top_image": "https://example.org/logo-2.png"},
    ).metadata
    assert metadata.subtitle == "A obra durou oito meses."
    assert metadata.top_image == "https://example.org/ponte.jpg"


@pytest.mark.parametrize("description", ["Ponte", "Ponte reaberta | Example", "Example"])
def test_the_title_or_site_again_is_no_subtitle(description):
    resolution = resolved({"description": description})
    assert resolution.metadata.subtitle is None
    assert resolution.warnings == ("curate_subtitle",)


PIECES = [
    *("Rui", "Modelo", "example", "Example.org", "von", "Por", "e", "Reporter", "Monday", "2026"),
    *("maio", "Reuters", "pt", "橋", "Ã£", "\ufffd", "&amp;amp;", "# ", "<h1>", "</h1>", "\n", "…"),
    *(" ", " ", " ", ", ", " | ", " - ", ": ", "：", "(", ")", ";", '"', "_", "\u0301"),
]
TEXTS = st.none() | st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def blocks(*keys):
    return st.fixed_dictionaries(dict.fromkeys(keys, TEXTS))


@seeded(300)
@given(
    blocks("title", "author", "sitename", "description", "language", "markdown"),
    blocks("authors", "meta_site_name", "meta_description", "meta_lang", "article_html"),
    blocks("title", "author"),
    TEXTS,
)
def test_no_value_is_blank_and_no_source_both_wins_and_loses(first, second, third, page_title):
    resolution = resolved(first, second, third, page_title=page_title)
    verdicts = [*resolution.metadata.sources.items(), *(loser[:2] for loser in resolution.losers)]
    assert len(verdicts) == len(set(verdicts))
    for name in resolution.metadata.sources:
        value = getattr(resolution.metadata, name)
        assert value
        assert all(item.strip() for item in (value if isinstance(value, list) else [value]))
