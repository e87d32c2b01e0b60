import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from article_md import ArticleError, Options, convert_article
from article_md.editing.blocks import split_blocks, with_blocks
from article_md.editing.curate.witness import PROBE, Witness, fingerprint
from article_md.model.body import Converted
from support.articles import EXAMPLES, article, save
from support.bodies import body_of
from support.cli import article_md
from support.curating import (
    CONSENT,
    FIGURE,
    OTHER_STORY,
    PICTURE,
    STORY,
    amid,
    as_html,
    blocks_of,
    curated,
)
from support.reading import page, render
from support.seeded import seeded

LIGHTHOUSE = EXAMPLES / "curation" / "lighthouse.json"


def test_extractions_that_agree_are_left_alone():
    document = curated()
    assert blocks_of(document) == STORY
    assert (document.body.blocks_dropped, document.body.blocks_added) == (0, 0)
    assert "doubtful_body" not in document.warnings


@pytest.mark.parametrize("name", ["trafilatura", "newspaper4k", "readability"])
@pytest.mark.parametrize("fault", [None, [], [CONSENT], OTHER_STORY, STORY[:1], STORY[2:]])
def test_one_bad_extraction_does_no_harm(name, fault):
    assert blocks_of(curated(**{name: fault})) == STORY


@pytest.mark.parametrize("name", ["trafilatura", "newspaper4k", "readability"])
@pytest.mark.parametrize("fault", [None, [CONSENT], OTHER_STORY, STORY[:1]])
def test_one_good_extraction_is_enough(name, fault):
    extractions = dict.fromkeys(("trafilatura", "newspaper4k", "readability"), fault)
    document = curated(**extractions | {name: STORY})
    assert blocks_of(document) == STORY
    assert document.body.extractor == name


@pytest.mark.parametrize("name", ["trafilatura", "readability"])
def test_a_garbled_extraction_is_neither_favoured_nor_added(name):
    garbled = [line.encode().decode("latin-1") for line in STORY]
    assert blocks_of(curated(**{name: garbled})) == STORY


def test_garbled_quotation_marks_alone_give_an_extraction_away():
    story = [
        f"The “old bridge” reopened to {traffic} today after eight months of repairs, they said."
        for traffic in ("walkers", "cars", "buses and lorries")
    ]
    garbled = [line.encode().decode("latin-1") for line in story]
    assert blocks_of(curated(story, garbled, garbled)) == story


def test_an_extraction_past_a_limit_is_passed_over():
    assert blocks_of(curated(readability=["<div>" * 9000 + STORY[0], *STORY[1:]])) == STORY


def test_no_extraction_is_still_a_rejection():
    with pytest.raises(ArticleError, match="no usable body"):
        curated([], [], [])


def test_the_extractor_option_decides_where_to_start():
    document = curated(newspaper4k=OTHER_STORY, extractor="newspaper4k")
    assert blocks_of(document) == OTHER_STORY
    assert "doubtful_body" in document.warnings


@pytest.mark.parametrize(
    "junk",
    [
        ['<p><a href="/futebol">Clube da terra vence no domingo</a></p>'],
        ["<h3>Mais lidas</h3>", '<ul><li><a href="/a">Feira abre</a></li></ul>'],
        ["<h3>Bom dia, vale</h3>", "Receba a nossa newsletter todas as manhãs."],
        ['<div class="author-bio">Rita Lobo escreve sobre cidades desde que se formou.</div>'],
        ["<figcaption>Uma vista que ficou sem a sua fotografia</figcaption>"],
        ['<img src="https://example.org/static/logo.png">'],
    ],
)
def test_junk_amid_the_text_goes(junk):
    document = curated(readability=amid(*junk))
    assert blocks_of(document) == STORY
    assert document.body.blocks_dropped == len(junk)
    assert "curate_blocks_dropped" in document.warnings


@pytest.mark.parametrize("name", ["trafilatura", "newspaper4k", "readability"])
@pytest.mark.parametrize("blocks", [amid(OTHER_STORY[0]), [*STORY, OTHER_STORY[0]]])
def test_two_extractions_outvote_a_stray_paragraph(name, blocks):
    assert blocks_of(curated(**{name: blocks})) == STORY


def test_what_surrounds_the_article_goes():
    before = ["Cidade", "12/03/2026 10:45"]
    after = ["<h2>3 comentários</h2>", *OTHER_STORY * 3]
    assert blocks_of(curated(readability=[*before, *STORY, *after], newspaper4k=None)) == STORY


@pytest.mark.parametrize(
    "block",
    [
        "“Assine a nossa petição e receba a newsletter do bairro”, pedia o cartaz na ponte.",
        "A junta usa um grupo de WhatsApp para avisar os moradores dos cortes de trânsito.",
        "[Relatório da obra](https://camara.example.net/relatorio)",
    ],
)
def test_what_only_looks_like_junk_stays(block):
    html = re.sub(r"\[(.*)\]\((.*)\)", r'<p><a href="\2">\1</a></p>', block)
    assert blocks_of(curated(amid(block), amid(html), amid(html))) == amid(block)


