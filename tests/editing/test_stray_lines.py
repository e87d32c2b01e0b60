"""Lines of the page go from a curated body, and the lines that resemble them stay."""

import re

import pytest

from support.articles import URL
from support.curating import STORY, amid, blocks_of, curated
from support.reading import render

SITE = "https://example.org"
QUOTED = "a estrutura aguenta agora veículos de quarenta toneladas"


def document(blocks, by="tnr", others=STORY, **fields):
    """The extractors with these initials have the blocks."""
    html = [render(block).strip() for block in blocks]
    extractions = [(blocks if one == "t" else html) if one in by else others for one in "tnr"]
    return curated(*extractions, **fields)


def shown(*arguments, **fields):
    return " ".join(document(*arguments, **fields).body.converted.text.split())


def text_of(blocks):
    return " ".join(re.sub(r"<[^>]*>", "", render("\n\n".join(blocks))).split())


def figure(number):
    return (
        f'<figure><img src="{SITE}/fotos/vista-{number}.jpg">'
        f"<figcaption>A ponte vista do cais número {number}</figcaption></figure>"
    )


@pytest.mark.parametrize(
    "blocks",
    [
        [f"Está em: [Capa]({SITE}/) › [Região]({SITE}/regiao) › Obras e transportes", *STORY],
        ["Tempo de leitura: 4 min", *STORY],
        ["5 min read", *STORY],
        ["Vorlesen", *STORY],
        amid("{{banner-de-verao}}"),
        amid("[galeria id=31]"),
        amid("#### Leia também"),
        amid(f"> {QUOTED.capitalize()}"),
        [STORY[0], f"“{QUOTED.capitalize()}”", *STORY[1:]],
        [*STORY, f"Strony: 1 [2]({URL}/2) [3]({URL}/3)"],
        [*STORY, "© 2026 Gazeta do Vale"],
        [*STORY, "Вестник долины, издание для всей семьи. Все права защищены."],
        [*STORY, "rita.sarmento@example.org"],
        [*STORY, "Twitter: @ritasarmento"],
    ],
)
def test_the_pages_own_lines_go_though_every_extraction_has_them(blocks):
    assert shown(blocks) == text_of(STORY)


@pytest.mark.parametrize(
    "blocks",
    [
        ["VILA SERENA", *STORY],
        ["**Resumo**", *STORY],
        ["Os moradores", *STORY],
        amid("[Risos]"),
        amid("`{{titulo}}`"),
        amid("O relatório diz:", f"> {QUOTED.capitalize()}"),
        amid("> Nunca vi tanta gente junta em cima desta ponte, nem nas festas de agosto"),
        [*STORY, "Rita Sarmento"],
        [*STORY, "O autor do desenho mantém todos os direitos reservados até ao fim da década."],
        [*STORY, "As queixas sobre a obra podem ser enviadas para obras@example.org até maio."],
        [*STORY, "Para marcar uma visita:", "visitas@example.org"],
    ],
)
def test_the_articles_own_lines_stay(blocks):
    assert shown(blocks) == text_of(blocks)


def test_a_signature_goes_when_the_header_has_it():
    assert shown([*STORY, "Rita Sarmento"], author="Rita Sarmento") == text_of(STORY)


def test_closing_paragraphs_stay_though_most_of_their_words_are_links():
    closing = [
        f"Já em {year} os moradores do bairro tinham visto [a câmara prometer a reabertura da "
        f"ponte velha para antes do verão]({SITE}/{year}/a) e, meses depois, [o empreiteiro "
        f"abandonar a obra com metade do tabuleiro por fazer]({SITE}/{year}/b) sem aviso."
        for year in (2019, 2022)
    ]
    assert shown([*STORY, *closing], by="tr") == text_of([*STORY, *closing])


def test_a_row_of_linked_headlines_goes_though_each_ends_like_a_sentence():
    row = [f"[O mercado da vila fecha no dia {day} para obras.]({SITE}/{day})" for day in (3, 9)]
    assert shown([*STORY, *row]) == text_of(STORY)


def test_a_gallery_loses_its_buttons_and_keeps_its_pictures():
    html = amid(figure(1), "Plein écran", figure(2), "Plein écran")
    found = curated(readability=html, newspaper4k=html).body.converted
    assert found.images_kept == 2 and "écran" not in found.text


def test_a_gallery_keeps_its_pictures_without_their_counters():
    html = amid("1 / 3", figure(1), "2 / 3", figure(2), "3 / 3", figure(3))
    assert curated(readability=html).body.converted.images_kept == 3


def test_a_doubled_entry_is_shown_once():
    entries = [line for hour, text in enumerate(STORY, 10) for line in (f"{hour}h05", text)]
    assert shown([*entries[:4], *entries[2:]]) == text_of(entries)


@pytest.mark.parametrize(
    ("mark", "notes"),
    [
        ("¹", ["1. Ata de março."]),
        ("1", ["1. Ata de março."]),
        (" [1]", ["¹ Ata de março."]),
        (
            f"[1]({URL}#nota-1) [2]({URL}#nota-2)",
            ["## Notas", "- Ata de março.\n- Sem contar com o imposto."],
        ),
        (" [1]", ["## Notas", "[1] Ata de março."]),
        (" [1]", [f"[1] [Ata da reunião de março]({SITE}/atas/marco)"]),
    ],
)
def test_footnotes_that_only_trafilatura_has_stay(mark, notes):
    marked = [STORY[0], STORY[1] + mark, *STORY[2:]]
    html = [render(block).strip() for block in marked]
    assert shown([*marked, *notes], "t", html).endswith(text_of(notes))


