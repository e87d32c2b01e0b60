"""The documents that were replaced or held back, kept whole in `versions/`.

The catalog's `past` says which file holds each, so a night reads none of the others.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha256

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.rows import SCHEMA_VERSION, Row, RunRow
from article_md.archive.schema import SCHEMAS, mask, table_of
from article_md.archive.store import DamagedFileError, MissingFileError, ReportStore, Warn, encoded

HEADER = ("version", "subtitle", "authors", "published_date")


def version_from(crawl: Row, content: bytes, reason: str) -> Row:
    """A row of `versions`, from a document and the columns of the crawl that gave it."""
    return crawl | {"markdown": content.decode(errors="backslashreplace"), "reason": reason}


def reads_the_same(one: Row, other: Row) -> bool:
    """Whether two crawls have one version and one header, so that keeping either is enough."""
    return bool(one["version"]) and all((one[n] or None) == (other.get(n) or None) for n in HEADER)


def keep(catalog: Catalog, versions: Iterable[Row], run: RunRow) -> None:
    """Store the versions that are not there already."""
    wanted = {_key_of(version): version for version in versions}
    for name in {row["kept_in"] for row in catalog.past.get(wanted).values()}:
        with suppress(DamagedFileError):
            for row in (
                catalog.store.load(name).read("versions", ["article_id", "version"]).to_pylist()
            ):
                wanted.pop(_key_of(row), None)
    if not wanted or not catalog.store.is_durable:
        return
    name = f"versions/{run['run_id']}-{catalog.log.last_position()}.parquet"
    # The note comes first, so that no version is stored which `forget` would not find.
    notes = [
        {"key": key, "kept_in": name, "article_id": row["article_id"], "version": row["version"]}
        for key, row in wanted.items()
    ]
    catalog.apply(catalog.past, notes)
    own: Row = {"archive_id": catalog.archive_id, "schema_version": SCHEMA_VERSION}
    own |= {"run_id": run["run_id"], "sequence": run["sequence"], "kept_at": run["started_at"]}
    rows = table_of([row | own for row in wanted.values()], SCHEMAS["versions"])
    catalog.store.save(name, encoded(rows))


def forget(catalog: Catalog, article_ids: set[str], warn: Warn) -> None:
    """Delete every version of these articles."""
    if not article_ids:
        return
    is_theirs = pc.field("article_id").isin(list(article_ids))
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


def _key_of(version: Row) -> str:
    return sha256(f"version {version['article_id']} {version['version']}".encode()).hexdigest()[:20]
