import subprocess
import sys

import pytest

from article_md import Options, convert_article
from support.articles import article

FIELDS = {"meta_description": "subtitle"}
TIDY = Options(tidy=True)


@pytest.mark.parametrize(
    ("key", "messy", "tidy"),
    [
        ("title", "Ponte reaberta | Diário Exemplo", "Ponte reaberta"),
        ("title", "Ponte - e túnel – example.org", "Ponte - e túnel"),
        ("title", "Ponte reaberta » O Diário Exemplo Online", "Ponte reaberta"),
        ("title", "Ponte reaberta|Diário Exemplo|Tudo da cidade", "Ponte reaberta"),
        ("title", "Diário Exemplo | Ponte reaberta", "Ponte reaberta"),
        ("title", "Diário Exemplo: Ponte volta a abrir", "Ponte volta a abrir"),
        ("title", "VerÃ£o sem Ã´nibus", "Verão sem ônibus"),
        ("meta_description", "<p>Abriu <b>hoje</b>.</p><p>Veja</p>", "Abriu hoje. Veja"),
        ("meta_description", 'Abriu hoje<a class="mais" href="/a', "Abriu hoje"),
        ("authors", ["mesa@example.org", "example.com.br", "humans.txt", "Mesa"], ["Mesa"]),
        ("authors", ["Por Mesa Local", "By: City Desk"], ["Mesa Local", "City Desk"]),
        ("authors", ["Redação Sul", "redacao-sul", "von Redação Sul"], ["Redação Sul"]),
        ("authors", ["Rui Modelo Rui Modelo"], ["Rui Modelo"]),
        ("authors", ["Rui Modelo", "Rui Modelo (Lisboa)", "Rui Modelo / Faro"], ["Rui Modelo"]),
        ("authors", ["Mesa", "Last updated", "3 hours ago", "2 de maio de 2026", "9h30"], ["Mesa"]),
        ("authors", ["Rui Modelo em 02/05/2026"], ["Rui Modelo"]),
        ("authors", ["May Sample - May 2, 2026"], ["May Sample"]),
        ("publish_date", "0001-01-01", None),
        ("publish_date", "1969-12-31T21:00:00-03:00", None),
        ("tags", ["obras,ponte", "a, b, Obras"], ["obras", "ponte", "a", "b"]),
        ("keywords", ["ponte", "2026", "x", "3-4", "橋"], ["ponte", "橋"]),
        ("top_image", "https://example.org/img/favicon-32x32.png?v=2", None),
        ("top_image", "https://example.org/i/blank.jpg", None),
    ],
)
def test_junk_goes_and_the_change_is_named(key, messy, tidy):
    data, field = article(meta_site_name="Diário Exemplo", **{key: messy}), FIELDS.get(key, key)
    document = convert_article(data, TIDY)
    assert getattr(document.metadata, field) == tidy
    assert document.warnings == (f"tidy_{field}",)
    assert getattr(convert_article(data).metadata, field) == messy


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("title", "Ponte reaberta - o que muda"),
        ("title", "Diário Exemplo"),
        ("title", "Diário Exemplo: cem anos nas bancas"),
        ("title", "Unidos - Diário Exemplo - a final dos jornais"),
        ("title", "« Diário Exemplo » lança nova edição"),
        ("title", "Os cem anos do « Diário Exemplo » em fotos"),
        ("title", "Pra\ufffda fechada"),
        ("title", "SÃO JOÃO: P&D à mão"),
        ("authors", ["Rui Modelo", "Rui Modelo Neto", "Rui Modelo, Jr.", "Rui Modelo, Eva Teste"]),
        ("authors", ["Rádio 3 de Maio", "30 Minutos", "April May", "Lang Lang", "Jornal Hoje"]),
        ("publish_date", "1969-07-20"),
        ("meta_description", "Mostra <Cidade Aberta> volta, e 2 <a e b> 1"),
        ("authors", ["Von Exemplo", "Porto Alegre", "J.K", "mesa.local", "Bye Desk", "Di Modelo"]),
        (
            "tags",
            ["Exemplo, Editoria J", "Preços (água, luz, gás)", "1,5 grau", "Sol, mar, and sal"],
        ),
        ("keywords", ["5g", "covid-19"]),
        ("top_image", "https://example.org/point-blank.jpg?from=favicon"),
    ],
)
def test_what_may_be_real_stays(key, value):
    data = article(meta_site_name="Diário Exemplo", **{key: value})
    assert convert_article(data, TIDY) == convert_article(data)


def test_the_next_source_replaces_pure_junk():
    data = article(top_image="https://example.org/favicon.ico")
    data["trafilatura"] = {"image": "https://example.org/ponte.jpg"}
    metadata = convert_article(data, TIDY).metadata
    assert metadata.top_image == "https://example.org/ponte.jpg"
    assert metadata.sources["top_image"] == "trafilatura.image"


def test_entities_encoded_twice_are_decoded_before_a_list_is_split():
    data = article(title="Sol &amp;amp; mar d&amp;#39;Oeste", tags="caf&amp;eacute; frio; chá")
    document = convert_article(data, TIDY)
    assert document.metadata.title == "Sol & mar d'Oeste"
    assert document.metadata.tags == ["café frio", "chá"]
    assert document.warnings == ("tidy_title", "tidy_tags")


@pytest.mark.parametrize("flawed", ["Diário Exemplo", "example.org", "Esta\ufffd\ufffdo nova"])
def test_a_flawed_title_gives_way_to_a_sound_one(flawed):
    data = article(title=flawed, meta_site_name="Diário Exemplo")
    document = convert_article(data | {"page_title": "Estação nova - Diário Exemplo"}, TIDY)
    assert document.metadata.title == "Estação nova"
    assert document.metadata.sources["title"] == "page_title"
    assert document.warnings == ("tidy_title",)


def test_the_address_loses_only_its_tracking_parameters():
    data = article() | {"crawled_url": "https://example.org/a?msclkid=1&p=2&utm_term=x#fim"}
    document = convert_article(data, TIDY)
    assert document.metadata.original_url == "https://example.org/a?p=2#fim"
    assert document.warnings == ("tidy_original_url",)


def test_a_plain_conversion_loads_no_editing_library():
    code = (
        f"import sys, article_md; article_md.convert_article({article()!r});"
        "print(*{'ftfy', 'langcodes', 'langdetect_rs', 'markdownify'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "markdownify\n"
