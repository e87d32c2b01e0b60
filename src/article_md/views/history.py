"""An article's versions: those that were kept, and the document that stands now."""

from collections.abc import Iterator
from datetime import UTC, datetime

import pyarrow.compute as pc

from article_md import storage
from article_md.archive.documents import read_document
from article_md.archive.input_state import HAS_DOCUMENT
from article_md.archive.protection import state_of
from article_md.archive.reading import ReadArchive
from article_md.archive.rows import Row, storable
from article_md.archive.store import DamagedFileError
from article_md.archive.versions import version_from
from article_md.model.addresses import address_id, web_address
from article_md.model.errors import RunError

_LONG_AGO = datetime.min.replace(tzinfo=UTC)
# Among crawls of one date, as a file that is rewritten in place may have.
_PLACE = {"live": 1, "withdrawn": 1, "held_back": 2}


def versions_of(archive: ReadArchive, wanted: str) -> list[Row]:
    """An article's versions, oldest first. A document on disk has the `reason` "live".

    `wanted` is the article's address, its id or its document. Raises RunError if none has it.
    """
    is_named = _is_named(archive, wanted)
    ids = set(archive.catalog.inputs.where(is_named, ["article_id"])[0].to_pylist())
    ids.update(row["article_id"] for row in _kept(archive, is_named))
    is_own = is_named | pc.field("article_id").isin([*ids - {None}] or [""])
    by_version = {
        row["version"]: row for row in (*_kept(archive, is_own), *_standing(archive, is_own))
    }
    if not by_version:
        what = (
            "has no document and no versions"
            if ids
            else "is no address, id or document of an article"
        )
        raise RunError(f"{wanted} {what} in {archive.catalog.address_of('').rstrip('/')}.")
    return sorted(by_version.values(), key=_age)


def _is_named(archive: ReadArchive, wanted: str) -> pc.Expression:
    if address := web_address(wanted):
        wanted = address_id(address)
    below = storage.place(wanted).removeprefix(archive.catalog.address_of(""))
    is_document = pc.field("output_name").isin([storable(wanted), storable(below)])
    return (
        is_document
        | pc.field("article_id").isin([storable(wanted)])
        | pc.field("address_id").isin([storable(wanted)])
    )


def _kept(archive: ReadArchive, condition: pc.Expression) -> Iterator[Row]:
    store = archive.catalog.store
    condition &= pc.field("archive_id") == archive.catalog.archive_id
    for name in store.names("versions"):
        try:
            file = store.load(name)
            keys = file.read("versions", ["archive_id", "article_id", "address_id", "output_name"])
            if len(keys.filter(condition)):
                yield from file.read("versions").filter(condition).to_pylist()
        except DamagedFileError as damage:
            archive.warn(f"{damage}, so its versions are left out")


def _standing(archive: ReadArchive, condition: pc.Expression) -> Iterator[Row]:
    catalog = archive.catalog
    for known in catalog.inputs.whole_rows(condition & HAS_DOCUMENT).to_pylist():
        content = read_document(address := catalog.address_of(known["output_name"])) or b""
        if (state := state_of(content, known["output_sha256"])) == "absent":
            archive.warn(f"{address} is missing, so it is left out")
        else:
            version = version_from(known, content, "withdrawn" if known["withdrawn"] else "live")
            yield version | {"is_edited": state == "edited"}


def _age(version: Row) -> tuple[datetime, int, int]:
    return (
        version["crawled_at"] or _LONG_AGO,
        _PLACE.get(version["reason"], 0),
        version.get("sequence") or 0,
    )
