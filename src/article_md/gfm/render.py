"""What a reader sees when Markdown is rendered."""

import re

# comrak follows GitHub's own parser. That parser's binding, cmarkgfm, never frees a document.
import comrak

_EXTENSIONS, _GITHUB = comrak.ExtensionOptions(), comrak.ExtensionOptions()
_EXTENSIONS.table = _EXTENSIONS.strikethrough = _EXTENSIONS.tasklist = True
_GITHUB.table = _GITHUB.strikethrough = _GITHUB.tasklist = True
_GITHUB.autolink = _GITHUB.footnotes = True
_KEEP_HTML = comrak.RenderOptions()
_KEEP_HTML.unsafe_ = True
_POSITIONS = comrak.RenderOptions()
_POSITIONS.unsafe_ = _POSITIONS.sourcepos = True
_TAG = re.compile(r"<[^>]*+>")
_ENTITIES = (("&quot;", '"'), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"))  # all that it writes


def render(markdown: str) -> str:
    return comrak.render_markdown(
        markdown, extension_options=_EXTENSIONS, render_options=_KEEP_HTML
    )


def render_with_positions(markdown: str) -> str:
    """The HTML, with a `data-sourcepos` on each element that gives its line in the Markdown."""
    return comrak.render_markdown(
        markdown, extension_options=_EXTENSIONS, render_options=_POSITIONS
    )


def render_as_github(markdown: str) -> str:
    """The HTML as GitHub makes it, with bare addresses as links, and with footnotes."""
    return comrak.render_markdown(markdown, extension_options=_GITHUB, render_options=_KEEP_HTML)


def text_of(page: str) -> str:
    # The renderer puts a line end between blocks, so only a cell's <br> needs a space.
    text = _TAG.sub("", page.replace("<br>", " "))
    for entity, character in _ENTITIES:
        if "&" in text:
            text = text.replace(entity, character)
    return text
