"""The documents that were replaced or held back, kept whole in `versions/`.

The catalog's `past` says which file holds each, so a night reads none of the others.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha256

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.crawls import crawl_of, facts_of
from article_md.archive.rows import SCHEMA_VERSION, Row, RunRow
from article_md.archive.schema import SCHEMAS, mask, table_of
from article_md.archive.store import DamagedFileError, MissingFileError, ReportStore, Warn, encoded

HEADER = ("version", "subtitle", "authors", "published_date")
# The rows of `past` that tell of a kept crawl, and not of an edited or unknown file.
IS_KEPT_CRAWL = pc.field("kept_in").is_valid() & pc.field("word_count").is_valid()
_UNKNOWN = dict.fromkeys(("title", "warnings", "word_count", "page_id", "basis"))
_OF_LAST_CRAWL = ("last_crawled_at", "last_modified_at", "is_chosen")
_NOTED = (
    *("article_id", "page_id", "version", "input_name", "crawled_at", "word_count", "basis"),
    *("text_signature", "first_seen_sequence", "first_seen_line", *_OF_LAST_CRAWL),
)


def version_from(crawl: Row, content: bytes, reason: str) -> Row:
    """A row of `versions`, from a document and the columns of the crawl that gave it."""
    return (
        _UNKNOWN | crawl | {"markdown": content.decode(errors="backslashreplace"), "reason": reason}
    )


def reads_the_same(one: Row, other: Row) -> bool:
    """Whether two crawls have one version and one header, so that keeping either is enough."""
    return bool(one["version"]) and all((one[n] or None) == (other.get(n) or None) for n in HEADER)


def keep(catalog: Catalog, versions: Iterable[Row], run: RunRow) -> None:
    """Store the versions that are not there already, and note when each was last crawled."""
    wanted = {_key_of(row): row for row in sorted(versions, key=lambda row: crawl_of(row).order)}
    noted = catalog.past.get(wanted)
    stored: dict[str, str] = {}
    for name in {note["kept_in"] for note in noted.values()}:
        with suppress(DamagedFileError):
            rows = catalog.store.load(name).read("versions", ["page_id", "version"]).to_pylist()
            stored |= dict.fromkeys(map(_key_of, rows), name)
    new_keys = " ".join(key for key in wanted if key not in stored)
    digest = sha256(new_keys.encode()).hexdigest()[:12]
    name = f"versions/{run['run_id']}-{len(catalog.past):09d}-{digest}.parquet"
    notes = [
        _note_of(key, row) | {"kept_in": stored.get(key, name)}
        for key, row in wanted.items()
        if key not in stored or _says_more(row, noted.get(key))
    ]
    # The notes come first, so that no version is stored which `forget` would not find.
    catalog.apply(catalog.past, notes)
    own: Row = {"archive_id": catalog.archive_id, "schema_version": SCHEMA_VERSION}
    own |= {"run_id": run["run_id"], "sequence": run["sequence"], "kept_at": run["started_at"]}
    if new := [row | own for key, row in wanted.items() if key not in stored]:
        catalog.store.save(name, encoded(table_of(new, SCHEMAS["versions"])))


def notes_of(catalog: Catalog, crawls: list[Row]) -> dict[str, Row]:
    """By version, the row of `past` for each of these crawls that is kept."""
    return {note["version"]: note for note in catalog.past.get(map(_key_of, crawls)).values()}


def load(catalog: Catalog, note: Row) -> Row | None:
    """The row of `versions` that a note tells of. None if it is lost."""
    is_it = (pc.field("page_id") == note["page_id"]) & (pc.field("version") == note["version"])
    with suppress(DamagedFileError):
        for row in catalog.store.load(note["kept_in"]).read("versions").filter(is_it).to_pylist():
            return dict(row) | {name: note[name] for name in _OF_LAST_CRAWL}
    return None


def forget(catalog: Catalog, page_ids: set[str], warn: Warn) -> None:
    """Delete every version of these pages.

    Articles that share an address go together, since a version may be filed under either's id.
    """
    if not page_ids:
        return
    is_theirs = pc.field("page_id").isin(list(page_ids))
    noted = catalog.past.where(is_theirs & pc.field("kept_in").is_valid(), ["kept_in"])
    erase(catalog.store, noted[0].unique().to_pylist(), lambda rows: mask(rows, is_theirs), warn)


def erase(
    store: ReportStore, names: list[str], choose: Callable[[pa.Table], pa.Array], warn: Warn
) -> None:
    """Write these files again without the rows that `choose` marks."""
    for name in names:
        try:
            rows = store.load(name).read("versions")
        except DamagedFileError as damage:
            if not isinstance(damage, MissingFileError):
                warn(f"{damage}, and may hold text that was to be deleted. Delete the file")
            continue
        rest = rows.filter(pc.invert(choose(rows)))
        if not len(rest):
            store.delete([name])
        elif len(rest) < len(rows):
            store.save(name, encoded(rest))


def _note_of(key: str, version: Row) -> Row:
    note = {name: version.get(name) for name in _NOTED} | facts_of(version) | {"key": key}
    if version["reason"] == "replaced":  # its input's row has moved on, and sites are watched
        note["host"], note["has_date"] = version.get("host"), bool(version.get("published_date"))
        note["has_authors"] = bool(version.get("authors"))
    return note


def _says_more(version: Row, note: Row | None) -> bool:
    """Whether a version that is there already has come again in a later crawl, or another basis."""
    if not note or version["word_count"] is None:
        return False
    is_later = crawl_of(version).order[:2] > crawl_of(note).order[:2]
    return is_later or version["basis"] != note["basis"]


def _key_of(version: Row) -> str:
    return sha256(f"version {version['page_id']} {version['version']}".encode()).hexdigest()[:20]
