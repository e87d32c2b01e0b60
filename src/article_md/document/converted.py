"""A converted article, whose Markdown follows any change to its metadata."""

from dataclasses import InitVar, dataclass, replace
from typing import Any, NamedTuple
from warnings import warn

from article_md.body.choose import Body
from article_md.document.layout import lay_out
from article_md.metadata.resolve import Metadata
from article_md.options import Options
from article_md.text import one_line


class _Layout(NamedTuple):
    """A document's latest `markdown`, and the metadata `values` and `options` that gave it."""

    markdown: str
    values: list[Any]
    options: Options


class _CurrentMarkdown:
    """A field that is given like any other, but laid out again if the metadata has changed."""

    def __set__(self, document: "Document", markdown: str) -> None:
        vars(document)["markdown"] = markdown

    def __get__(self, document: "Document | None", _: type) -> str:
        if document is None:
            raise AttributeError("markdown")  # tells `dataclass` that there is no default
        given: str = vars(document)["markdown"]
        layout: _Layout | None = vars(document).get("_layout")
        if layout is None or _values(document.metadata) == layout.values:
            return given
        current = lay_out(
            _on_one_line(document.metadata), document.body.converted.markdown, layout.options
        )
        if given == layout.markdown:
            # Kept, so that a copy made by `replace` does not take it for one set by hand.
            layout = _Layout(current, _values(document.metadata), layout.options)
            vars(document).update(markdown=current, _layout=layout)
            return current
        if current not in given:
            warn("This markdown was set by hand, so it does not follow the metadata", stacklevel=2)
        return given


@dataclass(frozen=True)
class Document:
    """One converted article: its `markdown`, its `metadata` and its `warnings` codes."""

    markdown: _CurrentMarkdown = _CurrentMarkdown()
    metadata: Metadata  # type: ignore[misc]
    warnings: tuple[str, ...]  # type: ignore[misc]
    body: Body  # type: ignore[misc]
    # Not a field, so `replace` passes it on while `asdict` and comparisons leave it out.
    _layout: InitVar[_Layout | None] = None

    def __post_init__(self, _layout: _Layout | None) -> None:
        vars(self)["_layout"] = _layout


def document_of(
    metadata: Metadata, warnings: tuple[str, ...], body: Body, options: Options
) -> Document:
    markdown = lay_out(metadata, body.converted.markdown, options)
    layout = _Layout(markdown, _values(metadata), options)
    return Document(markdown, metadata, warnings, body, layout)


def _on_one_line(metadata: Metadata) -> Metadata:
    """A value from the user has met no cleaner, and a line end in it would break the layout."""
    values: dict[str, Any] = {}
    for name, value in vars(metadata).items():
        if isinstance(value, str):
            values[name] = one_line(value)
        elif isinstance(value, list | tuple):
            values[name] = [one_line(str(item)) for item in value]
    return replace(metadata, **values)


def _values(metadata: Metadata) -> list[Any]:
    return [value[:] if isinstance(value, list) else value for value in vars(metadata).values()]
