import pytest

from article_md import convert_article
from support.articles import BODY_FIELDS, article

T, N, R = "trafilatura", "newspaper4k", "readability"
# The manual's table, spelt out apart from the code's: (field, selected extractor, sources).
TITLES = "input_meta.titulo page_title"
LADDERS = [
    ("title", T, f"T.title {TITLES} N.title R.title"),
    ("title", N, f"N.title {TITLES} T.title R.title"),
    ("title", R, f"R.title {TITLES} N.title T.title"),
    ("original_url", T, "input_meta.url crawled_url T.canonical_url N.canonical_link"),
    ("original_url", N, "input_meta.url crawled_url N.canonical_link T.canonical_url"),
    ("original_url", R, "input_meta.url crawled_url T.canonical_url N.canonical_link"),
    ("subtitle", T, "T.description N.meta_description input_meta.subtitulo"),
    ("subtitle", N, "N.meta_description T.description input_meta.subtitulo"),
    ("subtitle", R, "T.description N.meta_description input_meta.subtitulo"),
    ("authors", T, "T.author N.authors R.author"),
    ("authors", N, "N.authors T.author R.author"),
    ("authors", R, "R.author N.authors T.author"),
    ("publish_date", T, "T.date N.publish_date input_meta.quando_publicado"),
    ("publish_date", N, "N.publish_date T.date input_meta.quando_publicado"),
    ("publish_date", R, "N.publish_date T.date input_meta.quando_publicado"),
    ("site_name", T, "T.sitename N.meta_site_name T.hostname"),
    ("site_name", N, "N.meta_site_name T.sitename T.hostname"),
    ("site_name", R, "T.sitename N.meta_site_name T.hostname"),
    ("categories", N, "T.categories"),
    ("tags", T, "T.tags N.tags N.meta_keywords"),
    ("tags", N, "N.tags T.tags N.meta_keywords"),
    ("tags", R, "T.tags N.tags N.meta_keywords"),
    ("keywords", T, "N.keywords N.meta_keywords"),
    ("language", T, "T.language N.meta_lang"),
    ("language", N, "N.meta_lang T.language"),
    ("language", R, "T.language N.meta_lang"),
    ("top_image", T, "T.image N.top_image"),
    ("top_image", N, "N.top_image T.image"),
    ("top_image", R, "N.top_image T.image"),
]


def put(data, source, value):
    block, _, key = source.rpartition(".")
    (data.setdefault(block, {}) if block else data)[key] = value


@pytest.mark.parametrize(("field", "selected", "ladder"), LADDERS)
def test_every_rung_wins_in_its_turn(field, selected, ladder):
    sources = ladder.replace("T.", f"{T}.").replace("N.", f"{N}.").replace("R.", f"{R}.").split()
    data = article(extractor=selected, **{BODY_FIELDS[selected]: "Texto."})
    shape = {"publish_date": "2026-01-1{}", "original_url": "https://example.org/{}"}
    shape["top_image"] = shape["original_url"]
    values = {s: shape.get(field, "valor {}").format(n) for n, s in enumerate(sources)}
    for source, value in values.items():
        put(data, source, value)
    for source, value in values.items():
        metadata = convert_article(data).metadata
        assert metadata.sources[field] == source
        assert getattr(metadata, field) in (value, [value])
        put(data, source, " unknown ")


def metadata(**block):
    return convert_article(article(**block)).metadata


def test_the_host_is_the_last_site_name():
    found = convert_article(article() | {"crawled_url": "https://u@WWW.Example.org:8/a"}).metadata
    assert (found.site_name, found.sources["site_name"]) == ("www.example.org", "original_url.host")


def test_text_is_decoded_trimmed_and_collapsed():
    assert metadata(title=" P&atilde;o \n&amp;\xa0 caf&#233; ").title == "Pão & café"


@pytest.mark.parametrize(
    "text", ["", " ", "NULL", "None", "n/a", "Unknown", "[no-author]", "No-Author", "[no-title]"]
)
def test_placeholders_are_invalid(text):
    found = metadata(meta_description=text, authors=[text])
    assert (found.subtitle, found.authors) == (None, [])


def test_a_subtitle_equal_to_the_title_gives_way():
    data = article(meta_description="PONTE reaberta") | {"input_meta": {"subtitulo": "Às 6h"}}
    assert convert_article(data).metadata.subtitle == "Às 6h"


@pytest.mark.parametrize(
    ("value", "authors"),
    [
        ("Reda&ccedil;&atilde;o; Silva, Equipe;; REDAÇÃO", ["Redação", "Silva, Equipe"]),
        (["Um; Dois", "n/a", 3], ["Um; Dois"]),
        (["HTTPS://example.org/a", "www.example.org", "http://a.example", "Mesa"], ["Mesa"]),
    ],
)
def test_lists(value, authors):
    assert metadata(authors=value).authors == authors


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("2026-08-20T00:36:33.981-03:00", "2026-08-20T00:36:33-03:00"),
        ("2026-08-20 00:36:33Z", "2026-08-20T00:36:33+00:00"),
        ("2026-08-20T23:59:59", "2026-08-20"),
        ("2026-08-20", "2026-08-20"),
        ("Thu, 20 Aug 2026 00:36:33 -0300", "2026-08-20T00:36:33-03:00"),
        ("20 Aug 2026 00:36 -0000", "2026-08-20T00:36:00+00:00"),
        ("Thu, 20 Aug 2026 00:36:33 GMT", "2026-08-20T00:36:33+00:00"),
        ("Thu, 20 Aug 2026 00:36:33", "2026-08-20"),
    ],
)
def test_dates(text, date):
    assert metadata(publish_date=text).publish_date == date


@pytest.mark.parametrize("text", ["03/04/2026", "ontem", "2026-02-30", "31 Feb 2026 10:00 +0000"])
def test_other_dates_are_never_guessed(text):
    document = convert_article(article(publish_date=text))
    assert (document.metadata.publish_date, document.warnings) == (None, ("unparsed_date",))


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("https://example.org/f?a=1&copy=2#x", "https://example.org/f?a=1&copy=2#x"),
        ("https://example.org/f?a=1&amp;b=2&notit;", "https://example.org/f?a=1&b=2&notit;"),
        (" https://example.org/foto nova.jpg ", "https://example.org/foto%20nova.jpg"),
        ("//example.org/f.jpg", None),
        ("https:///f.jpg", None),
        ("data:image/gif;base64,AA", None),
    ],
)
def test_addresses(text, address):
    assert metadata(top_image=text).top_image == address


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("a?b=1&regiao=sul&copy=2", "a?b=1&regiao=sul&copy=2"),
        ("Caf&eacute; &amp p&#227;o &copy 2026", "Café & pão © 2026"),
        ("um\x9b dois\x80", "um dois"),
    ],
)
def test_entities_are_decoded_unless_they_run_into_a_word(written, shown):
    assert convert_article(article("um", title=written)).metadata.title == shown