@pytest.mark.parametrize(
    "block",
    [
        "## O que mudou na estrutura",
        "| Fase | Meses |\n| --- | --- |\n| Pilares | 5 |",
        "- Juntas de dilatação novas\n- Passeios mais largos",
        "```\ncarga = 40\n\nprint(carga)\n```",
        f"![Tabuleiro]({PICTURE})",
    ],
)
def test_structure_that_one_extraction_has_is_added_in_its_place(block):
    document = curated(trafilatura=amid(block))
    assert body_of(document) == "\n\n".join(amid(block))
    assert document.body.blocks_added == 1


def test_a_picture_is_shown_once_with_its_caption():
    smaller = PICTURE.replace(".jpg", "-300x200.jpg")
    document = curated(trafilatura=amid(f"![]({smaller})"), readability=amid(FIGURE))
    assert blocks_of(document) == amid(f"![]({PICTURE})", "O tabuleiro visto do rio")
    assert document.body.converted.images_kept == 1


def test_added_text_does_not_show_a_picture_again():
    added = (
        f"![]({PICTURE}) “Ficou mais bonita do que era no meu tempo”, disse uma vizinha da ponte."
    )
    document = curated(trafilatura=[*STORY, added], readability=amid(FIGURE))
    assert "uma vizinha" in body_of(document) and body_of(document).count(PICTURE) == 1


def test_a_credit_gives_away_a_caption_that_lost_its_picture():
    blocks = amid("A ponte velha vista da margem norte, antes das obras. Foto: Rui Seixas")
    assert blocks_of(curated(blocks, blocks, blocks)) == STORY


def test_the_captions_of_a_slide_show_stay():
    slides = [f"{line} Foto: Rui Seixas" for line in STORY]
    assert blocks_of(curated(slides, slides, slides)) == slides


def test_a_long_request_for_consent_goes():
    assert blocks_of(curated(readability=amid(CONSENT * 4), extractor="readability")) == STORY


def test_posts_that_the_text_leads_up_to_are_added():
    lead, post = "Eis o anúncio da câmara:", "> Já se passa! [Hoje](https://social.example/1)"
    document = curated([*STORY, lead, post], [*STORY, lead], [*STORY, lead])
    assert blocks_of(document) == [*STORY, lead, post]


def test_the_authors_portrait_goes():
    portrait = f'<img src="{PICTURE}" alt="Rita Lobo">'
    assert blocks_of(curated(readability=amid(portrait), author="Rita Lobo")) == STORY


def test_another_crop_of_the_top_image_goes():
    top_image = "https://cdn.example.org/partilha/tabuleiro.jpg"
    document = curated(readability=[FIGURE, *STORY], top_image=top_image)
    assert blocks_of(document) == STORY
    assert (document.body.converted.images_kept, document.body.converted.images_dropped) == (0, 1)


def test_hidden_text_does_not_come_back_from_another_extraction():
    hidden = "Saltar para o parágrafo seguinte"
    html = f'<p class="sr-only">{hidden}</p>'
    assert blocks_of(curated(amid(hidden), amid(hidden), amid(html))) == STORY


def test_lists_that_come_to_touch_stay_two_lists():
    first, second = "<ol><li>Medir</li><li>Cortar</li></ol>", "<ol><li>Soldar</li></ol>"
    teaser = '<p><a href="/futebol">Clube da terra vence no domingo</a></p>'
    document = curated(readability=amid(first, teaser, second))
    assert document.body.blocks_dropped == 1
    assert render(body_of(document)).count("<ol>") == 2


def test_blocks_that_would_change_each_other_are_refused():
    item, code = (split_blocks(source)[0] for source in ("- um", "    dois"))
    body = Converted("", "", 0, 1.0)
    assert [with_blocks(body, blocks)[1] for blocks in ([code, item], [item, code])] == [
        True,
        False,
    ]


def test_a_long_article_gains_its_missing_paragraph_and_no_copies():
    story = [f"Dia {day} de obras na ponte velha: {day * 7919} rebites." * 3 for day in range(900)]
    story = [f"{day:04d} {line}" for day, line in enumerate(story)]
    assert blocks_of(curated(story, story, story[:-1])) == story


@seeded()
@given(st.text(st.characters(max_codepoint=0x3100, exclude_categories=["Cs"])))
def test_a_passage_has_the_same_fingerprint_beside_another_script(text):
    assert fingerprint(f"{text} я") == fingerprint(text) + "я".encode()


def test_a_long_text_is_searched_in_any_order():
    chance = random.Random(1)
    key = chance.randbytes(400_000)
    witness = Witness(key)
    for _ in range(200):
        start = chance.randrange(len(key) - PROBE)
        assert witness.has(key[start : start + PROBE]) and witness.last_end == start + PROBE
        assert not witness.has(key[start : start + PROBE - 1] + b"other")


