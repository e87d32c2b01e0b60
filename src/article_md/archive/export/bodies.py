"""Getting an article's body back out of its document, whatever the template."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields
from hashlib import sha256
from typing import Any

from article_md import stages, storage
from article_md.errors import ArticleError, RunError
from article_md.gfm.render import render, text_of
from article_md.options import Options
from article_md.report.rows import from_storable

_RULE = b"\n\n---\n\n"

Row = dict[str, Any]


class UnusableError(Exception):
    """Why a document cannot be exported."""


def body_of(row: Row, parameters: Callable[[], dict[str, Any]]) -> str:
    """The body whose digest the catalog has. `parameters` gives those of the run that made it."""
    address = from_storable(row["output_path"])
    try:
        document = storage.at(address).read(address)
    except FileNotFoundError:
        raise UnusableError("is missing") from None
    except OSError as error:
        if storage.is_transient(error) or storage.has_bad_credentials(error):
            raise RunError(f"Cannot read {address}: {storage.reason(error)}.") from None
        raise UnusableError(f"cannot be read ({storage.reason(error)})") from None
    if sha256(document).hexdigest() != row["output_sha256"]:
        raise UnusableError("has been edited")
    for body in _candidates(document, row, parameters):
        if sha256(body).hexdigest() == row["body_sha256"]:
            return body.decode()
    raise UnusableError("has a template that alters the body, and its input no longer gives it")


def _candidates(
    document: bytes, row: Row, parameters: Callable[[], dict[str, Any]]
) -> Iterator[bytes]:
    if (start := row["body_start"]) is not None:
        yield document[start : start + row["body_bytes"]]
    yield document.partition(_RULE)[2].removesuffix(b"\n")  # format version 1 has no body_start
    with suppress(ArticleError, RunError):
        names = {option.name for option in fields(Options)}
        options = Options(**{name: value for name, value in parameters().items() if name in names})
        article = stages.validate(stages.load(from_storable(row["input_path"])), options)
        again = stages.convert(article, stages.resolve(article, options), options)
        yield again.body.converted.markdown.encode()


def plain_text(markdown: str) -> str:
    """What a reader sees, with a line for each block or cell."""
    return "\n".join(line for line in text_of(render(markdown)).split("\n") if line.strip())