def test_an_emoji_drawn_as_a_picture_becomes_its_character():
    sign = f'<img alt="✅" src="{SITE}/sinais/2705.png">'
    html = amid(f"<p>{sign} Bicicletas</p>", f"<p>{sign} Autocarros</p>")
    found = curated(None, None, html)
    assert blocks_of(found)[2:4] == ["✅ Bicicletas", "✅ Autocarros"]
    assert "tidy_emoji" in found.warnings


def test_a_time_is_parted_from_the_sentence_that_it_opens():
    found = curated(None, None, [f"<p><time>9h15</time>{STORY[0]}</p>", *STORY[1:]])
    assert blocks_of(found)[0] == f"9h15 {STORY[0]}"
    assert "tidy_glued_time" in found.warnings


@pytest.mark.parametrize("heading", ["## Os custos [¶]({})", "## [#]({}) Os custos"])
def test_a_heading_loses_its_permalink(heading):
    assert "## Os custos" in blocks_of(document(amid(heading.format(f"{URL}#custos")), "r", None))


@pytest.mark.parametrize(("count", "by", "kept"), [(4, "t", 0), (1, "t", 1), (4, "tnr", 4)])
def test_a_row_of_pictures_above_the_text_goes_unless_the_start_has_it(count, by, kept):
    row = [f"![]({SITE}/img/secao-{name}.png)" for name in "abcd"[:count]]
    assert document([*row, *STORY], by).body.converted.images_kept == kept


def test_a_quotation_stays_if_it_adds_words_to_a_paragraph():
    quote = f"> {STORY[1]} Mas ninguém sabe quem paga."
    assert "ninguém sabe quem paga" in shown([*STORY[:3], quote, *STORY[3:]])


def test_the_authors_biography_goes_and_anothers_stays():
    blocks = [*STORY, "Rita Sarmento é jornalista, e escreve sobre cidades desde que se formou."]
    assert shown(blocks, author="Rita Sarmento") == text_of(STORY)
    assert shown(blocks, author="Rui Modelo") == text_of(blocks)


def test_a_button_under_each_item_goes_unless_every_extraction_has_it():
    first, second = (f"[Ver preço](https://loja.example/{name})" for name in ("tinta", "rolo"))
    blocks = [*STORY[:2], first, STORY[2], second, *STORY[3:]]
    assert shown(blocks, "tr") == text_of(STORY)
    assert shown(blocks) == text_of(blocks)


def test_the_source_of_a_quotation_is_no_button():
    quoted = ["> A ponte ficou mais larga e mais bonita", "[Voz Serrana](https://voz.example/a)"]
    blocks = [*STORY[:2], *quoted, STORY[2], "> Faltam os candeeiros", quoted[1], *STORY[3:]]
    assert shown(blocks, "tr").count("Voz Serrana") == 2


@pytest.mark.parametrize(
    ("name", "alt", "stays"),
    [
        ("partilhar_btn.gif", "", False),
        ("selo-120x40.png", "", False),
        ("campanha-728x90.png", "", False),
        ("perfil.jpg?width=64&height=64", "", False),
        ("perfil.jpg", "Retrato de Rita Sarmento", False),
        ("tabuleiro-1024x683.jpg", "", True),
        ("tabuleiro.jpg", "A ponte ao fim da tarde, por Rita Sarmento", True),
    ],
)
def test_buttons_banners_and_portraits_are_no_pictures_of_the_story(name, alt, stays):
    blocks = amid(f"![{alt}]({SITE}/fotos/{name})")
    assert document(blocks, author="Rita Sarmento").body.converted.images_kept == stays


def test_a_paragraph_that_lost_its_links_words_comes_from_another_extraction():
    whole = f"A obra foi vistoriada pelo [laboratório de pontes]({SITE}/lab) antes da reabertura."
    holed = "A obra foi vistoriada pelo antes da reabertura."
    assert blocks_of(curated(amid(whole), amid(holed), amid(holed))) == amid(whole)


@pytest.mark.parametrize("junk", [".", "/", "#### More:"])
def test_a_bare_mark_or_the_title_of_a_missing_box_goes(junk):
    assert shown(amid(junk)) == text_of(STORY)


def test_a_numbered_step_with_a_picture_is_no_teaser():
    blocks = amid(f"2. Pintura\n\n   ![]({SITE}/fotos/pintura.jpg)")
    assert "Pintura" in shown(blocks, "r")


def test_a_closing_label_with_nothing_after_it_goes():
    assert shown([*STORY, "**Artigo anterior:**"], "tr") == text_of(STORY)


@pytest.mark.parametrize(
    ("name", "stays"), [("logo-para-redes.png", False), ("logo-ponte-velha.png", True)]
)
def test_the_sites_logo_is_no_top_image_unless_the_story_is_about_it(name, stays):
    assert bool(curated(top_image=f"{SITE}/{name}").metadata.top_image) == stays
