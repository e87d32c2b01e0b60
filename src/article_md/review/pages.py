"""The values that each page shows. Nothing here changes the archive or the rules."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.input_state import IS_LIVE
from article_md.archive.rows import Row
from article_md.model.addresses import address_id, web_address
from article_md.options.rules_editing import Decision
from article_md.review.article import Article
from article_md.review.desk import Desk, Reading
from article_md.review.listing import (
    PAGE_SIZE,
    Filter,
    Listing,
    is_on_site,
    search_bodies,
    search_headers,
)
from article_md.review.removal import preview_on_site, taken_by
from article_md.review.text import passages_of, plain_text
from article_md.views.changes import side_by_side
from article_md.views.suggest.index import open_index
from article_md.views.suggest.recurring import MIN_STORIES
from article_md.views.suggest.sites import SiteSuggestions, suggest

Query = Mapping[str, str]
Values = dict[str, Any]

_DOCUMENTS_AT_ONCE = 1000
_LISTED = ["title", "host", "warnings", "doubts", "verdict", "word_count", "published_date"]


def queue(desk: Desk, query: Query) -> Values:
    reading = desk.read()
    listing = Listing(reading, filter_in(query))
    found = listing.page(_start(query))
    values = {"found": found, "rows": _rows(reading, found.names)}
    return values | {"sites": listing.sites(), "reasons": listing.reasons()}


def search(desk: Desk, query: Query) -> Values:
    """The page of results. Bodies are searched on request, or if no header has the words."""
    reading, words, start = desk.read(), query.get("q", "").strip(), _start(query)
    found = search_headers(reading, words, start)
    is_in_bodies = "bodies" in query or not (found.total or web_address(words))
    if is_in_bodies:
        found = search_bodies(reading, words, start)
    return {"found": found, "rows": _rows(reading, found.names), "is_in_bodies": is_in_bodies}


def document(desk: Desk, query: Query) -> Values:
    article = article_in(desk, query)
    known, text = article.known, article.text
    header = known | text.columns if text else known
    values: Values = {"article": article, "known": known, "header": header}
    values["decisions"] = [each for each in desk.decisions() if each.table in article.tables]
    now = article.converted() if text and not article.obstacle else None
    is_as_converted = bool(now and text and now.body.converted.markdown == text.body)
    values |= {"is_outdated": bool(now) and not is_as_converted, "other": None, "compared": None}
    has_choice = now and not article.reading.options.options.extractor
    values["extractors"] = now.body.usable_extractors if now and has_choice else []
    values["passages"] = passages_of(
        text.body if text else "", now.body.changes if now and is_as_converted else ()
    )
    if (name := query.get("extractor")) in values["extractors"] and (
        other := article.converted(name)
    ):
        values["other"] = other
        values["passages"] = passages_of(other.body.converted.markdown, other.body.changes)
    elif compared := _version_to_compare(article, query.get("compare")):
        live = plain_text(header["title"], text.body) if text else ""
        pairs = side_by_side(live, plain_text(compared["title"], compared["body"]))
        values |= {"compared": compared, "pairs": pairs}
    return values


def removal(desk: Desk, query: Query) -> Values:
    article = article_in(desk, query)
    opening = query.get("opening", query.get("text", ""))
    return {
        "article": article,
        "known": article.known,
        "opening": opening,
        "here": taken_by(opening, article.text.body if article.text else ""),
        "preview": preview_on_site(article.reading, article.known["host"], opening),
    }


def takedown(desk: Desk, query: Query) -> Values:
    article = article_in(desk, query)
    return {"article": article, "known": article.known}


def suggestions(desk: Desk, query: Query) -> Values:
    """Those of the chosen site, or else of as many small ones as can be read in a moment."""
    site, counts = query.get("site", ""), dict(Listing(desk.read(), Filter(all="1")).sites())
    sites = [host for host in reversed(counts) if counts[host] >= MIN_STORIES]
    totals = accumulate(counts[host] for host in sites)
    read = [site] if site else sites[: sum(total <= _DOCUMENTS_AT_ONCE for total in totals)]
    found = _suggested(desk, tuple(read), sum(counts.get(host, 0) for host in read))
    taken = {(each.table, each.value) for each in desk.decisions() if each.key == "drop"}
    unread = {} if site else {host: counts[host] for host in reversed(sites[len(read) :])}
    return {"unread": unread, "found": found, "taken": taken, "fewest": MIN_STORIES}


def decisions(desk: Desk, query: Query) -> Values:
    """The page of decisions, the latest first.

    Those written by hand have no time, and come last.
    """
    words, start = query.get("find", "").casefold().split(), _start(query)
    found = [
        decision
        for decision in reversed(desk.decisions())
        if all(word in " ".join(map(str, decision)).casefold() for word in words)
    ]
    found.sort(key=lambda decision: decision.stamp, reverse=True)
    end = start + PAGE_SIZE
    ids = pa.array(map(article_id_of, shown := found[start:end]), pa.string())
    is_named = IS_LIVE & pc.field("address_id").isin(ids)
    titles = desk.read().catalog.inputs.where(is_named, ["address_id", "title"]).to_pydict()
    return {
        "decisions": shown,
        "total": len(found),
        "rest": end if end < len(found) else None,
        "id_of": article_id_of,
        "titles": dict(zip(*titles.values(), strict=True)),
    }


def article_id_of(decision: Decision) -> str:
    """Empty for a decision about a site."""
    return address_id(address) if (address := web_address(decision.table)) else ""


def article_in(desk: Desk, query: Query) -> Article:
    return Article(desk.read(), query.get("name", ""), query.get("id", ""))


def filter_in(query: Query) -> Filter:
    return Filter(*(query.get(name, "") for name in Filter._fields))


def _version_to_compare(article: Article, wanted: str | None) -> Row | None:
    if wanted is None and "later_crawl_differs" in (article.known["warnings"] or ()):
        return next((v for v in article.kept if v["is_later"] and not v["is_dismissed"]), None)
    return next((version for version in article.kept if version["version"] == wanted), None)


@lru_cache(maxsize=32)
def _suggested(desk: Desk, sites: tuple[str, ...], documents: int) -> list[SiteSuggestions]:
    """Kept until the sites' number of documents changes, since all of them are read."""
    reading = desk.read()
    if len(sites) == 1:
        wanted = is_on_site(reading, sites[0].removeprefix("www."))
    else:
        wanted = pc.field("host").isin(pa.array(sites, pa.string()))
    with open_index(reading.archive, wanted) as index:
        return [site for site in suggest(index, lambda _: None) if site.suggestions]


def _rows(reading: Reading, names: list[str]) -> list[Row]:
    rows = reading.catalog.inputs.get(names, _LISTED)
    return [rows[name] for name in names if name in rows]


def _start(query: Query) -> int:
    start = query.get("start", "")
    return int(start) if start.isdecimal() and len(start) < 10 else 0
