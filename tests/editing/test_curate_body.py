import json
import random
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from article_md import ArticleError, Options, convert_article
from article_md.body.rules import Page
from article_md.editing.curate.assemble import assemble
from article_md.editing.curate.blocks import split_blocks
from article_md.editing.curate.excerpt import excerpt
from article_md.editing.curate.extraction import Extraction
from article_md.editing.curate.witness import PROBE, Witness, fingerprint
from article_md.model.article import Article
from support.articles import EXAMPLES, ROOT, URL, article, save
from support.bodies import body_of
from support.cli import article_md
from support.reading import page, render

TITLE = "Ponte velha reabre depois de oito meses de obras"
STORY = [
    "A ponte velha reabriu nesta manhã, depois de oito meses de obras no tabuleiro e nos pilares.",
    "Os moradores dos dois bairros já não precisam de dar a volta pela estrada da serra.",
    "Segundo a engenheira responsável, a estrutura aguenta agora veículos de quarenta toneladas.",
    "Os autocarros retomam os horários antigos na próxima semana, informou a transportadora.",
    "A câmara promete pintar os gradeamentos e trocar os candeeiros antes do fim do verão.",
]
OTHER_STORY = [
    "O clube da terra venceu no domingo por três golos, num jogo marcado pela chuva intensa.",
    "O treinador elogiou a defesa e pediu mais público para a final, marcada para sábado.",
]
CONSENT = (
    "Usamos cookies para melhorar a navegação. Ao continuar, aceita a política de privacidade "
    "e dá o seu consentimento para todos os cookies."
)
PICTURE = "https://example.org/fotos/tabuleiro.jpg"
FIGURE = f'<figure><img src="{PICTURE}"><figcaption>O tabuleiro visto do rio</figcaption></figure>'
BENCHMARK = ROOT / "benchmarks" / "editorial.py"
LIGHTHOUSE = EXAMPLES / "curation" / "lighthouse.json"


def as_html(blocks):
    return "".join(block if block.startswith("<") else f"<p>{block}</p>" for block in blocks)


def as_text(blocks):
    return "\n".join(re.sub(r"<[^>]*>|!\[.*\)|\(http[^)]*\)", "", block) for block in blocks)


def curated(
    trafilatura=STORY, newspaper4k=STORY, readability=STORY, top_image=None, author=None, **options
):
    data = {"selected_extractor": "newspaper4k", "crawled_url": URL, "page_title": TITLE}
    if trafilatura is not None:
        data["trafilatura"] = {"markdown": "\n\n".join(trafilatura), "text": as_text(trafilatura)}
    if newspaper4k is not None:
        fields = {"article_html": as_html(newspaper4k), "text": as_text(newspaper4k)}
        data["newspaper4k"] = fields | {
            "top_image": top_image,
            "authors": [author] if author else [],
        }
    if readability is not None:
        fields = {"cleaned_html": as_html(readability), "cleaned_text": as_text(readability)}
        data["readability"] = fields
    return convert_article(data, Options(curate=True, **options))


def blocks_of(document):
    return body_of(document).split("\n\n")


def amid(*blocks):
    return [*STORY[:2], *blocks, *STORY[2:]]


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
        ["<blockquote>A estrutura aguenta agora veículos de quarenta toneladas</blockquote>"],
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


@pytest.mark.parametrize(("is_named", "notes"), [(False, 0), (True, 1)])
def test_a_closing_note_on_the_author_goes_unless_the_story_is_about_them(is_named, notes):
    note = "Rita Lobo escreve sobre cidades, pontes e transportes desde que se formou."
    blocks = [*(amid("Quem cortou a fita foi Rita Lobo.") if is_named else STORY), note]
    assert blocks_of(curated(blocks, blocks, blocks, author="Rita Lobo")).count(note) == notes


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
    extraction = Extraction(Article("trafilatura", {}), "trafilatura", Page())
    item, code = (split_blocks(source, "trafilatura")[0] for source in ("- um", "    dois"))
    assert assemble([code, item], extraction, []) is not None
    assert assemble([item, code], extraction, []) is None


def test_a_long_article_gains_its_missing_paragraph_and_no_copies():
    story = [f"Dia {day} de obras na ponte velha: {day * 7919} rebites." * 3 for day in range(900)]
    story = [f"{day:04d} {line}" for day, line in enumerate(story)]
    assert blocks_of(curated(story, story, story[:-1])) == story


