"""Trying each candidate rule on all of a site's documents, to see what it would really remove."""

from dataclasses import dataclass, field

from article_md.editing.drop import Unit, matches
from article_md.editing.folding import topic_words
from article_md.model.text import title_key
from article_md.views.suggest.articles import Article, Passage

_OPENING_LENGTH = 60


@dataclass(eq=False)
class Suggestion:
    unit: Unit
    openings: list[str]  # the ways to write it that have done no harm so far, the shortest first
    articles: int = 0
    example: str = ""  # an article's address
    objection: str = ""  # why it is not safe, once no opening is left
    last_article: str = field(default="", repr=False)

    @property
    def opening(self) -> str:
        return self.openings[0] if self.openings else self.unit.text


class Trial:
    """Suggestions that are counted and checked as documents come, each article's in a row."""

    def __init__(self, recurring: list[Passage]) -> None:
        self._by_key = {p.key: Suggestion(p.unit, openings_for(p.unit)) for p in recurring}
        self._by_opening = [
            (title_key(found.opening), found) for found in self._by_key.values() if found.openings
        ]
        self._openings = tuple(opening for opening, _ in self._by_opening)
        self._addresses = [found for found in self._by_key.values() if "//" in found.opening[:8]]

    def suggestions(self) -> list[Suggestion]:
        return sorted(self._by_key.values(), key=lambda found: (-found.articles, found.opening))

    def add(self, article: Article, is_counted: bool) -> None:
        for passage in article.passages:
            found = self._by_key.get(passage.key)
            if found and is_counted and found.last_article != article.id:
                found.articles += 1
                found.last_article = article.id
                found.example = found.example or article.address
            if not found or not passage.holds <= self._by_key.keys():
                self._spare(passage, f"it would also take other content from {article.address}")
        texts = [passage for passage in article.passages if passage.words]
        if texts and texts[0].key in self._by_key and _is_lead(texts[0], article.title):
            self._spare(texts[0], f"it is the opening of {article.address}")
        if texts and not article.other_words and all(map(self._is_taken, texts)):
            least = min(texts, key=lambda passage: passage.words)
            self._spare(least, f"it would leave no text in {article.address}")

    def _spare(self, passage: Passage, objection: str) -> None:
        for found in self._near(passage):
            if found.openings:
                found.openings = [one for one in found.openings if not matches(one, passage.unit)]
                found.objection = "" if found.openings else objection

    def _is_taken(self, passage: Passage) -> bool:
        near = self._near(passage)
        return any(found.openings and matches(found.opening, passage.unit) for found in near)

    def _near(self, passage: Passage) -> list[Suggestion]:
        """Those that may match. Most passages have none, and `matches` is slow."""
        if passage.unit.kind == "picture":
            return self._addresses
        if not passage.key.startswith(self._openings):
            return []
        return [found for opening, found in self._by_opening if passage.key.startswith(opening)]


def _is_lead(first: Passage, title: str) -> bool:
    """A teaser that stands on many pages is real text on the one that it comes from."""
    topic = topic_words(title)
    return len(topic & topic_words(first.unit.text)) >= max(3, len(topic) / 2)


def openings_for(unit: Unit) -> list[str]:
    """A long text's opening words, which are easier to read, and the whole of it."""
    openings = [unit.text]
    if unit.kind != "picture" and len(unit.text) > 2 * _OPENING_LENGTH:
        end = unit.text.find(" ", _OPENING_LENGTH, 2 * _OPENING_LENGTH)
        openings.insert(0, unit.text[: max(end, _OPENING_LENGTH)].rstrip())
    return [opening for opening in openings if matches(opening, unit)]
