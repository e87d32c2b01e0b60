"""The `standard` and `english` templates: a title, labelled metadata, a rule and the body."""

import re

from article_md.gfm.autolinks import fence_addresses
from article_md.gfm.draft import draft_text
from article_md.gfm.escape import destination, finish_heading, finish_paragraph, paragraph
from article_md.model.metadata import Metadata

_LABELLED = ("authors", "publish_date", "site_name", "categories", "tags", "keywords", "language")
LABELS = {
    "standard": {
        "authors": "Autor",
        "publish_date": "Publicado em",
        "site_name": "Site",
        "categories": "Categoria",
        "tags": "Tags",
        "keywords": "Palavras-chave",
        "language": "Idioma",
        "original_url": "Fonte original",
        "top_image": "Imagem principal",
    },
    "english": {
        "authors": "Author",
        "publish_date": "Published",
        "site_name": "Site",
        "categories": "Category",
        "tags": "Tags",
        "keywords": "Keywords",
        "language": "Language",
        "original_url": "Original source",
        "top_image": "Main image",
    },
}
_SOURCE_LABELS = "|".join(labels["original_url"] for labels in LABELS.values())
SOURCE_LINE = re.compile(rf"^\*\*(?:{_SOURCE_LABELS}):\*\* .*\]\((.*)\)$", re.MULTILINE)


def labelled(metadata: Metadata, body: str, labels: dict[str, str]) -> str:
    parts = (
        fence_addresses("# " + finish_heading(draft_text(metadata.title))),
        metadata.subtitle and fence_addresses(paragraph(metadata.subtitle)),
        fence_addresses(_label_lines(metadata, labels)),
        metadata.top_image and f"![{labels['top_image']}]({destination(metadata.top_image)})",
        "---",
        body,
    )
    return "\n\n".join(part for part in parts if part)


def _label_lines(metadata: Metadata, labels: dict[str, str]) -> str:
    lines = []
    for field in _LABELLED:
        if value := getattr(metadata, field):
            text = value if isinstance(value, str) else ", ".join(value)
            lines.append(f"**{labels[field]}:** {draft_text(text)}")
    url = metadata.original_url
    lines.append(f"**{labels['original_url']}:** [{draft_text(url)}]({destination(url)})")
    # The lines are one paragraph, so syntax could start in one value and end in another.
    return finish_paragraph("  \n".join(lines))
