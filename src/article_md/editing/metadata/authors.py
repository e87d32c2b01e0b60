"""Choosing the authors."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from article_md.editing.folding import letters, words
from article_md.editing.metadata.byline_words import (
    DESKS,
    GIVEN_NAMES,
    NAME_PARTICLES,
    NOBODY,
    PAGE_FURNITURE,
    PAPERS,
    ROLE_QUALIFIERS,
    ROLES,
    SUFFIX,
)
from article_md.editing.metadata.bylines import LONGEST_BYLINE, tidy_authors
from article_md.editing.metadata.candidates import Candidate, Choice, Evidence, weigh
from article_md.editing.metadata.credits import credits_in_body
from article_md.editing.metadata.headings import BODIES, PLAIN_TEXTS
from article_md.editing.metadata.site import Site
from article_md.metadata.loose_dates import months

# trafilatura reads the byline but respells it. newspaper4k keeps the spelling, but gathers every
# name on the page. readability has the page's author tag.
_BYLINE, _GATHERED, _TAG = "trafilatura.author", "newspaper4k.authors", "readability.author"
_BRACKETS = re.compile(r" ?\([^()]*\)")
_BETWEEN_PARTS = re.compile(rf", ?+(?!{SUFFIX})| [-–—/|•·] |(?<=[a-z]{{3}})\. ")
_CONJUNCTION = re.compile(r" (?:[Aa]nd|AND|e|y|[Uu]nd|et|og|och|&) ")
_SURNAME_FIRST = re.compile(r"[^\s,]+, [^\s,]+")
_DANGLING = re.compile(r" (?:and|e|y|und|et|avec|mit|with|com|con|de|&)$")
_DOTTED = re.compile(r"(?:[a-z_]+\.){2,}[a-z_]+")  # a template's variable
_STRAY_MARKS = " '\"•·|–—-,:/"
_MOST_NAME_WORDS = 6  # besides particles
_MOST_UNCONFIRMED = 4

# Names by their letters, in the order of the source.
Names = dict[str, str]


def choose_authors(candidates: list[Candidate], evidence: Evidence) -> Choice:
    """The people of the byline or, with none, its desk or agency."""
    site, credits = evidence.site, credits_in_body(evidence)
    # What several sources give as one name stays whole, though a word of it is in some list.
    counts = Counter(key for one in (*candidates, *credits) for key in set(map(letters, one.value)))
    agreed = {key for key, count in counts.items() if count > 1}
    names = {one.source: _names(one.value, site, agreed) for one in (*candidates, *credits)}
    sure = [name for one in credits for name in names[one.source].values()]
    byline = names.get(_BYLINE, {}).items()
    names[_BYLINE] = _by_letters(n if key in agreed else _without_month(n) for key, n in byline)
    names = {source: _without_run_ons(found, sure) for source, found in names.items()}
    people = {
        source: [key for key in found if _is_person(found[key], site, key in agreed)]
        for source, found in names.items()
    }
    signed = next((set(people[one.source]) for one in credits if people[one.source]), set())
    wanted = _credited_people(people, names, evidence)
    if not wanted or wanted < signed:
        wanted = signed or _credited_body(names, site)
    if wanted:
        wanted |= _own_credits(candidates, site) & names.get(_BYLINE, {}).keys()
    offers = [
        replace(candidate, value=[name for key, name in found.items() if key in wanted])
        for candidate in (*candidates, *credits)
        if wanted and wanted <= (found := names[candidate.source]).keys()
    ]
    why = "not the names of the byline, or not as well spelled"
    merits = (
        lambda one: one.source in (_BYLINE, _GATHERED, _TAG),
        lambda one: one.source != _BYLINE,
    )
    return Choice(weigh(offers, [_is_badly_spelled], merits=merits), why)


def _is_badly_spelled(one: Candidate) -> bool:
    """In capitals, or as the slug of an address."""
    return any(
        (" " in name and name.isupper()) or ("-" in name and name.islower()) for name in one.value
    )


def _without_month(name: str) -> str:
    """trafilatura strips a date's figures, and leaves its month after the name."""
    start, _, last = name.rpartition(" ")
    return start if letters(last) in months() and len(start.split()) != 1 else name


def _without_run_ons(names: Names, sure: list[str]) -> Names:
    """A name may run into a place or a date. The body's credit shows where it ends."""
    return _by_letters(
        next((one for one in sure if f" {one} " in f" {name} "), name) for name in names.values()
    )


def _by_letters(names: Iterable[str]) -> Names:
    found: Names = {}
    for name in filter(None, names):
        found.setdefault(letters(name), name)
    return found


def _own_credits(candidates: list[Candidate], site: Site) -> set[str]:
    """Desks, agencies and pen names with a credit of their own, not one that follows a name."""
    gathered = [candidate.value for candidate in candidates if candidate.source == _GATHERED]
    return {
        letters(name)
        for names in gathered
        for name in names
        if (_is_desk(name) or name.islower())
        and not (site.is_called(name) or site.is_mentioned_in(name))
    }


