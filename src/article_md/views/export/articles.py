"""For `--by-article`: which document stands for an article that has several."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.crawls import articles_among, as_one, crawl_of
from article_md.archive.input_state import IS_LIVE
from article_md.archive.rows import Row
from article_md.archive.schema import repeated_in, rows_of

_COLUMNS = [
    *("input_name", "article_id", "version", "title", "warnings", "word_count", "is_chosen"),
    *("crawled_at", "last_crawled_at", "last_modified_at", "first_seen_sequence"),
    *("first_seen_line", "document_sequence", "added_sequence"),
]
_ARTICLES_AT_ONCE = 20_000


def choose_documents(
    catalog: Catalog, since: int | None, with_losses: pa.Array
) -> tuple[pa.Array, pa.Array]:
    """For --by-article, the inputs whose documents are left out, and those to send again.

    `with_losses` are the articles that have lost a document since. With --newest-per-url no
    article has two, and both lists are all but empty.
    """
    left_out, to_send, losses = list[str](), list[str](), set(with_losses.to_pylist())
    for article_id, documents in _articles(catalog, with_losses):
        chosen = _chosen(documents)
        left_out += (row["input_name"] for row in documents if row is not chosen)
        if since is None:
            continue
        # If documents have only been added, the reader has the one that the others gave.
        older = [row for row in documents if (row["added_sequence"] or since) <= since]
        is_as_it_was = older and all(row["document_sequence"] <= since for row in older)
        if article_id in losses or not is_as_it_was or _chosen(older) is not chosen:
            to_send.append(chosen["input_name"])
    return pa.array(left_out, pa.string()), pa.array(to_send, pa.string())


def _articles(catalog: Catalog, others: pa.Array) -> Iterator[tuple[str, list[Row]]]:
    """The live documents of each article that has several, and of these others."""
    repeated = repeated_in(catalog.inputs.where(IS_LIVE, ["article_id"])[0])
    ids = pa.concat_arrays([repeated, others]).unique()
    for start in range(0, len(ids), _ARTICLES_AT_ONCE):
        is_wanted = IS_LIVE & pc.field("article_id").isin(ids.slice(start, _ARTICLES_AT_ONCE))
        rows = rows_of(catalog.inputs.where(is_wanted, _COLUMNS).sort_by("article_id"))
        for article_id, documents in groupby(rows, itemgetter("article_id")):
            yield article_id, list(documents)


def _chosen(documents: list[Row]) -> Row:
    """The document that stands for an article, by the rule for a later crawl."""
    by_version: dict[str, list[Row]] = {}
    for row in sorted(documents, key=lambda row: (row["added_sequence"] or 0, row["input_name"])):
        by_version.setdefault(row["version"] or "", []).append(row)
    crawls = (
        as_one(list(map(crawl_of, same)))._replace(headline=0) for same in by_version.values()
    )
    [article] = articles_among(crawls, lambda later, live: True)
    return by_version[article.live.version][0]