@settings(derandomize=True)
@given(st.text(st.characters(max_codepoint=0x3100, exclude_categories=["Cs"])))
def test_a_passage_has_the_same_fingerprint_beside_another_script(text):
    assert fingerprint(f"{text} я") == fingerprint(text) + "я".encode()


def test_a_long_text_is_searched_in_any_order():
    chance = random.Random(1)
    key = chance.randbytes(400_000)
    witness = Witness(key)
    for _ in range(1000):
        start = chance.randrange(len(key) - PROBE)
        assert witness.has(key[start : start + PROBE]) and witness.last_end == start + PROBE
        assert not witness.has(key[start : start + PROBE - 1] + b"other")


@pytest.mark.parametrize(
    ("blocks", "doubt"),
    [
        ([CONSENT], "notice"),
        (OTHER_STORY, "headline"),
        ([*STORY[:2], "Segundo a engenheira responsável, a estrutura…"], "breaks off"),
        ([*STORY[:3], "Exclusivo para assinantes"], "subscription"),
    ],
)
def test_doubt(blocks, doubt):
    document = curated(blocks, blocks, blocks)
    assert "doubtful_body" in document.warnings
    assert doubt in document.body.doubt


def test_an_excerpt_keeps_code_whole_and_leaves_shared_text_out():
    code = f"```\ncarga = 40\n\n{STORY[4]}\n```"
    markdown = "\n\n".join([*STORY[:2], code, *STORY[2:4], "## Custos"])
    found = excerpt(markdown, lambda key: key == b"Custos", lambda _: False)
    assert found.split("\n\n---\n\n") == [f"{STORY[1]}\n\n{code}", f"{STORY[3]}\n\n## Custos"]


PIECES = [
    *STORY,
    *OTHER_STORY,
    CONSENT,
    *("## Custos", "# Outra", "Leia também", "Comentários", "---", "47", "> citação", "    recuo"),
    *("- um\n- dois", "1. um", "7. sete", "| a |\n| - |\n| b |", "```\nx", "[a]: /b", "[a]"),
    *(f"![]({PICTURE})", "[Feira](https://example.org/feira)", "<script>x</script>", FIGURE),
]
EXTRACTION = st.none() | st.lists(st.sampled_from(PIECES), max_size=12)


@settings(derandomize=True, max_examples=300, deadline=None)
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
    assert body.blocks_added + body.blocks_dropped == len(body.changes)


def test_explain_shows_each_change(tmp_path):
    done = article_md("convert", LIGHTHOUSE, "--curate", "--explain", "-o", "a.md", cwd=tmp_path)
    assert "dropped from readability, it is only links to other pages:\n        Pier" in done.stdout
    assert (
        "added from trafilatura, both other extractions have it:\n        The tower" in done.stdout
    )


def test_explain_shows_a_dropped_subtitle_as_lost(tmp_path):
    save(tmp_path / "a.json", article(as_html(STORY), meta_description=STORY[0]))
    done = article_md("convert", "a.json", "--tidy", "--explain", cwd=tmp_path)
    about_subtitle = re.search(r"subtitle: .*(\n  .*)*", done.stdout)[0]
    assert about_subtitle.startswith("subtitle: (none)") and "won" not in about_subtitle
    assert "lost  newspaper4k.meta_description: repeats the body's opening" in about_subtitle


def test_the_benchmark_finds_only_the_curated_example_sound():
    answers = EXAMPLES / "curation-answers.json"
    command = [sys.executable, BENCHMARK, LIGHTHOUSE.parent, answers]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = [line.split(" | ") for line in table.splitlines()[4:]]
    assert [row[0] for row in rows if row[2] == "1.000"] == ["| --curate"]
    assert rows[-1][1] == "1.000"


def test_the_benchmark_holds_back_whole_sites(tmp_path):
    for number in range(12):
        save(
            tmp_path / f"{number}.json",
            article() | {"crawled_url": f"https://{number // 2}.example/{number}"},
        )
    answers = save(tmp_path / "answers.json", {number: {"title": "Ponte"} for number in range(12)})
    counts = []
    for part in ("tuning", "held-back"):
        command = [sys.executable, BENCHMARK, tmp_path, answers, "--sites", part]
        counts.append(int(subprocess.check_output(command, text=True).split()[1]))
    assert sum(counts) == 12 and all(count and count % 2 == 0 for count in counts)


def test_without_curating_nothing_is_counted():
    body = convert_article(json.loads(LIGHTHOUSE.read_bytes()), Options(tidy=True)).body
    assert (body.blocks_dropped, body.blocks_added, body.changes) == (0, 0, ())