def _credited_people(
    people: dict[str, list[str]], names: dict[str, Names], evidence: Evidence
) -> set[str]:
    byline, gathered, tag = (people.get(source, []) for source in (_BYLINE, _GATHERED, _TAG))
    if not byline:
        is_crowd = len(gathered) > _MOST_UNCONFIRMED and bool(tag or names.get(_BYLINE))
        return set(tag if is_crowd else gathered or tag)
    # An author tag that trails the page's other names holds the publisher.
    if len(byline) > 1 and tag == byline[:1] == gathered[-1:] and byline[1] == gathered[0]:
        return set(byline[1:])
    # trafilatura may miss a co-author. Beside an author tag, or in the text, it is somebody else.
    more = set(gathered) - set(byline)
    if len(more) == 1 and set(byline) < set(gathered) and not tag:
        name = names[_GATHERED][more.pop()]
        if not any(name in evidence.article.text(source) for source in (*PLAIN_TEXTS, *BODIES)):
            return set(gathered)
    return set(byline)


def _credited_body(names: dict[str, Names], site: Site) -> set[str]:
    """The desk, agency or outlet that most sources give, or else the pen name."""
    sources = [_GATHERED, _BYLINE, _TAG]
    if len(names.get(_GATHERED, {})) > _MOST_UNCONFIRMED:
        sources.remove(_GATHERED)
    offered = [Candidate(s, name, name) for s in sources for name in names.get(s, {}).values()]
    winner = weigh(
        offered,
        [lambda one: not (_is_desk(one.value) or site.is_called(one.value))],
        lambda one: sum(letters(one.value) in found for found in names.values()),
    )
    return {letters(winner.value)} if winner else set()


def _names(authors: list[str], site: Site, agreed: set[str]) -> Names:
    """Each name of a source on its own, without roles, dates and what is no name at all."""
    parts = [
        _without_role(_DANGLING.sub("", name.strip(_STRAY_MARKS)), site).rstrip(",")
        for author in authors
        if len(author) <= LONGEST_BYLINE
        for name in _split(author, site, letters(author) in agreed)
    ]
    parts = [part for part in parts if _may_be_name(part, letters(part) in agreed)]
    return _by_letters(tidy_authors(parts))


def _split(author: str, site: Site, is_agreed: bool) -> list[str]:
    if site.is_called(author) or _SURNAME_FIRST.fullmatch(author):
        return [author]
    names = []
    for part in _BETWEEN_PARTS.split(_BRACKETS.sub("", author)):
        joined = _CONJUNCTION.split(part)
        # "Ortega y Gasset" is one surname, and so may "Costa e Silva Lobo" be.
        is_iberian = len(joined) == 2 and (" e " in part or " y " in part)
        is_surname = is_agreed and is_iberian and GIVEN_NAMES.isdisjoint(words(joined[1])[:1])
        names += joined if all(" " in name for name in joined) and not is_surname else [part]
    return names


def _without_role(name: str, site: Site) -> str:
    """Cut a job title or the outlet. With under two words left, it was all title."""
    parts = name.split()
    keys = list(map(letters, parts))
    for end in range(2, len(parts)):
        outlet = [key for key in keys[end:] if key not in ROLES and key not in ROLE_QUALIFIERS]
        person = " ".join(parts[:end])
        if site.is_called(" ".join(outlet)) and _is_person(person, site):
            return name if keys[end - 1] in NAME_PARTICLES else person
    if ROLES.isdisjoint(keys) or site.is_called(name):
        return name
    end = next(at for at, key in enumerate(keys) if key in ROLES)
    while end and keys[end - 1] in ROLE_QUALIFIERS:
        end -= 1
    return " ".join(parts[:end]) if end > 1 and DESKS.isdisjoint(keys[:end]) else ""


def _may_be_name(text: str, is_agreed: bool) -> bool:
    parts = words(text)
    names = [word for word in text.split() if word not in NAME_PARTICLES]
    is_plain_name = is_agreed and len(names) > 1 and all(word[0].isupper() for word in names)
    if not any(map(str.isalpha, text)) or len(names) > _MOST_NAME_WORDS + 3 * is_plain_name:
        return False
    is_label = NOBODY.issuperset(parts) or ROLE_QUALIFIERS.issuperset(parts)
    is_address = "@" in text or _DOTTED.fullmatch(text) or "www" in parts or "https" in parts
    is_furniture = not PAGE_FURNITURE.isdisjoint(parts[:-1] if is_plain_name else parts)
    return not (is_label or is_address or is_furniture)


def _is_person(name: str, site: Site, is_agreed: bool = False) -> bool:
    """Several words, the first with a capital if its script has any, that name no outlet."""
    has_case = name.lower() != name.upper()
    if has_case and (" " not in name or name[0].islower()):
        return False
    *given, last = words(name) or [""]
    is_surname = is_agreed and last in PAPERS and len(given) > 1 and DESKS.isdisjoint(given)
    is_outlet = site.is_called(name) or site.is_edition(name) or (_is_desk(name) and not is_surname)
    return not (is_outlet or any(map(str.isdigit, name)))


def _is_desk(name: str) -> bool:
    return not DESKS.isdisjoint(words(name))
