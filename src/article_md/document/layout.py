"""Laying out an article with the template that the options name."""

from article_md.document.front_matter import front_matter, split_front_matter
from article_md.document.standard import LABELS, SOURCE_LINE, labelled
from article_md.document.values import escape
from article_md.gfm.escape import destination
from article_md.model.document import Content
from article_md.model.options import OptionFile
from article_md.model.tracking import without_tracking


def lay_out(template: str | OptionFile, with_front_matter: bool, content: Content) -> str:
    # Imported late, so that the standard document does not load Jinja.
    if isinstance(template, OptionFile):
        from article_md.document.jinja import render_template

        text = render_template(template, content)
    elif template == "body":
        from article_md.document.hugo import hugo_page

        text = hugo_page(content.metadata, content.body)
    else:
        text = labelled(content.metadata, content.body, LABELS[template])
    if with_front_matter and not split_front_matter(text)[0]:
        text = f"{front_matter(content.metadata)}\n\n{text}"
    return text + "\n"


def has_other_source(existing: bytes, document: bytes, address: str) -> bool:
    """Whether an existing file is not from `address`, as the document that replaces it is."""
    old, new = SOURCE_LINE.search(existing), SOURCE_LINE.search(document)
    if old and new:
        return _page(old[1]) != _page(new[1])
    if old or new:  # the template has changed, and the other may show no address
        return False
    # Other templates put the address anywhere, or nowhere.
    address = without_tracking(address)
    spellings = [text.encode() for text in (address, destination(address), escape(address))]
    return any(s in document for s in spellings) and not any(s in existing for s in spellings)


def _page(address: bytes) -> str:
    return without_tracking(address.decode(errors="replace"))
