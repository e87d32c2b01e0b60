"""The live documents of an archive, site by site.

A large archive's rows do not fit in memory, so they are sorted in a temporary database.
"""

import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import pyarrow.compute as pc

from article_md import storage
from article_md.archive.input_state import IS_LIVE
from article_md.archive.reading import ReadArchive
from article_md.model.addresses import host_key
from article_md.model.errors import RunError
from article_md.views.export.documents import BODY_COLUMNS, Documents, UnusableError
from article_md.views.suggest.articles import Article, read_article

_COLUMNS = ["host", "article_id", *BODY_COLUMNS]
_HAS_HOST = pc.field("host").is_valid()
_DOCUMENTS_AT_ONCE = 48


class Site(NamedTuple):
    """A host.

    `key` is its name backwards, as in `org.example.`, so that subdomains sort after it.
    """

    key: str
    host: str  # the name of its table


class Index:
    def __init__(
        self, archive: ReadArchive, database: sqlite3.Connection, wanted: pc.Expression
    ) -> None:
        self.size = 0
        self.unreadable: set[int] = set()
        self._database = database
        self._documents = Documents(archive)
        self._is_remote = storage.is_remote(archive.catalog.head.output_dir)
        database.execute("CREATE TABLE documents (site, host, article, row)")
        for shard in archive.catalog.inputs.scan(_COLUMNS, IS_LIVE & wanted):
            records = map(_record, shard.to_pylist())
            database.executemany("INSERT INTO documents VALUES (?, ?, ?, ?)", records)
            self.size += len(shard)
        database.execute("CREATE INDEX by_site ON documents (site, article, host)")

    def sites(self) -> Iterator[tuple[Site, int, int]]:
        """Every site, with its numbers of articles and of documents."""
        query = """SELECT site, min(host), max(host), count(DISTINCT article), count(*)
            FROM documents GROUP BY site"""
        for key, first, last, articles, documents in self._database.execute(query):
            host = first if first == last else first.removeprefix("www.")
            yield Site(key, host), articles, documents

    def articles_of(self, site: Site) -> Iterator[Article]:
        """A site's articles in the order of their ids, which is as good as a shuffle."""
        return self._read("site = ?", site.key)

    def articles_below(self, site: Site) -> Iterator[Article]:
        """The articles of a site's subdomains, which its rules reach too."""
        return self._read("site > ? AND site < ?", site.key, site.key[:-1] + "/")

    def _read(self, condition: str, *values: str) -> Iterator[Article]:
        query = f"SELECT rowid, article, row FROM documents WHERE {condition}"
        cursor = self._database.execute(f"{query} ORDER BY site, article", values)
        while records := cursor.fetchmany(_DOCUMENTS_AT_ONCE):
            yield from filter(None, storage.map_requests(self._article, records, self._is_remote))

    def _article(self, record: tuple[int, str, bytes]) -> Article | None:
        number, article_id, pickled = record
        row = pickle.loads(pickled)
        try:
            body = self._documents.text_of(row).body
        except UnusableError:
            self.unreadable.add(number)
            return None
        return read_article(article_id, row["original_url"], row["title"] or "", body)


def _record(row: dict[str, str]) -> tuple[str, str, str, bytes]:
    host = host_key(row["host"])
    site = ".".join(reversed(host.removeprefix("www.").split("."))) + "."
    return site, host, row["article_id"], pickle.dumps(row)


@contextmanager
def open_index(archive: ReadArchive, wanted: pc.Expression = _HAS_HOST) -> Iterator[Index]:
    try:
        with closing(sqlite3.connect("")) as database:
            yield Index(archive, database, wanted)
    except sqlite3.OperationalError as error:
        raise RunError(f"Cannot sort the catalog ({error}). Point TMPDIR to more space.") from None
