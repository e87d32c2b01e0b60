"""The writers whom a body names: in a byline at its top, or a signature at either end."""

import re

from article_md.editing.folding import letters
from article_md.editing.metadata.byline_words import NAME_PARTICLES
from article_md.editing.metadata.bylines import CREDIT
from article_md.editing.metadata.candidates import Candidate, Evidence
from article_md.editing.metadata.headings import edge_lines

_WORD = r"[A-ZÀ-ÞĀ-ŽА-Я][^\W\d]*+(?:[.'’-]++[^\W\d]*+)*+"
_NAME = rf"{_WORD}(?: (?:(?:{'|'.join(sorted(NAME_PARTICLES))}) )*{_WORD}){{1,4}}"
_NAMES = rf"((?:{_NAME}(?:, {_NAME})* (?:and|e|y|und|et|en|og|och|&) )?{_NAME})(?= ?[^\w ]| \d|$)"
_SIGNATURE = re.compile(rf"(?i:(?:this \w+ was )?(?:{CREDIT})) ?{_NAMES}")
# "By" may also open a sentence, which would end as one.
_BYLINE = re.compile(rf"(?i:by|por|von|par|di|door|av|af):? {_NAMES}(?!.*[.!?:]$).{{,80}}$")


def credits_in_body(evidence: Evidence) -> list[Candidate]:
    """The first credit in each extraction. One at the top comes before any at the end."""
    found: dict[str, Candidate] = {}
    for at_top in (True, False):
        for source, line in edge_lines(evidence.article, at_top):
            credit = _SIGNATURE.match(line) or (_BYLINE.match(line) if at_top else None)
            if credit and letters(credit[1]) not in letters(evidence.title):  # not the subject
                found.setdefault(source, Candidate(source, [credit[1]], line))
    return list(found.values())
