"""Keeping each entry's `story_id` right. A run looks again only at the stories that it touched.

An article with no copies needs none stored: its story has its own id.
"""

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.clauses import clause_sample_of
from article_md.archive.copies import copies_of
from article_md.archive.entry import IS_LIVE
from article_md.archive.schema import rows_of
from article_md.model.errors import MOST_NAMED, some_of
from article_md.run.pages import body_of

_ARTICLE, _IDS = pc.field("article_id"), ["article_id", "story_id"]
_STORY = pc.coalesce(pc.field("story_id"), _ARTICLE)
_ORDER = ["first_seen_sequence", "crawled_at", "first_seen_line"]


def link_stories(catalog: Catalog) -> None:
    """Bring the stories up to date with what has changed since `head.linked`."""
    touched = _touched(catalog)
    if not len(touched):
        return
    groups, is_touched = _Groups(), _STORY.isin(touched)
    loose = catalog.entries.where(IS_LIVE & is_touched, _IDS)
    for one, other in copies_of(catalog, is_touched):
        groups.join(one.article_id, other.article_id)
    # Those that are not touched keep their copies, and bring them along.
    linked = pa.array(groups.members(), pa.string())
    met = catalog.entries.where(IS_LIVE & _ARTICLE.isin(linked) & ~is_touched, _IDS)
    is_brought = IS_LIVE & pc.field("story_id").isin(met["story_id"].drop_null())
    for row in rows_of(catalog.entries.where(is_brought, _IDS)) if len(met) else ():
        groups.join(row["article_id"], row["story_id"])
    first_of: dict[str, str] = {}
    stories = {
        article: first_of.setdefault(groups.root(article), article)
        for article in _in_order_seen(catalog, groups.members())
    }
    _store(catalog, stories, loose.filter(pc.field("story_id").is_valid())["article_id"])


def stories_of(catalog: Catalog, names: pa.ChunkedArray) -> pa.ChunkedArray:
    """The stories of these inputs' documents, with the copies that this run has brought."""
    is_it = IS_LIVE & pc.field("input_name").isin(names)
    if not len(names) or not catalog.entries.count(is_it):
        return names[:0]
    link_stories(catalog)
    return catalog.entries.where(is_it, ["story_id"])[0].drop_null()


def copies_that_stay(catalog: Catalog, stories: pa.ChunkedArray) -> str | None:
    """A warning that names the live documents of the stories that a takedown has reached."""
    if not len(stories):
        return None
    is_copy = IS_LIVE & pc.field("story_id").isin(stories)
    urls = catalog.entries.where(is_copy, ["original_url"])[0].drop_null().unique().sort()
    if not len(urls):
        return None
    named = some_of(urls[:MOST_NAMED].to_pylist(), len(urls))
    return f"copies of what was taken down stay at other addresses, unless you exclude them: {named}"


def _touched(catalog: Catalog) -> pa.Array:
    """The ids of the stories that have gained, lost or changed a document."""
    since = -(2**63) if catalog.head.linked is None else catalog.head.linked
    has_changed = pc.coalesce(pc.field("document_sequence"), 0) > since
    changed = catalog.entries.where(has_changed, _IDS)
    if len(changed):
        _sample_older_documents(catalog, has_changed)
    gone = catalog.past.where(pc.field("sequence") > since, _IDS)
    ids = pa.concat_tables([changed, gone])
    if not len(ids):
        return pa.array([], pa.string())
    # An article's other documents may be in a story that a new one does not know of yet.
    is_theirs = pc.field("story_id").is_valid() & _ARTICLE.isin(ids["article_id"].unique())
    ids = pa.concat_tables([ids, catalog.entries.where(is_theirs, _IDS)])
    return pa.chunked_array(ids[0].chunks + ids[1].chunks, pa.string()).unique().drop_null()


def _sample_older_documents(catalog: Catalog, has_changed: pc.Expression) -> None:
    """An earlier release made no sample, and the input may be gone."""
    lacks_one = IS_LIVE & pc.field("clause_sample").is_null() & pc.field("title").is_valid()
    for entries in catalog.entries.each(catalog.entries.keys(has_changed & lacks_one)):
        rows = [e | {"clause_sample": clause_sample_of(body_of(catalog, e))} for e in entries]
        catalog.apply(catalog.entries, rows)


def _in_order_seen(catalog: Catalog, articles: list[str]) -> list[str]:
    """By the first run that had any crawl of each, and within a run by its earliest crawl."""
    if not articles:
        return []
    is_theirs, columns = _ARTICLE.isin(articles), ["article_id", *_ORDER]
    crawls = pa.concat_tables(t.where(is_theirs, columns) for t in (catalog.entries, catalog.past))
    earliest = crawls.group_by("article_id").aggregate([(name, "min") for name in _ORDER])
    order = [*(f"{name}_min" for name in _ORDER), "article_id"]
    ids: list[str] = earliest.sort_by([(n, "ascending") for n in order])["article_id"].to_pylist()
    return ids


def _store(catalog: Catalog, stories: dict[str, str], had_one: pa.ChunkedArray) -> None:
    """Change the entries whose story is another, and note for feeds when their record changed."""
    if not (articles := list({*stories, *had_one.to_pylist()})):
        return
    names = [
        row["input_name"]
        for part in catalog.entries.parts(["input_name", *_IDS], IS_LIVE & _ARTICLE.isin(articles))
        for row in rows_of(part)
        if row["story_id"] != stories.get(row["article_id"])
    ]
    for entries in catalog.entries.each(pa.array(names, pa.string())):
        for entry in entries:
            own, story = entry["article_id"], stories.get(entry["article_id"])
            if (story or own) != (entry["story_id"] or own):
                entry["story_sequence"] = catalog.sequence
            entry["story_id"] = story
        catalog.apply(catalog.entries, entries)


class _Groups:
    """Disjoint sets of article ids."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def members(self) -> list[str]:
        return list(self._parents)

    def root(self, member: str) -> str:
        parents = self._parents
        while (parent := parents.setdefault(member, member)) != member:
            parents[member] = member = parents[parent]
        return member

    def join(self, one: str, other: str) -> None:
        if one != other:
            self._parents[self.root(one)] = self.root(other)
