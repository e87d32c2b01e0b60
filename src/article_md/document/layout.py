"""Laying out an article with the template that the options name."""

import re

from article_md.document.front_matter import front_matter, split_front_matter
from article_md.document.standard import LABELS, SOURCE_LINE, labelled
from article_md.document.values import escape
from article_md.gfm.escape import destination
from article_md.model.addresses import address_id
from article_md.model.document import Content, Document
from article_md.model.options import OptionFile

_SOURCE_KEY = re.compile(r'^source: "(.*)"$', re.MULTILINE)


def lay_out(template: str | OptionFile, with_front_matter: bool, content: Content) -> str:
    # Imported late, so that the standard document does not load Jinja.
    if isinstance(template, OptionFile):
        from article_md.document.jinja import render_template

        text = render_template(template, content)
    elif template == "body":
        from article_md.document.hugo import hugo_page

        text = hugo_page(content.metadata, content.body, content.verdict)
    else:
        text = labelled(content.metadata, content.body, LABELS[template])
    if with_front_matter and not split_front_matter(text)[0]:
        text = f"{front_matter(content.metadata)}\n\n{text}"
    return text + "\n"


def source_in(text: str) -> str | None:
    """The address that a document in a built-in template names as its source."""
    source = SOURCE_LINE.search(text) or _SOURCE_KEY.search(split_front_matter(text)[0])
    return source[1].strip("<>") if source else None


def is_document_of(text: str, document: Document) -> bool:
    """Whether some text is a document of the same address, in this template or a built-in one."""
    if source := source_in(text):
        return address_id(source) in (document.article_id, document.address_id)
    # A user's template puts the address anywhere, or nowhere.
    address = document.metadata.original_url
    spellings = (address, destination(address), escape(address))
    lines = {line for line in document.markdown.split("\n") if any(s in line for s in spellings)}
    return not lines.isdisjoint(text.split("\n"))
