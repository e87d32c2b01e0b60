"""Markdown that would swell when parsed, edited or rendered is converted as plain text."""

import pytest

from article_md import convert_article
from support.bodies import body_of, convert
from support.reading import page

LONG = "https://example.org/" + "x" * 20_000
SWELLING = {
    "wide first row": "|c" * 3000 + "|\n" + "|d|\n" * 3000,
    "wide last row": "|d|\n" * 3000 + "|c" * 3000 + "|\n",
    "wide delimiter row": "|c" * 3000 + "|\n" + "|-" * 3000 + "|\n" + "d\n" * 3000,
    "quoted ragged table": "> " + "|c" * 1000 + "|\n> " + "|-" * 1000 + "|\n" + "> d\n" * 1000,
    "many ragged tables": ("|c" * 100 + "|\n" + "|-" * 100 + "|\n" + "d\n" * 100 + "\n") * 50,
    "nested emphasis": "*c " * 3000 + "d* " * 3000 + "*e",
    "one long reference": "[c] " * 2000 + f"\n\n[c]: {LONG}",
    "one long tooltip": "[c] " * 2000 + f'\n\n[c]: /c "{LONG}"',
    "deep quote around rows": "> " * 1000 + "|c|\n" + "|d|\n" * 2000,
    "deep list over blank lines": "- " * 500 + "c" + "\n" * 20_000 + "`d`",
    "deep list around indented prose": "- " * 90 + "      c\n",
}


@pytest.mark.parametrize("shape", SWELLING)
def test_a_shape_that_would_swell_keeps_its_text_and_size(shape):
    source = SWELLING[shape]
    document = convert(source, "trafilatura")
    assert document.warnings == ("plain_conversion",)
    assert len(body_of(document)) < 3 * len(source)
    assert page(body_of(document)).text().split() == source.split()


def test_a_long_page_address_is_not_copied_into_every_link():
    source = "[c](#d) " * 1000
    article = {
        "selected_extractor": "trafilatura",
        "crawled_url": "https://example.org/" + "x" * 1900,
        "trafilatura": {"title": "Ponte", "markdown": source},
    }
    document = convert_article(article)
    assert document.warnings == ("plain_conversion",)
    assert len(body_of(document)) < 3 * len(source)


@pytest.mark.parametrize(
    ("source", "selector", "count"),
    [
        ("| c | d | e |\n" + "| 1 | 2 |\n" * 3000, "tr", 3001),
        ("".join(f"{'  ' * level}- c\n" for level in range(12)) + "\n    d", "ul", 12),
        ("[c] " * 500 + "\n\n[c]: /c", "a", 500),
        ("**Nota: **um texto curto, com [uma fonte](/c).\n\n" * 2000, "strong", 2000),
    ],
    ids=["long table", "nested list", "short reference", "many repairs"],
)
def test_a_large_article_keeps_its_formatting(source, selector, count):
    document = convert(source, "trafilatura")
    assert "plain_conversion" not in document.warnings
    assert len(page(body_of(document)).css(selector)) == count
