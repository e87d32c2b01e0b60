"""Which field becomes the body, plain text, the self-check, and `--tidy` in the body."""

import pytest

from article_md import convert_article
from article_md.body import html
from support.articles import article
from support.bodies import body_of, convert, from_text

IMAGE = "https://example.org/a.jpg"


@pytest.mark.parametrize(
    ("primary", "text", "body", "warnings"),
    [
        ("<p>um</p>", "dois", "um", ()),
        ("<p>&nbsp;\u200b</p><script>x</script>", "dois", "dois", ("fallback_body",)),
        ("<h1>Ponte reaberta</h1>", "dois", "dois", ("fallback_body",)),
        (f'<img src="{IMAGE}">', "dois", "dois", ("fallback_body",)),
        (f'<img src="{IMAGE}">', " ", f"![]({IMAGE})", ()),
    ],
)
def test_text_wins_over_an_image_and_the_primary_field_over_the_fallback(
    primary, text, body, warnings
):
    document = convert(primary, text=text)
    assert (body_of(document), document.warnings) == (body, warnings)


@pytest.mark.parametrize(("words", "warnings"), [(24, ("short_body",)), (25, ())])
def test_a_body_under_a_quarter_of_the_longest_is_short(words, warnings):
    data = article("obra " * words) | {"readability": {"cleaned_text": "obra " * 100}}
    assert convert_article(data).warnings == warnings


@pytest.mark.parametrize(
    ("text", "extractor", "markdown"),
    [
        ("    um\n    dois", "newspaper4k", "um\n\ndois"),
        ("um\r\ndois\r\n\r\n\r\ntrês", "newspaper4k", "um  \ndois\n\ntrês"),
        ("- um\n# dois\n<b> &amp;", "newspaper4k", "\\- um\n\n\\# dois\n\n\\<b> \\&amp;"),
        ("Lista:\n- um\n- dois\nFim", "trafilatura", "Lista:\n\n- um\n- dois\n\nFim"),
    ],
)
def test_plain_text_reads_as_written(text, extractor, markdown):
    assert from_text(text, extractor) == markdown


@pytest.mark.parametrize(
    "broken", ["um três", "umdois três", "um dois três quatro", "dois um três"]
)
def test_the_self_check_catches_a_faulty_conversion(monkeypatch, broken):
    monkeypatch.setattr(html, "to_markdown", lambda _: broken)
    document = convert("<p>um <b>dois</b></p><p>três</p>")
    assert (body_of(document), document.warnings) == ("um dois\n\ntrês", ("plain_conversion",))


def test_words_that_no_conversion_keeps_are_counted(monkeypatch):
    monkeypatch.setattr(html, "to_markdown", lambda _: "")
    monkeypatch.setattr(html, "paragraph", lambda text: text.removesuffix("quatro"))
    document = convert("um dois três quatro")
    assert document.body.converted.text_retention == 0.75
    assert "text_lost" in document.warnings


@pytest.mark.parametrize(
    ("extractor", "source", "image_field"),
    [
        ("newspaper4k", f'<h3>Ponte Reaberta</h3><p>um <img src="{IMAGE}"></p>', "top_image"),
        ("trafilatura", f"### Ponte Reaberta\n\num ![]({IMAGE})", "image"),
    ],
)
def test_tidy_drops_echoes_of_the_title_and_top_image(extractor, source, image_field):
    plain, tidy = (convert(source, extractor, on, **{image_field: IMAGE}) for on in (False, True))
    assert body_of(plain) == f"### Ponte Reaberta\n\num ![]({IMAGE})"
    assert body_of(tidy) == "um"
    assert set(tidy.warnings) == {"tidy_title_heading", "tidy_top_image_repeat"}


def test_tidy_keeps_a_body_that_is_only_the_headline():
    source = "<h2>Ponte reaberta</h2>"
    assert convert(source, tidy=True).markdown == convert(source).markdown
