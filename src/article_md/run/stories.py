"""Keeping each input's `story_id` right. A run looks again only at the stories that it touched.

An article with no copies needs none stored: its story has its own id.
"""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.clauses import clause_sample_of
from article_md.archive.copies import Sampled, copies_of
from article_md.archive.input_state import IS_LIVE
from article_md.archive.schema import release_memory, rows_of
from article_md.editing.folding import topic_words
from article_md.model.errors import MOST_NAMED, some_of
from article_md.run.pages import body_of

_IDS = ["article_id", "story_id"]
_ARTICLE, _STORY = map(pc.field, _IDS)
_ORDER = ["first_seen_sequence", "crawled_at", "first_seen_line"]


def link_stories(catalog: Catalog) -> None:
    """Bring the stories up to date with what has changed since `head.linked`."""
    release_memory()
    if (is_touched := _touched(catalog)) is None:
        return
    groups = _Groups()
    had_one = catalog.inputs.where(IS_LIVE & is_touched & _STORY.is_valid(), ["article_id"])[0]

    def words_of(copy: Sampled) -> set[str]:
        return topic_words(body_of(catalog, copy.row))

    for one, other in copies_of(catalog, is_touched):
        articles = one.row["article_id"], other.row["article_id"]
        if not groups.are_joined(*articles) and _is_about_one_thing(one, other, words_of):
            groups.join(*articles)
    # Those that are not touched keep their copies, and bring them along.
    linked = pa.array(groups.members(), pa.string())
    met = catalog.inputs.where(IS_LIVE & _STORY.is_valid() & ~is_touched, _IDS)
    met = met.filter(pc.is_in(met["article_id"], linked))
    is_brought = IS_LIVE & _STORY.isin(met["story_id"].unique())
    for row in rows_of(catalog.inputs.where(is_brought, _IDS)) if len(met) else ():
        groups.join(row["article_id"], row["story_id"])
    first_of: dict[str, str] = {}
    stories = {
        article: first_of.setdefault(groups.root(article), article)
        for article in _in_order_seen(catalog, groups.members())
    }
    _store(catalog, stories, had_one)


def stories_of(catalog: Catalog, names: pa.ChunkedArray) -> pa.ChunkedArray:
    """The stories of these inputs' documents, with the copies that this run has brought."""
    is_it = IS_LIVE & pc.field("input_name").isin(names)
    if not len(names) or not catalog.inputs.count(is_it):
        return names[:0]
    link_stories(catalog)
    return catalog.inputs.where(is_it, ["story_id"])[0].drop_null()


def copies_that_stay(catalog: Catalog, stories: pa.ChunkedArray) -> str | None:
    """A warning that names the live documents of the stories that a takedown has reached."""
    if not len(stories):
        return None
    is_copy = IS_LIVE & _STORY.isin(stories)
    urls = catalog.inputs.where(is_copy, ["original_url"])[0].drop_null().unique().sort()
    if not len(urls):
        return None
    named = some_of(urls[:MOST_NAMED].to_pylist(), len(urls))
    return (
        f"copies of what was taken down stay at other addresses, unless you exclude them: {named}"
    )


def _touched(catalog: Catalog) -> pc.Expression | None:
    """The documents that have changed, and those of a story that has lost or changed one."""
    since = -(2**63) if catalog.head.linked is None else catalog.head.linked
    has_changed = pc.coalesce(pc.field("document_sequence"), 0) > since
    changed = catalog.inputs.where(has_changed, _IDS)
    ids = pa.concat_tables([changed, catalog.past.where(pc.field("sequence") > since, _IDS)])
    if not len(ids):
        return None
    _sample_older_documents(catalog, has_changed)
    # A new crawl does not know yet of its article's story.
    known = catalog.inputs.where(_STORY.is_valid(), _IDS)
    met = ids["article_id"].filter(pc.is_in(ids["article_id"], known["article_id"]))  # far fewer
    theirs = known.filter(pc.is_in(known["article_id"], met))
    stories = pa.concat_tables([ids, theirs])["story_id"].unique().drop_null()
    return has_changed | _STORY.isin(stories)


def _is_about_one_thing(
    one: Sampled, other: Sampled, words_of: Callable[[Sampled], set[str]]
) -> bool:
    """Whether a headline fits the other's text as it does its own. A shared notice fits neither."""
    if one.headline == other.headline:
        return True
    topics = [topic_words(each.row["title"] or "") for each in (one, other)]
    is_elsewhere = one.host != other.host
    if is_elsewhere and 2 * len(topics[0] & topics[1]) > max(map(len, topics)):
        return True  # which spares reading most copies
    texts = [words_of(one), words_of(other)]
    own = [topic & text for topic, text in zip(topics, texts, strict=True)]
    fits = (
        2 * len(words & text) > len(words) for words, text in zip(own, texts[::-1], strict=True)
    )
    return any(fits) or (is_elsewhere and not all(own))


def _sample_older_documents(catalog: Catalog, has_changed: pc.Expression) -> None:
    """Take clause samples from the documents that an earlier release made without one."""
    lacks_one = IS_LIVE & pc.field("clause_sample").is_null() & pc.field("title").is_valid()
    for inputs in catalog.inputs.each(catalog.inputs.keys(has_changed & lacks_one)):
        rows = [e | {"clause_sample": clause_sample_of(body_of(catalog, e))} for e in inputs]
        catalog.apply(catalog.inputs, rows)


def _in_order_seen(catalog: Catalog, articles: list[str]) -> list[str]:
    """The articles, sorted by the first run that saw each, and then by their earliest crawl."""
    if not articles:
        return []
    is_theirs, columns = _ARTICLE.isin(articles), ["article_id", *_ORDER]
    crawls = pa.concat_tables(t.where(is_theirs, columns) for t in (catalog.inputs, catalog.past))
    earliest = crawls.group_by("article_id").aggregate([(name, "min") for name in _ORDER])
    order = [*(f"{name}_min" for name in _ORDER), "article_id"]
    ids: list[str] = earliest.sort_by([(n, "ascending") for n in order])["article_id"].to_pylist()
    return ids


def _store(catalog: Catalog, stories: dict[str, str], had_one: pa.ChunkedArray) -> None:
    """Change the inputs whose story is another, and note for feeds when their record changed."""
    if not (articles := list({*stories, *had_one.to_pylist()})):
        return
    names = [
        row["input_name"]
        for shard in catalog.inputs.scan(["input_name", *_IDS], IS_LIVE & _ARTICLE.isin(articles))
        for row in rows_of(shard)
        if row["story_id"] != stories.get(row["article_id"])
    ]
    for inputs in catalog.inputs.each(pa.array(names, pa.string())):
        for known in inputs:
            own, story = known["article_id"], stories.get(known["article_id"])
            if (story or own) != (known["story_id"] or own):
                known["story_sequence"] = catalog.sequence
            known["story_id"] = story
        catalog.apply(catalog.inputs, inputs)


class _Groups:
    """Disjoint sets of article ids."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def members(self) -> list[str]:
        return list(self._parents)

    def root(self, member: str) -> str:
        parents = self._parents
        while (parent := parents.get(member, member)) != member:
            parents[member] = parents[parent]
            member = parents[member]
        return member

    def are_joined(self, one: str, other: str) -> bool:
        return self.root(one) == self.root(other)

    def join(self, one: str, other: str) -> None:
        root = self.root(other)
        self._parents[self.root(one)] = self._parents[root] = root
