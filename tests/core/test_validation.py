import json
import pickle

import pytest

from article_md import ArticleError, Options, convert_article
from article_md.model.errors import REMEDIES
from support.articles import article


def rejection(data, **options):
    with pytest.raises(ArticleError) as caught:
        convert_article(data, Options(**options))
    return caught.value


def without(key):
    return {name: value for name, value in article().items() if name != key}


@pytest.mark.parametrize(
    ("data", "code", "says"),
    [
        (b"", "invalid_json", "empty"),
        (b'{\n  "a": }', "invalid_json", "line 2, column 8"),
        ('{"page_title": "São"}'.encode("cp1252"), "invalid_json", "not UTF-8"),
        (b"[]", "not_an_object", "not an object"),
        (article() | {"articles": None}, "batch_file", "'articles'"),
        (without("selected_extractor"), "invalid_extractor", "missing"),
        (article() | {"selected_extractor": "Readability"}, "invalid_extractor", "'Readability'"),
        (article() | {"selected_extractor": ["readability"]}, "invalid_extractor", "["),
        (without("newspaper4k"), "missing_block", "newspaper4k"),
        (article() | {"newspaper4k": "text"}, "missing_block", "not an object"),
        (article("<p> </p>"), "empty_body", "no other extractor"),
        (article("", title=None), "empty_body", "no usable body"),
        (article(title="N/A"), "missing_title", "title"),
        (article() | {"crawled_url": "ftp://example.org/a"}, "missing_url", "http"),
        (b" " * (32 * 2**20 + 1), "too_large", "32 MiB"),
        (b"[" * 200_000, "too_deep", "JSON"),
        (article("<div>" * 2001 + "fundo"), "too_deep", "2,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_rejection_names_its_cause_and_remedy(data, code, says):
    error = rejection(data)
    assert (error.code, error.retryable) == (code, False)
    assert says in str(error)
    assert str(error).endswith(REMEDIES[code])


def test_empty_body_quotes_the_extractor_and_names_those_that_have_one():
    data = article("", error="HTTP 403") | {"readability": {"cleaned_html": "<p>Texto.</p>"}}
    error = rejection(data)
    assert '"HTTP 403"' in str(error)
    assert "usable: readability" in str(error)
    assert error.facts["usable_extractors"] == ["readability"]


def test_an_error_survives_the_trip_from_a_worker():
    error = rejection(article(""))
    copy = pickle.loads(pickle.dumps(error))
    assert (copy.code, str(copy), copy.facts) == (error.code, str(error), error.facts)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_unicode_encodings_are_read(encoding):
    raw = json.dumps(article(title="Eleição"), ensure_ascii=False).encode(encoding)
    assert convert_article(raw).metadata.title == "Eleição"


def test_half_an_emoji_becomes_a_replacement_character():
    document = convert_article(json.dumps(article("<p>Gol \ud83d</p>", title="\ude00 Fim 🎉")))
    assert document.markdown.startswith("# \ufffd Fim 🎉\n")
    assert document.markdown.endswith("Gol \ufffd\n")


@pytest.mark.parametrize("value", [float("nan"), 7, True, {"a": "b"}, ["a list"]])
def test_a_value_of_the_wrong_type_is_absent_with_a_warning(value):
    document = convert_article(article(meta_description=value))
    assert (document.metadata.subtitle, document.warnings) == (None, ("wrong_type",))


def test_an_unselected_block_of_the_wrong_type_warns_but_null_does_not():
    assert convert_article(article() | {"readability": 3}).warnings == ("wrong_type",)
    quiet = article(meta_description=None, authors=[None]) | {"readability": None, "extra": 1}
    assert convert_article(quiet).warnings == ()


def test_the_extractor_option_overrides_even_an_invalid_selection():
    data = article() | {"selected_extractor": "x", "readability": {"cleaned_text": "Outro."}}
    document = convert_article(data, Options(extractor="readability"))
    assert document.markdown.endswith("---\n\nOutro.\n")
    assert "extractor_overridden" in document.warnings


@pytest.mark.parametrize("block", [{"title": "Ponte", "article_html": ""}, None])
def test_the_fallback_takes_the_longest_other_body(block):
    data = article() | {
        "page_title": "Ponte",
        "newspaper4k": block,
        "trafilatura": {"markdown": "Curto."},
        "readability": {"cleaned_html": "<p>Bem mais comprido.</p>"},
    }
    document = convert_article(data, Options(fallback_extractor=True))
    assert document.markdown.endswith("---\n\nBem mais comprido.\n")
    assert (document.body.extractor, document.warnings) == ("readability", ("fallback_extractor",))
