"""A converted article, whose Markdown follows any change to its metadata."""

from dataclasses import KW_ONLY, InitVar, dataclass, replace
from typing import Any, NamedTuple
from warnings import warn

from article_md.body.choose import Body
from article_md.document.layout import lay_out
from article_md.metadata.resolve import Metadata
from article_md.model.options import Options
from article_md.model.text import one_line


class _Layout(NamedTuple):
    """A document's latest `markdown`, and the metadata `values` and `options` that gave it."""

    markdown: str
    values: list[Any]
    options: Options


@dataclass(frozen=True)
class Document:
    """One converted article: its `markdown`, its `metadata` and its `warnings` codes."""

    markdown: str
    metadata: Metadata
    warnings: tuple[str, ...]
    body: Body
    _: KW_ONLY
    # Not a field, so `replace` passes it on while `asdict` and comparisons leave it out.
    _layout: InitVar[Any] = None

    def __post_init__(self, _layout: _Layout | None) -> None:
        vars(self)["_layout"] = _layout


def _current_markdown(document: Document) -> str:
    """The Markdown, laid out again if the metadata has changed."""
    given: str = vars(document)["markdown"]
    layout: _Layout | None = vars(document).get("_layout")
    if layout is None or _values(document.metadata) == layout.values:
        return given
    body = document.body.converted.markdown
    current = lay_out(_on_one_line(document.metadata), body, layout.options)
    if given == layout.markdown:
        # Kept, so that a copy made by `replace` does not take it for one set by hand.
        layout = _Layout(current, _values(document.metadata), layout.options)
        vars(document).update(markdown=current, _layout=layout)
        return current
    if current not in given:
        warn("This markdown was set by hand, so it does not follow the metadata", stacklevel=2)
    return given


def _give_markdown(document: Document, markdown: str) -> None:
    vars(document)["markdown"] = markdown


# Added afterwards, so that dataclasses and pydantic still see an ordinary field.
Document.markdown = property(_current_markdown, _give_markdown)  # type: ignore[assignment]


def document_of(
    metadata: Metadata, warnings: tuple[str, ...], body: Body, options: Options
) -> Document:
    markdown = lay_out(metadata, body.converted.markdown, options)
    layout = _Layout(markdown, _values(metadata), options)
    return Document(markdown, metadata, warnings, body, _layout=layout)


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
