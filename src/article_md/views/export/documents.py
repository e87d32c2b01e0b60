"""Getting each document's body back whatever the template, and its header if it was edited."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from hashlib import sha256
from typing import Any, NamedTuple

from article_md import stages, storage
from article_md.archive.documents import read_document
from article_md.archive.marker import carried_along
from article_md.archive.protection import digest_of, state_of, with_our_line_ends
from article_md.archive.reading import ReadArchive
from article_md.archive.rows import Row, from_storable
from article_md.document.reading import read_document_text
from article_md.engine.columns import METADATA_COLUMNS, of_metadata
from article_md.model.errors import ArticleError, RunError
from article_md.model.metadata import Metadata
from article_md.model.options import LoadedOptions, Options
from article_md.options import load_options

_RULE = b"\n\n---\n\n"
_LAYOUT_OPTIONS = {"template", "front_matter", "keep_field"}
# What is stored never names code to run.
_BODY_OPTIONS = {option.name for option in fields(Options)} - _LAYOUT_OPTIONS - {"step"}
BODY_COLUMNS = [
    *("input_path", "output_name", "output_sha256", "edited_sha256", "options"),
    *("body_sha256", "body_start", "body_bytes", *METADATA_COLUMNS),
]


class UnusableError(Exception):
    """Why a document cannot be exported."""


class Text(NamedTuple):
    """A document's body. An edited one has its digest, and the `columns` that its header gives."""

    body: str
    edited_sha256: str | None = None
    columns: Row = {}  # noqa: RUF012


class Documents:
    def __init__(self, archive: ReadArchive) -> None:
        self._archive = archive
        self._head = head = archive.catalog.head
        self._options: dict[str, LoadedOptions] = {}
        self._root = from_storable(head.input_root)
        self._root_now = self._carried(head.input_root)

    def input_of(self, row: Row) -> str:
        """Where an input is, also if it has moved with the reports since the last run."""
        return self._below_root(from_storable(row["input_path"]))

    def root_of(self, row: Row) -> str:
        return self._below_root(from_storable(row["input_root"]))

    def text_of(self, row: Row, even_if_missing: bool = False) -> Text:
        """The body whose digest the catalog has, or that of an edited document as it stands.

        Where the file does not give the body, its input is converted again.
        """
        catalog, name = self._archive.catalog, row["output_name"]
        content = read_document(catalog.address_of(name))
        document = with_our_line_ends(content or b"")
        fault = "cannot be read" if content is None else "is missing"
        state = state_of(document, row["output_sha256"])
        if state == "edited" and not row["edited_sha256"]:  # or a backup has been restored
            state = state_of(
                document, row["output_sha256"], catalog.earlier_digests([name]).get(name, ())
            )
        if state == "absent" and content is not None and not even_if_missing:
            raise UnusableError(fault)
        for body in self._possible_bodies(document, row) if state != "edited" else ():
            if sha256(body).hexdigest() == row["body_sha256"]:
                # Another archive's takedown may have cleared the catalog's metadata.
                return Text(
                    body.decode(), None, {} if row["title"] else _read(document, row).columns
                )
        if state == "absent":
            raise UnusableError(fault)
        # With a current one, a template has altered the body, and the input no longer gives it.
        return Text(_read(document, row).body) if state == "current" else _read(document, row)

    def options_of(self, row: Row) -> LoadedOptions:
        """The options that shaped a document's body."""
        if (spelt := row["options"] or "") not in self._options:
            given = (option.partition("=") for option in spelt.split(","))
            chosen: dict[str, Any] = {n: v or True for n, _, v in given if n in _BODY_OPTIONS}
            rules = self._head.options.get("site_rules")
            try:
                loaded = load_options(Options(**chosen, site_rules=rules and self._carried(rules)))
            except RunError as error:  # the hosts that had no rules can do without the file
                self._archive.warn(f"An earlier run had site rules. {error}".removesuffix("."))
                loaded = load_options(Options(**chosen))
            self._options[spelt] = loaded
        return self._options[spelt]

    def _possible_bodies(self, document: bytes, row: Row) -> Iterator[bytes]:
        if (start := row["body_start"]) is not None:
            yield document[start : start + row["body_bytes"]]
        yield document.partition(_RULE)[2].removesuffix(b"\n")  # older rows have no body_start
        with suppress(ArticleError):
            if again := converted(stages.load(self.input_of(row)), self.options_of(row)):
                yield again.body.converted.markdown.encode()

    def _below_root(self, path: str) -> str:
        is_below = f"{path}/".startswith(f"{self._root}/")
        return self._root_now + path.removeprefix(self._root) if is_below else path

    def _carried(self, path: str) -> str:
        last, now = self._head.report_dir, self._archive.catalog.store.folder
        moved = carried_along(path, last, now) if from_storable(last) != now else None
        if moved and (
            storage.at(moved).is_folder(moved) or storage.at(moved).is_readable_file(moved)
        ):
            return moved
        return from_storable(path)


def converted(loaded: stages.Loaded, options: LoadedOptions) -> stages.Document | None:
    """None if these options reject the article."""
    try:
        article = stages.validate(loaded, options)
        return stages.convert(article, stages.resolve(article, options), options)
    except ArticleError:
        return None


def _read(document: bytes, row: Row) -> Text:
    """A document as it stands. One that has lost its title or its source keeps the catalog's."""
    known = {name: row[name] for name in METADATA_COLUMNS if row[name] is not None}
    header, body = read_document_text(document.decode(errors="replace"), known=known)
    required = {name: header.get(name) or row[name] or "" for name in ("title", "original_url")}
    values: Row = known | header | required
    columns: Row = dict(of_metadata(Metadata(**values)))
    if "publish_date" in header:
        columns = {"published_at": None, "published_date": None} | columns
    del columns["field_sources"]
    columns.pop("publish_date", None)
    return Text(body, digest_of(document), columns)
