"""Text that only looks like junk stays, and junk goes, whichever words either uses."""

import re

import pytest

from support.articles import URL
from support.curating import OTHER_STORY, STORY, TITLE, amid, curated
from support.reading import render

NAMED = [
    *STORY[:2],
    "A obra foi dirigida por Benedita Alvarim, que cresceu junto ao rio.",
    *STORY[2:],
]
CHORUS = "Passa a ponte, passa o rio, que do outro lado há sempre quem nos venha esperar"
ANSWER = "Alvarim: Isso depende do orçamento do próximo ano, e eu não quero prometer o que não sei."


def shown(blocks, by="tnr", others=STORY):
    """The curated text when the extractors with these initials have the blocks."""
    html = [render(block).strip() for block in blocks]
    extractions = [(blocks if one == "t" else html) if one in by else others for one in "tnr"]
    return " ".join(curated(*extractions).body.converted.text.split())


def text_of(blocks):
    return " ".join(re.sub(r"<[^>]*>", "", render("\n\n".join(blocks))).split())


@pytest.mark.parametrize(
    "blocks",
    [
        ["Correção: a nossa newsletter de ontem dizia dez meses. Foram oito."],
        ["A assinatura mensal dos autocarros fica grátis para assinantes do passe, no nosso vale."],
        ["Os painéis da ponte pedem consentimento para cookies, mas você pode recusar."],
        ["Assinantes da newsletter da junta souberam da reabertura dois dias antes dos outros."],
        ["Sign up sheets for the volunteers' newsletter hung on both ends of the old bridge."],
        ["Compartilhe foi o nome dado ao programa de boleias que nasceu durante as obras."],
        ["Na placa antiga lê-se ainda a marca da fundição e uma linha gasta, © 1931, em latão."],
        ["Maio de 2025: a ponte fecha", "Janeiro de 2026: o tabuleiro fica pronto"],
        ["Jornal: Foi difícil?", "Veja: Muito.", "Jornal: E agora?", "Veja: Descanso."],
        ["Jornal: Haverá portagem?", ANSWER, "Jornal: E uma ciclovia?", ANSWER],
        [
            "Cantou-se assim:",
            CHORUS,
            "Lá vem o barco do sal",
            CHORUS,
            "Lá vai a luz do cais",
            CHORUS,
        ],
        ["> Segundo ela, a estrutura não aguenta agora veículos de quarenta toneladas."],
        [
            "## Comentários",
            "Os comentários dos técnicos ao projeto ocupam quarenta páginas do processo.",
        ],
        ["## AD 410", "O primeiro vau conhecido ficava duzentos metros a jusante do sítio atual."],
    ],
)
@pytest.mark.parametrize("place", [0, 2, 5])
def test_what_every_extraction_has_stays_wherever_it_stands(blocks, place):
    whole = [*STORY[:place], *blocks, *STORY[place:]]
    assert shown(whole) == text_of(whole)


@pytest.mark.parametrize(
    "whole",
    [
        ["Durante anos, Benedita Alvarim sonhou com rebites todas as noites, sem exceção.", *NAMED],
        [*NAMED, "Cansada, Alvarim pousou o capacete e foi finalmente dormir umas horas."],
        [
            *NAMED[:4],
            "Em menina, Alvarim vendia tremoços aos pescadores nas tardes quentes.",
            *NAMED[4:],
        ],
        [*NAMED, "“Valeu cada noite mal dormida e cada discussão”, desabafou ela, já de saída."],
        [*NAMED, "Nota da redação: quem assina este texto mora num dos prédios expropriados."],
    ],
)
@pytest.mark.parametrize("by", ["t", "tr", "tn"])
def test_prose_that_carries_the_story_on_needs_no_majority(whole, by):
    assert shown(whole, by, NAMED) == text_of(whole)


@pytest.mark.parametrize(
    ("mark", "notes"),
    [
        (" [1]", ["### Fontes", "1. Ata de março.\n2. Ofício de abril."]),
        ("¹", ["¹ Ata de março."]),
        (" [1]", ["[1] Ata de março."]),
    ],
)
def test_footnotes_follow_their_marks(mark, notes):
    marked = [STORY[0], STORY[1] + mark, *STORY[2:]]
    assert shown([*marked, *notes], "t", marked) == text_of([*marked, *notes])


@pytest.mark.parametrize("by", ["tnr", "tr", "t"])
def test_a_live_blog_keeps_all_its_times(by):
    whole = [line for hour, text in enumerate(STORY, 10) for line in (f"{hour}:30", text)]
    assert shown(whole, by).startswith(text_of(whole[:6]))


@pytest.mark.parametrize("by", ["tn", "tr", "nr"])
def test_a_linked_sentence_that_two_extractions_have_stays(by):
    whole = amid(
        "[O tribunal já tinha condenado o empreiteiro pelo atraso.](https://example.org/b)"
    )
    assert shown(whole, by) == text_of(whole)


