"""The layout of the Markdown document."""

import re

from article_md.front_matter import front_matter
from article_md.gfm.autolinks import fence_addresses
from article_md.gfm.draft import draft_text
from article_md.gfm.escape import destination, finish_heading, finish_paragraph, paragraph
from article_md.metadata.resolve import Metadata
from article_md.options import Options

_SOURCE_LINE = re.compile(rb"^\*\*Fonte original:\*\* .*\]\((.*)\)$", re.MULTILINE)


def lay_out(metadata: Metadata, body: str, options: Options) -> str:
    parts = (
        front_matter(metadata) if options.front_matter else None,
        fence_addresses("# " + finish_heading(draft_text(metadata.title))),
        metadata.subtitle and fence_addresses(paragraph(metadata.subtitle)),
        fence_addresses(_labels(metadata)),
        metadata.top_image and f"![Imagem principal]({destination(metadata.top_image)})",
        "---",
        body,
    )
    return "\n\n".join(part for part in parts if part) + "\n"


def _labels(metadata: Metadata) -> str:
    values = {
        "Autor": ", ".join(metadata.authors),
        "Publicado em": metadata.publish_date,
        "Site": metadata.site_name,
        "Categoria": ", ".join(metadata.categories),
        "Tags": ", ".join(metadata.tags),
        "Palavras-chave": ", ".join(metadata.keywords),
        "Idioma": metadata.language,
    }
    lines = [f"**{label}:** {draft_text(value)}" for label, value in values.items() if value]
    url = metadata.original_url
    lines.append(f"**Fonte original:** [{draft_text(url)}]({destination(url)})")
    # The lines are one paragraph, so syntax could start in one value and end in another.
    return finish_paragraph("  \n".join(lines))


def source_of(document: bytes) -> bytes | None:
    """The original address that a written document names."""
    match = _SOURCE_LINE.search(document)
    return match[1] if match else None
