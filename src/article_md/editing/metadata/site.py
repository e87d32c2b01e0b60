"""The names that a site goes by, and cutting them from a title."""

import re
from functools import lru_cache

from article_md.editing.folding import letters, word_set, words
from article_md.editing.metadata.garbling import repaired
from article_md.model.addresses import host_of
from article_md.model.article import Article
from article_md.model.text import count_words, decode_text

SEPARATOR = re.compile(
    r" (?:[-–—‒―·•»›>/~:]|::|--|//|>>) | ?[|｜ㅣ] ?|：| ?_(?=[\u3400-\u9fff])"
    r"| [«‹] (?![^«»‹›]*[»›])"  # with no closing mark, this opens no quotation
)
_AFTER_PREFIX = re.compile(f"{SEPARATOR.pattern}|: ")
_MAY_BE_PUNCTUATION = re.compile(r" ?[-–—:/] ")
# Nothing longer is a site's name, or a row of labels after a headline.
LONGEST_AFFIX = 200
_NAME_SOURCES = ("trafilatura.sitename", "newspaper4k.meta_site_name")
_DOMAIN_ENDING = re.compile(r"(?:\.(?:com?|org|net|gov|gob|edu|ac))?\.[a-z]{2,6}/?$", re.IGNORECASE)
_DECORATION = word_set(
    "https http www the o a el la le il der die das online web digital portal news notícias"
)
_MOST_DECORATION = 20
_FEWEST_HEADLINE_WORDS = 3
_SHORTEST_TELLING_NAME = 5


class Site:
    """One article's site, known by its declared names and its host."""

    def __init__(self, article: Article, address: str) -> None:
        host = (host_of(address) or "")[-LONGEST_AFFIX:]
        names = [host, host.removeprefix("www.").partition(".")[0]]
        names.append(_DOMAIN_ENDING.sub("", host).rpartition(".")[2])
        names.append(article.rules.site_name or "")
        for source in _NAME_SOURCES:
            name = decode_text(str(repaired(article.text(source)[:LONGEST_AFFIX]))).strip()
            names += [name, SEPARATOR.split(name)[0]]  # a slogan may follow
        self._spellings = {key for name in set(names) for key in _spellings(name)}
        self._longest = max(map(len, names))
        self._cuts: dict[str, str] = {}

    def is_called(self, text: str) -> bool:
        if len(text) > self._longest + _MOST_DECORATION:
            return False
        return not self._spellings.isdisjoint(_spellings(text))

    def is_edition(self, text: str) -> bool:
        """Whether a name of the site's in several words opens the text, and more follows."""
        parts = text.split()
        return any(
            letters(" ".join(parts[:end])) in self._spellings for end in range(2, len(parts))
        )

    def is_mentioned_in(self, text: str) -> bool:
        key = letters(text)
        return any(len(name) >= _SHORTEST_TELLING_NAME and name in key for name in self._spellings)

    def cut_from(self, title: str) -> str:
        """The title without the site's name at its start, or the name and all that follows it."""
        if title not in self._cuts:  # most sources give the same text
            self._cuts[title] = self._without_suffix(self._without_prefix(title))
        return self._cuts[title]

    def _without_prefix(self, title: str) -> str:
        separator = _AFTER_PREFIX.search(title, 0, LONGEST_AFFIX)
        if not separator or title[0] in "«‹" or not self.is_called(title[: separator.start()]):
            return title
        rest = title[separator.end() :]
        if _MAY_BE_PUNCTUATION.fullmatch(separator[0]):
            # The site may be the subject, as on a football club's.
            return rest if _is_long(rest) and not (rest[0].islower()) else title
        return rest if _is_long(rest) or len(rest) >= separator.start() else title

    def _without_suffix(self, title: str) -> str:
        for separator in SEPARATOR.finditer(title, max(1, len(title) - LONGEST_AFFIX)):
            head, tail = title[: separator.start()], title[separator.end() :]
            if self.is_called(tail):
                return head
            stands_alone = _is_long(head) or not _MAY_BE_PUNCTUATION.fullmatch(separator[0])
            if stands_alone and self.is_called(SEPARATOR.split(tail)[0]):
                return head
        return title


def _is_long(text: str) -> bool:
    return count_words(text) >= _FEWEST_HEADLINE_WORDS


def is_domain(name: str) -> bool:
    return " " not in name and bool(_DOMAIN_ENDING.search(name[-LONGEST_AFFIX:]))


@lru_cache(maxsize=256)
def _spellings(name: str) -> frozenset[str]:
    """The forms of a site's name, so that "The Example Online" and "example.com" are one."""
    bare = words(_DOMAIN_ENDING.sub("", name))
    core = [word for word in bare if word not in _DECORATION]
    return frozenset({letters(name), "".join(bare), "".join(core)} - {""})