@pytest.mark.parametrize(
    ("blocks", "doubt"),
    [
        ([CONSENT], "notice"),
        (OTHER_STORY, "headline"),
        ([*STORY[:2], "Segundo a engenheira responsável, a estrutura…"], "breaks off"),
        ([*STORY[:3], "Artigo exclusivo para assinantes. Faça login."], "subscribers"),
    ],
)
def test_doubt(blocks, doubt):
    document = curated(blocks, blocks, blocks)
    assert "doubtful_body" in document.warnings
    assert doubt in " ".join(document.body.doubts)
    assert document.body.confidence < 0.5


@pytest.mark.parametrize("paragraphs", [2, 5])
@pytest.mark.parametrize(
    "missing", [{}, {"newspaper4k": None}, {"trafilatura": None, "newspaper4k": None}]
)
def test_a_short_article_that_is_whole_is_not_doubtful(paragraphs, missing):
    whole = dict.fromkeys(("trafilatura", "newspaper4k", "readability"), STORY[:paragraphs])
    document = curated(**whole | missing)
    assert not {"doubtful_body", "short_body"} & set(document.warnings)


def test_nor_is_a_single_sentence():
    brief = ["A ponte velha reabre hoje às seis horas, depois das obras."]
    assert "doubtful_body" not in curated(brief, brief, brief).warnings


def test_a_lone_extraction_keeps_its_short_last_sentences():
    blocks = [*STORY, "A junta não comentou.", "Nem a polícia."]
    assert curated(blocks, None, None).markdown.endswith("Nem a polícia.\n")


def test_nor_is_one_with_a_table_and_a_caption():
    document = convert_article(LIGHTHOUSE.read_bytes(), Options(curate=True))
    assert "doubtful_body" not in document.warnings


def test_disagreement_lowers_the_confidence():
    body = curated(STORY, OTHER_STORY, [CONSENT]).body
    assert body.confidence < curated().body.confidence - 0.1
    assert "an extractor found another text on the page" in body.doubts


PIECES = [
    *STORY,
    *OTHER_STORY,
    CONSENT,
    *("## Custos", "# Outra", "Leia também", "Comentários", "---", "47", "> citação", "    recuo"),
    *("- um\n- dois", "1. um", "7. sete", "| a |\n| - |\n| b |", "```\nx", "[a]: /b", "[a]"),
    *(f"![]({PICTURE})", "[Feira](https://example.org/feira)", "<script>x</script>", FIGURE),
]
EXTRACTION = st.none() | st.lists(st.sampled_from(PIECES), max_size=12)


@seeded(300)
@given(EXTRACTION, EXTRACTION, EXTRACTION)
def test_any_mixture_gives_safe_markdown_with_true_counts(one, two, three):
    try:
        document = curated(one, two, three)
    except ArticleError as error:
        assert error.code in ("empty_body", "missing_block")
        return
    body, shown = document.body, page(body_of(document))
    assert not shown.css("script,figure")
    assert len(shown.css("img")) == body.converted.images_kept <= 1
    assert "".join(shown.text().split()) == "".join(body.converted.text.split())
    blocks = split_blocks(body.converted.markdown)
    assert all(blocks[one.position].label == one.text for one in body.changes if one.added)
    assert all(one.position <= len(blocks) for one in body.changes)
    assert 0 <= body.confidence <= 1 and (body.doubts or "doubtful_body" not in document.warnings)
    assert body.blocks_added + body.blocks_dropped == len(body.changes)


def test_explain_shows_each_block_that_is_not_in_the_result(tmp_path):
    done = article_md("convert", LIGHTHOUSE, "--curate", "--explain", "-o", "a.md", cwd=tmp_path)
    assert "dropped from readability, it is only links to other pages:\n        Read" in done.stdout
    assert (
        "left out from trafilatura, a notice or an appeal to the reader:\n        Sign"
        in done.stdout
    )
    assert "left out from newspaper4k, the other extractions lack it:\n        Seal" in done.stdout
    assert re.search(r"\n  confidence 0\.\d\d\n", done.stdout)
    assert "left out from trafilatura, the other" not in done.stdout
    assert (
        "added from trafilatura, both other extractions have it:\n        The tower" in done.stdout
    )


def test_explain_shows_a_dropped_subtitle_as_lost(tmp_path):
    save(tmp_path / "a.json", article(as_html(STORY), meta_description=STORY[0]))
    done = article_md("convert", "a.json", "--tidy", "--explain", cwd=tmp_path)
    about_subtitle = re.search(r"subtitle: .*(\n  .*)*", done.stdout)[0]
    assert about_subtitle.startswith("subtitle: (none)") and "won" not in about_subtitle
    assert "lost  newspaper4k.meta_description: repeats the body's opening" in about_subtitle


def test_without_curating_nothing_is_counted():
    body = convert_article(json.loads(LIGHTHOUSE.read_bytes()), Options(tidy=True)).body
    assert (body.blocks_dropped, body.blocks_added, body.changes) == (0, 0, ())
    assert (body.confidence, body.doubts) == (None, ())
