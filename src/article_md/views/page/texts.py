"""A document's text for review: converted again to show what was changed, or else from disk."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from hashlib import sha256

from article_md import stages
from article_md.archive.rows import Row
from article_md.gfm.render import render_as_github
from article_md.metadata.dates import read_date
from article_md.metadata.priority import RULES
from article_md.model.document import Document
from article_md.model.errors import ArticleError, RunError
from article_md.model.options import EXTRACTORS, LoadedOptions
from article_md.views.export.documents import (
    BODY_COLUMNS,
    Documents,
    Text,
    UnusableError,
    converted,
)
from article_md.views.page.wording import cut

TEXT_COLUMNS = [
    *BODY_COLUMNS,
    *("status", "input_bytes", "input_sha256", "output_path", "body_extractor", "word_count"),
    "published_date",
]
# So that no one article takes the room or the time of all the others.
_MAX_CHARACTERS, _MAX_CHANGES, _MAX_INPUT_BYTES = 100_000, 200, 2 * 2**20


def texts_of(row: Row, documents: Documents) -> Row:
    """The `versions` of a catalog row's text, its own first, and a `note` if that is from disk."""
    try:
        stored = documents.text_of(row)
    except (UnusableError, RunError):
        stored = None
    if stored and stored.edited_sha256:
        return _from_disk(row, stored, "Somebody has edited it.")
    if row["status"] != "converted":
        return _from_disk(row, stored, "Its input is gone or fails.")
    loaded = _load(documents.input_of(row), row)
    if loaded is None:
        return _from_disk(row, stored, "Its input is gone, has changed or is very large.")
    document = converted(loaded, options := documents.options_of(row))
    body = document.body.converted.markdown if document else ""
    if document and sha256(body.encode()).hexdigest() == row["body_sha256"]:
        versions = [document, *_alternatives(loaded, options, document)]
        dates = _dates(loaded, options) if "doubtful_date" in document.warnings else []
        return {"versions": list(map(_version, versions)), "dates": dates, "note": ""}
    return _from_disk(row, stored, "The rules or the converter have changed since its run.")


def _load(address: str, row: Row) -> stages.Loaded | None:
    if (row["input_bytes"] or 0) <= _MAX_INPUT_BYTES:
        with suppress(ArticleError):
            loaded = stages.load(address)
            if loaded.facts["input_sha256"] == row["input_sha256"]:
                return loaded
    return None


def _alternatives(loaded: stages.Loaded, used: LoadedOptions, own: Document) -> Iterator[Document]:
    """What a rule that names each other extractor would give."""
    if used.options.extractor:  # it would outrank the rule
        return
    for name in EXTRACTORS:
        if name != own.body.extractor:
            options = replace(used.options, extractor=name)
            other = converted(loaded, LoadedOptions(options, used.template, used.rules))
            if other and other.body.extractor == name:
                yield other


def _dates(loaded: stages.Loaded, options: LoadedOptions) -> list[tuple[str, str]]:
    """Each source of the date, with what it says."""
    article = stages.validate(loaded, options)
    return [
        (source.partition(".")[0], date)
        for source in RULES["publish_date"].sources_for(article.selected)
        if (date := read_date(article.text(source), article.rules.date_order, article.rules.zone))
    ]


def _version(document: Document) -> Row:
    body, metadata = document.body, document.metadata
    changes = body.changes[:_MAX_CHANGES]
    return {
        "extractor": body.extractor,
        "title": cut(metadata.title),
        "subtitle": cut(metadata.subtitle),
        "authors": cut(", ".join(metadata.authors)),
        "date": metadata.publish_date,
        "words": body.converted.word_count,
        "html": render_as_github(_shortened(body.converted.markdown)),
        "changes": [asdict(change) | {"text": cut(change.text, 2_000)} for change in changes],
    }


def _from_disk(row: Row, stored: Text | None, why: str) -> Row:
    row = row | stored.columns if stored else row
    version = {
        "extractor": row["body_extractor"],
        "title": cut(row["title"]),
        "subtitle": cut(row["subtitle"]),
        "authors": cut(", ".join(row["authors"] or ())),
        "date": row["published_date"] and row["published_date"].isoformat(),
        "words": row["word_count"],
        "changes": [],
    }
    if stored is None:
        return {"versions": [version], "dates": [], "note": f"{why} The document cannot be read."}
    text = _shortened(stored.body)
    version |= {"source": text} if stored.edited_sha256 else {"html": render_as_github(text)}
    return {"versions": [version], "dates": [], "note": f"{why} This is the document on disk."}


def _shortened(markdown: str) -> str:
    if len(markdown) <= _MAX_CHARACTERS:
        return markdown
    return f"{markdown[:_MAX_CHARACTERS]}…\n\n(The rest is too long for this page.)"
