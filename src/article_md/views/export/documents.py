"""Finding an archive's documents, and getting each one's body back whatever the template."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

import pyarrow.compute as pc

from article_md import stages
from article_md.archive.catalog import Catalog
from article_md.archive.documents import read_document
from article_md.archive.history import History
from article_md.archive.identity import carried_along, has_files
from article_md.archive.protection import state_of
from article_md.archive.rows import Row, from_storable, parameters_of
from article_md.document.front_matter import split_front_matter
from article_md.gfm.render import render, text_of
from article_md.model.errors import ArticleError, RunError
from article_md.model.options import LoadedOptions, Options
from article_md.model.text import normalise_lines
from article_md.options import load_options

_RULE = b"\n\n---\n\n"
_LAYOUT_OPTIONS = {"template", "front_matter", "keep_field"}
_BODY_OPTIONS = {option.name for option in fields(Options)} - _LAYOUT_OPTIONS
BODY_COLUMNS = ["input_path", "output_sha256", "body_sha256", "body_start", "body_bytes"]


class UnusableError(Exception):
    """Why a document cannot be exported."""


class Text(NamedTuple):
    """A document's body. An edited one may have another `title` too."""

    body: str
    is_edited: bool = False
    title: str | None = None


class Documents:
    """One archive's documents, also if they have moved with the reports since its last run."""

    def __init__(self, catalog: Catalog, history: History) -> None:
        self._catalog = catalog
        self._history = history
        self._moves = {
            old: new
            for old in (catalog.head.output_dir, catalog.head.input_root)
            if (new := carried_along(old, catalog.head.report_dir, history.store.folder))
            and has_files(from_storable(new))
        }

    def path_now(self, path: str) -> str:
        for old, new in self._moves.items():
            if path.startswith(f"{old}/"):
                return new + path.removeprefix(old)
        return path

    def text_of(self, row: Row, even_if_missing: bool = False) -> Text:
        """The body whose digest the catalog has, or that of an edited document as it stands.

        Where the file does not give the body, its input is converted again.
        """
        content = read_document(self.path_now(row["output_path"]))
        document, fault = content or b"", "cannot be read" if content is None else "is missing"
        state = state_of(document, row["output_sha256"])
        if state == "edited":
            return _edited_text(document.decode("utf-8-sig", "replace"))
        if state == "absent" and content is not None and not even_if_missing:
            raise UnusableError(fault)
        for body in self._possible_bodies(document, row):
            if sha256(body).hexdigest() == row["body_sha256"]:
                return Text(body.decode())
        if state == "ours":  # a template has altered the body, and the input no longer gives it
            return Text(_edited_text(document.decode()).body)
        raise UnusableError(fault)

    def _possible_bodies(self, document: bytes, row: Row) -> Iterator[bytes]:
        if (start := row["body_start"]) is not None:
            yield document[start : start + row["body_bytes"]]
        yield document.partition(_RULE)[2].removesuffix(b"\n")  # older rows have no body_start
        source = from_storable(self.path_now(row["input_path"]))
        with suppress(ArticleError):
            loaded = stages.load(source)
            for options in self.options_used:
                if again := converted(loaded, options):
                    yield again.body.converted.markdown.encode()

    @cached_property
    def options_used(self) -> list[LoadedOptions]:
        """Each choice of options that the archive's runs have made, the latest first."""
        runs = self._history.runs(pc.field("archive_id") == self._catalog.archive_id)
        choices = dict.fromkeys(
            tuple(item for item in parameters_of(run).items() if item[0] in _BODY_OPTIONS)
            for run in reversed(runs)
        )
        used = []
        for choice in map(dict, choices):
            try:
                used.append(load_options(Options(**choice)))
            except RunError as error:  # the hosts that had no rules can do without the file
                self._history.warn(f"An earlier run had site rules. {error}".removesuffix("."))
                del choice["site_rules"]
                used.append(load_options(Options(**choice)))
        return used


def converted(loaded: stages.Loaded, options: LoadedOptions) -> stages.Document | None:
    """None if these options reject the article."""
    try:
        article = stages.validate(loaded, options)
        return stages.convert(article, stages.resolve(article, options), options)
    except ArticleError:
        return None


def _edited_text(document: str) -> Text:
    """What follows the front matter, and the header of a built-in template."""
    text = split_front_matter(normalise_lines(document))[1].lstrip("\n")
    header, rule, body = text.partition(_RULE.decode())
    if not rule or not header.startswith("# "):
        return Text(text.rstrip("\n"), is_edited=True)
    title = text_of(render(header.partition("\n")[0])).strip()
    return Text(body.strip("\n"), True, title)
