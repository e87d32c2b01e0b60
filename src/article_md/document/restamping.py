"""Changing a document's id or verdict where its template shows them, with no need of its input."""

from collections.abc import Callable

from article_md.model.document import Content

# Stands for the body, which may be any template's own by now. No filter changes figures.
_BODY = "80417265390148"


def restamped(text: str, lay_out: Callable[[Content], str], old: Content, new: Content) -> str:
    """The text with what surrounds its body laid out again. In another layout, it is unchanged."""
    (old_top, _, old_end), (new_top, _, new_end) = (
        lay_out(content._replace(body=_BODY)).partition(_BODY) for content in (old, new)
    )
    if old_top != new_top and text.startswith(old_top):
        text = new_top + text.removeprefix(old_top)
    if old_end != new_end and text.endswith(old_end):
        text = text.removesuffix(old_end) + new_end
    return text