@pytest.mark.parametrize(
    ("by", "blocks"),
    [
        ("tnr", ["Assine a newsletter do jornal e comece o dia a saber o que se passa no vale."]),
        (
            "tnr",
            ["Gostou? Receba a nossa newsletter todas as sextas-feiras, sem pagar nada por isso."],
        ),
        ("tnr", ["Subscribe to continue reading this story and everything else from the valley."]),
        ("tnr", ["Este artículo es solo para suscriptores."]),
        ("tnr", [r"\_\_\_", "Este artículo es solo para suscriptores."]),
        ("tnr", [f"O post [{TITLE}]({URL}) apareceu primeiro em Voz Serrana."]),
        ("tnr", [f"Der Beitrag {TITLE} erschien zuerst auf Talbote."]),
        ("tnr", ["Veja também: [Feira abre no sábado](https://example.org/feira)"]),
        (
            "tnr",
            ["## Mais notícias", "- Feira abre no sábado\n- Clube vence\n- Escola ganha horta"],
        ),
        (
            "tr",
            [
                "## Pelo concelho",
                "- Feira abre no sábado\n- Clube vence fora\n- Escola ganha horta",
            ],
        ),
        ("tr", ["## Clube da terra vence no domingo", "Por Eva Teste", *OTHER_STORY]),
        ("tr", ["# Clube da terra vence no domingo à chuva", *OTHER_STORY]),
        ("tnr", ["# Clube da terra vence no domingo", "Por Eva Teste | 2 de maio", *OTHER_STORY]),
        (
            "t",
            [
                "### Deixe um comentário",
                "zeca41 disse:",
                "A ponte velha ficou bonita, mas a minha rua continua cheia de buracos.",
            ],
        ),
        (
            "t",
            [
                "zeca41 disse:",
                "Tanto dinheiro gasto e a minha rua continua cheia de buracos, que vergonha.",
            ],
        ),
    ],
)
def test_what_follows_the_article_goes(by, blocks):
    assert shown([*STORY, *blocks], by) == text_of(STORY)


@pytest.mark.parametrize(
    "blocks",
    [
        ["### Privacidade", "Este sítio guarda cookies para medir as visitas.", "Aceitar Recusar"],
        ["Usamos cookies nossos e de terceiros para que a navegação seja melhor para você.", "OK"],
        ["Publicado em 3 de maio de 2026"],
        ["- Feira abre no sábado com produtos da época\n- Clube vence fora\n- Escola ganha horta"],
    ],
)
@pytest.mark.parametrize("by", ["t", "r", "tr"])
def test_what_comes_before_the_article_goes(blocks, by):
    assert shown([*blocks, *STORY], by) == text_of(STORY)


def test_a_teaser_takes_its_byline_with_it():
    teaser = ["[Feira abre no sábado](https://example.org/feira)", "Eva Teste"]
    assert shown(amid(*teaser), "tr") == text_of(STORY)


def test_a_second_copy_of_the_article_goes():
    story = [f"{line} {line[::-1]} {line.upper()}" for line in STORY]
    assert shown([*story, *story]) == text_of(story)


def test_the_headline_outvotes_two_extractions_of_another_story():
    other = ["Junto à ponte, um pescador apanhou ontem uma carpa de doze quilos.", *OTHER_STORY * 2]
    assert shown(STORY, "t", other) == text_of(STORY)


@pytest.mark.parametrize("quotation", ["'Valeu a pena', disse ela.", "“Valeu a pena.”"])
def test_a_short_closing_quotation_stays(quotation):
    assert shown([*STORY, quotation], "tr") == text_of([*STORY, quotation])


def test_closing_links_go_with_their_dates():
    links = [
        f"[Feira de {day} abre com produtos da época](https://example.org/{day}) - 2 de maio"
        for day in ("sábado", "domingo")
    ]
    assert shown([*STORY, *links]) == text_of(STORY)


def test_illustrated_steps_that_one_extraction_has_stay():
    steps = "\n".join(
        f"{n}. O pilar {n} foi picado, armado e betonado de novo. ![](https://example.org/{n}.jpg)"
        for n in (1, 2, 3)
    )
    assert shown(amid(steps), "t") == text_of(amid(steps))


def test_a_row_of_teasers_with_thumbnails_goes():
    row = "\n".join(
        f"- ![](https://example.org/{n}.jpg) A ponte velha reabriu, e as obras no tabuleiro {n}"
        for n in "abc"
    )
    assert shown([*STORY, "## A ponte velha", row], "t") == text_of(STORY)


@pytest.mark.parametrize(("by", "is_standfirst"), [("t", True), ("tr", False)])
def test_a_standfirst_is_the_subtitle_and_a_lead_is_the_body(by, is_standfirst):
    summary = "A travessia do rio volta a fazer-se pela ponte velha, a pé e de carro."
    whole = [summary, *STORY]
    document = curated(*(whole if one in by else STORY for one in "tnr"), description=summary)
    assert document.markdown.count(summary) == 1
    assert (document.metadata.subtitle == summary) == is_standfirst
