"""The passages that recur in so many of a site's stories that they are the site's own."""

from collections import Counter
from itertools import groupby

from article_md.editing.folding import topic_words
from article_md.views.suggest.articles import Article, Passage

MIN_STORIES = 5
_MIN_COUNT = 3
# A fifth of a small site's stories. On a large one, a smaller share is no accident either.
_SMALL_SHARE, _LARGE_SHARE, _LARGE_COUNT = 0.2, 0.05, 20


def recurring_passages(stories: list[Article]) -> list[Passage]:
    if len(stories) < MIN_STORIES:
        return []
    seen = Counter(key for story in stories for key in {p.key for p in story.passages})
    in_titles = Counter(word for story in stories for word in topic_words(story.title))
    counts = Counter[str]()
    examples: dict[str, Passage] = {}
    for story in stories:
        topic = {word for word in topic_words(story.title) if 2 * in_titles[word] <= len(stories)}
        evidence = {p.key: p for p in _evidence(story, seen) if not _is_about(topic, p)}
        counts.update(evidence.keys())
        examples.update(evidence)
    of_large = max(_LARGE_COUNT, _LARGE_SHARE * len(stories))
    needed = max(_MIN_COUNT, min(_SMALL_SHARE * len(stories), of_large))
    # What is mostly a heading or an item of the articles' own lists is theirs everywhere.
    return [examples[key] for key, n in counts.items() if n >= needed and 2 * n > seen[key]]


def _evidence(story: Article, seen: Counter[str]) -> list[Passage]:
    """The passages that count: no headings, bare numbers, or items of a mostly new list."""
    found = []
    for _, group in groupby(story.passages, lambda passage: passage.block):
        block = list(group)
        items = [passage for passage in block if passage.unit.kind == "item"]
        is_menu = 2 * sum(seen[item.key] >= _MIN_COUNT for item in items) > len(items)
        found += [
            passage
            for passage in block
            if seen[passage.key] >= _MIN_COUNT
            and not passage.is_heading
            and any(map(str.isalpha, passage.key))
            and (is_menu or passage.unit.kind != "item")
        ]
    return found


def _is_about(topic: set[str], passage: Passage) -> bool:
    """Whether a passage is on the articles' own subject, as a running story's background is."""
    shared = topic & topic_words(passage.unit.text) if passage.words else set()
    return len(shared) >= max(2, len(topic) / 3)
