"""Which fields `--curate` chooses by evidence, and the choices that take only a few lines."""

import re
from collections.abc import Callable
from dataclasses import replace

from article_md.editing.folding import letters, words
from article_md.editing.metadata.authors import choose_authors
from article_md.editing.metadata.candidates import Candidate, Choice, Evidence
from article_md.editing.metadata.dates import choose_date
from article_md.editing.metadata.garbling import repaired
from article_md.editing.metadata.language import choose_language
from article_md.editing.metadata.site import LONGEST_AFFIX, SEPARATOR, is_domain
from article_md.editing.metadata.titles import choose_title
from article_md.model.text import decode_text, one_line

_STAND_IN_PICTURE = re.compile(
    r"(?<![a-z])(?:logo|logotipo|default|placeholder|fallback|avatar|icon)(?![a-z])", re.IGNORECASE
)


def _site_name(candidates: list[Candidate], evidence: Evidence) -> Choice:
    """A name before a domain, and one that the page's title bears out before another."""
    page_title = one_line(decode_text(str(repaired(evidence.article.text("page_title")))))
    labels = filter(evidence.site.is_called, SEPARATOR.split(page_title[-LONGEST_AFFIX:])[1:])
    shown = [Candidate("page_title", label, label) for label in labels]
    keys = {letters(candidate.value) for candidate in shown}
    without_slogans = [
        replace(candidate, value=SEPARATOR.split(candidate.value)[0] or candidate.value)
        for candidate in candidates
    ]

    sections = set(map(letters, evidence.address.split("/")[3:4]))

    def rank(candidate: Candidate) -> tuple[bool, bool, bool]:
        name = letters(candidate.value)
        initials = "".join(word[0] for word in words(candidate.value))
        is_shown = any(key in name or name in key or key in initials for key in keys)
        return is_shown or name not in sections, not is_domain(candidate.value), is_shown

    names = [candidate for candidate in without_slogans + shown if letters(candidate.value)]
    winner = max(names, key=rank, default=None)
    return Choice(winner, "a domain or section, or less supported")


def _subtitle(candidates: list[Candidate], evidence: Evidence) -> Choice:
    """The one that most sources give, but never one that another source continues."""
    site, title = evidence.site, letters(evidence.title)
    texts = [candidate.value for candidate in candidates]
    keys = {text: letters(site.cut_from(text)) for text in set(texts)}

    def rank(candidate: Candidate) -> tuple[bool, int]:
        key = keys[candidate.value]
        is_cut = any(other.startswith(key) and other != key for other in keys.values())
        return not is_cut, sum(keys[text] == key for text in texts)

    summaries = [
        candidate
        for candidate in candidates
        if not (title.startswith(keys[candidate.value]) or site.is_called(candidate.value))
    ]
    winner = max(summaries, key=rank, default=None)
    return Choice(winner, "cut short, less supported, or only the title or site")


def _top_image(candidates: list[Candidate], _: Evidence) -> Choice:
    def is_own_picture(candidate: Candidate) -> bool:
        file_name = candidate.value.partition("?")[0].rpartition("/")[2]
        return not _STAND_IN_PICTURE.search(file_name)

    return Choice(max(candidates, key=is_own_picture, default=None), "a stand-in, or no better")


# The address is the crawler's own, and the lists have no rival sources to weigh.
CHOOSERS: dict[str, Callable[[list[Candidate], Evidence], Choice]] = {
    "site_name": _site_name,
    "title": choose_title,
    "subtitle": _subtitle,
    "authors": choose_authors,
    "publish_date": choose_date,
    "language": choose_language,
    "top_image": _top_image,
}
