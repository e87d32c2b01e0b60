"""One article under review: its live document, its other versions, and its rules."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import cast

import pyarrow.compute as pc

from article_md import stages
from article_md.archive import versions
from article_md.archive.crawls import crawl_of
from article_md.archive.input_state import is_live
from article_md.archive.protection import body_in
from article_md.archive.rows import Row
from article_md.archive.schema import rows_of
from article_md.metadata.dates import read_date
from article_md.metadata.priority import RULES
from article_md.model.document import Document
from article_md.model.errors import ArticleError
from article_md.model.options import Extractor, LoadedOptions
from article_md.model.rules import rules_of
from article_md.review.desk import Reading
from article_md.views.export.documents import Text, UnusableError, converted

_MAX_INPUT_BYTES = 2 * 2**20  # this process has no time limit, as a run's workers do
_MOST_VERSIONS = 20


class NotFoundError(Exception):
    """The archive has no such article."""


class Article:
    """An article and its rows in the catalog. `known` is the live document's, if `is_live`.

    `inputs` has the row of every input at its address, which its rules reach too.
    """

    def __init__(self, reading: Reading, name: str, article_id: str = "") -> None:
        self.reading, table = reading, reading.catalog.inputs
        named = table.get([name]).get(name)
        is_own = pc.field("page_id") == named["page_id"] if named and named["page_id"] else None
        if is_own is None:
            is_own = (pc.field("article_id") == article_id) | (pc.field("address_id") == article_id)
        self.inputs = rows_of(table.whole_rows(is_own))
        if not self.inputs:
            raise NotFoundError
        article_id = named["article_id"] if named else article_id
        self.known = max(
            self.inputs,
            key=lambda e: (is_live(e), e["article_id"] == article_id, e["input_name"] == name),
        )
        self.is_live = is_live(self.known)
        self.rules = rules_of(reading.rules, self.known)

    @property
    def others(self) -> list[Row]:
        """The other live documents at its address."""
        return [known for known in self.inputs if is_live(known) and known is not self.known]

    @property
    def tables(self) -> list[str]:
        """The names of its tables of rules. A new decision goes in the first, which may be new."""
        ids = [self.known["page_id"], *(known["address_id"] for known in self.inputs)]
        written = filter(None, map(self.reading.rules.article_tables.get, ids))
        own = (e["original_url"] for e in self.inputs if e["address_id"] == e["page_id"])
        address = next(filter(None, own), self.known["original_url"])
        return list(dict.fromkeys(written)) or [address]

    @cached_property
    def text(self) -> Text | None:
        """The live document as it stands. None if it is missing."""
        with suppress(UnusableError):
            return self.reading.documents.text_of(self.known) if self.is_live else None
        return None

    @property
    def obstacle(self) -> str:
        """Why the document cannot be made again, as a correction needs. Empty if it can."""
        if self.text and self.text.edited_sha256:
            return "Somebody has edited its file, and no run replaces an edit."
        if self._source is None:
            return "The crawl that gave it is gone, or has been overwritten."
        return ""

    @cached_property
    def kept(self) -> list[Row]:
        """Its versions that are not live, the latest first, each with its `body`."""
        catalog, known = self.reading.catalog, self.known
        is_own = (pc.field("page_id") == known["page_id"]) & versions.IS_KEPT_CRAWL
        notes = rows_of(catalog.past.whole_rows(is_own))
        if "newest_per_url" in catalog.head.options:
            of_others = {other["article_id"] for other in self.others}
            notes = [note for note in notes if note["article_id"] not in of_others]
        else:
            notes = [note for note in notes if note["input_name"] == known["input_name"]]
        live = {each["version"] for each in self.inputs if is_live(each)}
        notes = [note for note in notes if note["version"] not in live]
        notes.sort(key=lambda note: crawl_of(note).order, reverse=True)
        rows = filter(None, (versions.load(catalog, note) for note in notes[:_MOST_VERSIONS]))
        return [row | self._about(row) for row in rows]

    def converted(self, extractor: str | None = None) -> Document | None:
        """Its input converted now, which tells what was dropped, or what another extractor has."""
        options = self.reading.options
        if extractor:
            chosen = replace(options.options, extractor=cast(Extractor, extractor))
            options = LoadedOptions(chosen, options.template, options.rules, options.steps)
        return converted(self._loaded, options) if self._loaded else None

    def dates(self) -> dict[str, str]:
        """Each date that the input gives, with its first source."""
        found: dict[str, str] = {}
        with suppress(ArticleError):
            if self._loaded:
                article = stages.validate(self._loaded, self.reading.options)
                for source in RULES["publish_date"].sources_for(article.selected):
                    text = article.text(source)
                    if date := read_date(text, self.rules.date_order, self.rules.zone):
                        found.setdefault(date, source.partition(".")[0])
        return found

    def _about(self, version: Row) -> Row:
        content, start = version["markdown"].encode(), version["body_start"]
        return {
            "body": body_in(content, start, version["body_bytes"]),
            "is_later": _when(version) > _when(self.known),
            "is_dismissed": version["version"] in self.rules.dismissed,
        }

    @cached_property
    def _source(self) -> Row | None:
        """The row of an input that gives the live version."""
        same = (known for known in self.inputs if known["version"] == self.known["version"])
        usable = (e for e in same if e["status"] in ("converted", "superseded"))
        return next((known for known in usable if not known["error_code"]), None)

    @cached_property
    def _loaded(self) -> stages.Loaded | None:
        if (source := self._source) and (source["input_bytes"] or 0) <= _MAX_INPUT_BYTES:
            with suppress(ArticleError):
                return stages.load(self.reading.documents.input_of(source))
        return None


def _when(crawl: Row) -> tuple[object, ...]:
    return crawl_of(crawl).order[:2]
