"""Blocks as trafilatura itself saves them."""

import pytest

from article_md import convert_article
from support.articles import URL, article
from support.reading import page


def from_text(text):
    document = convert_article(article("", "trafilatura", text=text))
    assert "text_lost" not in document.warnings
    return document.body.converted.markdown


def cells(markdown):
    return [[cell.text() for cell in row.iter()] for row in page(markdown, True).css("tr")]


@pytest.mark.parametrize("address_key", ["url", "source"])
def test_its_own_names_stand_in_for_absent_ones(address_key):
    own = {address_key: URL, "excerpt": "Obra acabou", "source-hostname": "A Gazeta"}
    data = article("Texto.", "trafilatura", description=None, **own) | {"crawled_url": None}
    metadata = convert_article(data).metadata
    assert metadata.original_url == URL
    assert (metadata.subtitle, metadata.site_name) == ("Obra acabou", "A Gazeta")
    data["trafilatura"]["sitename"] = "O Correio"
    assert convert_article(data).metadata.site_name == "O Correio"


def test_only_its_own_front_matter_goes():
    assert (
        from_text("---\r\ntitle: Ponte\r\ndate: 2025-01-02\r\n---\r\nUm.\r\nDois.")
        == "Um.\n\nDois."
    )
    assert "nota: fica" in from_text("---\nnota: fica\n---\nUm.")


@pytest.mark.parametrize(
    "table",
    [
        "| Linha | Tarifa | \n|---|---|\n| *A* | 4 \\| 5 | ",
        "| Linha | Tarifa |\n| *A* | 4 \\| 5 |",
        "| Linha | Tarifa |\n|---|---|\n| *A* | 4 \\| 5 |\n|---|---|",
        "Linha | Tarifa |\n---|---|\n*A* | 4 \\| 5 |",
        "Linha | Tarifa\n:-- | --:\n*A* | 4 \\| 5",
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_table_stays_a_table(table, gap):
    markdown = from_text(gap.join(["- antes", table, "Depois."]))
    assert cells(markdown) == [["Linha", "Tarifa"], ["*A*", "4 | 5"]]
    assert [node.tag for node in page(markdown).iter()] == ["ul", "table", "p"]


def test_a_row_wider_than_the_header_loses_no_cell():
    assert cells(from_text("| a |\n|---|\n| b | c |")) == [["a", ""], ["b", "c"]]


@pytest.mark.parametrize(
    "text", ["Foto | Ana\nTexto | Rui", "|x|", "|a" * 300 + "|" + "\n|b|" * 300]
)
def test_other_pipes_stay_text(text):
    markdown = from_text(text)
    assert not cells(markdown)
    assert page(markdown).text().split() == text.split()


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("## Obra\n\nA *ponte* reabriu.", None),
        ("A **ponte** reabriu.\n\nHoje.", None),
        (f"A [ponte]({URL}).\nHoje.\n- a\n- b", f"A [ponte]({URL}).\n\nHoje.\n\n- a\n- b"),
        ("Rode isto.\n# comentário\n**x**", "Rode isto.\n\n\\# comentário\n\n\\*\\*x\\*\\*"),
    ],
)
def test_text_is_markdown_when_trafilatura_wrote_it_so(text, markdown):
    document = convert_article(article("", "trafilatura", text=text))
    assert document.body.converted.markdown == (markdown or text)


def test_newspaper4ks_own_address_is_the_last_resort():
    data = article(url=URL) | {"crawled_url": None}
    assert convert_article(data).metadata.sources["original_url"] == "newspaper4k.url"
