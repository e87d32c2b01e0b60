"""One story as three extractors might give it."""

import re

from article_md import Options, convert_article
from support.articles import URL
from support.bodies import body_of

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


def as_html(blocks):
    return "".join(block if block.startswith("<") else f"<p>{block}</p>" for block in blocks)


def as_text(blocks):
    return "\n".join(re.sub(r"<[^>]*>|!\[.*\)|\(http[^)]*\)", "", block) for block in blocks)


def curated(
    trafilatura=STORY,
    newspaper4k=STORY,
    readability=STORY,
    top_image=None,
    author=None,
    description=None,
    **options,
):
    data = {"selected_extractor": "newspaper4k", "crawled_url": URL, "page_title": TITLE}
    if trafilatura is not None:
        data["trafilatura"] = {"markdown": "\n\n".join(trafilatura), "text": as_text(trafilatura)}
    if newspaper4k is not None:
        fields = {"article_html": as_html(newspaper4k), "text": as_text(newspaper4k)}
        data["newspaper4k"] = fields | {
            "top_image": top_image,
            "meta_description": description,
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
