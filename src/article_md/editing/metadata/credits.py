"""The writers whom a body names: in a byline, a signature, a biography or a link to their page."""

import re
from collections.abc import Iterator

from article_md.editing.folding import letters, words
from article_md.editing.metadata.byline_words import NAME_PARTICLES, ROLES
from article_md.editing.metadata.bylines import CREDIT
from article_md.editing.metadata.candidates import Candidate, Evidence
from article_md.editing.metadata.headings import edge_lines

_WORD = r"[A-ZÀ-ÞĀ-ŽА-Я][^\W\d]*+(?:[.'’-]++[^\W\d]*+)*+"
_NAME = rf"{_WORD}(?: (?:(?:{'|'.join(sorted(NAME_PARTICLES))}) )*{_WORD}){{1,4}}"
_NAMES = rf"((?:{_NAME}(?:, {_NAME})* (?:and|e|y|und|et|en|og|och|&) )?{_NAME})(?= ?[^\w ]| \d|$)"
_SIGNATURE = re.compile(rf"(?i:(?:this \w+ was )?(?:{CREDIT})) ?{_NAMES}")
# "By" may also open a sentence, which would end as one.
_BYLINE = re.compile(rf"(?i:by|por|von|par|di|door|av|af):? {_NAMES}(?!.*[.!?:]$).{{,80}}$")
_BIOGRAPHY = re.compile(rf"\W*+({_NAME})(?:,[^,]{{,20}},)? (?:is|ist|es|est|é|è) ([^.“\"]{{,100}})")
_AUTHORS_PAGE = re.compile(
    rf"\[\**({_NAME})\**\]\([^()\s]{{,200}}/(?:auth?or|auteur|contributor|writer)e?s?/"
)
_MARKDOWN = "trafilatura.markdown"
_OPENING, _ENDING = 600, 1500  # characters


def credits_in_body(evidence: Evidence) -> list[Candidate]:
    """The first credit in each extraction. One at the top comes before any at the end."""
    found: dict[str, Candidate] = {}
    for source, names in _credits(evidence):
        if letters(names) not in letters(evidence.title):  # or they are the subject
            found.setdefault(source, Candidate(source, [names], names))
    return list(found.values())


def subject_of_biography(text: str) -> str | None:
    """The name in a paragraph that opens like "Ana Lima is a reporter"."""
    match = _BIOGRAPHY.match(text)
    return match[1] if match and not ROLES.isdisjoint(words(match[2])) else None


def _credits(evidence: Evidence) -> Iterator[tuple[str, str]]:
    for at_top in (True, False):
        for source, line in edge_lines(evidence.article, at_top):
            if credit := _SIGNATURE.match(line) or (at_top and _BYLINE.match(line)):
                yield source, credit[1]
    markdown = evidence.article.text(_MARKDOWN)
    linked = list(_AUTHORS_PAGE.finditer(markdown))
    if linked and (linked[0].start() < _OPENING or len({link[1] for link in linked}) == 1):
        yield _MARKDOWN, linked[0][1]
    for line in markdown[-_ENDING:].split("\n")[1:]:
        name = subject_of_biography(line)
        if name and name.split()[-1] not in markdown[_OPENING:-_ENDING]:  # not one of the story's
            yield _MARKDOWN, name
