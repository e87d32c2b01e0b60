"""Choosing the title."""

import re
from collections.abc import Set
from dataclasses import replace
from urllib.parse import unquote

from article_md.editing.folding import letters, topic_words
from article_md.editing.metadata.candidates import Candidate, Choice, Evidence, weigh
from article_md.editing.metadata.garbling import has_lost_characters, repaired
from article_md.editing.metadata.headings import BODIES, Heading, opening_headings
from article_md.editing.metadata.site import LONGEST_AFFIX, SEPARATOR

# Between equals, a headline written for readers beats one written for search engines.
_PREFERENCE = ("trafilatura.title", "input_meta.titulo", "newspaper4k.title", "page_title")
# These cut the page's <title> short, often at a hyphen, so with it they are a single witness.
_CUTTERS = ("newspaper4k.title", "readability.title")
_DESCRIPTIONS = ("trafilatura.description", "newspaper4k.meta_description")
_MOST_LABEL_WORDS = 6
_NUMBERED = re.compile(
    r"\d|\b[IVX]+\b|(?i:\b(?:parte?|partie|teil|cap[ií]tulo|chapter|epis[oó]d\w+)\b)"
)
_SEAM = re.compile(r"\w(?=[^\W_a-z])")
_TRAIL_MARKS = tuple(">›〉")
_WHY = "another title has better support"


def choose_title(candidates: list[Candidate], evidence: Evidence) -> Choice:
    """The title that most independent witnesses give, the body's own heading among them."""
    headings = opening_headings(evidence.article)
    texts = {candidate.value for candidate in candidates}
    is_undisputed = len(texts | {heading.text for heading in headings if heading.is_h1}) == 1
    if not candidates or (is_undisputed and not SEPARATOR.search(candidates[0].value)):
        return Choice(candidates[0] if candidates else None, _WHY)
    slug = topic_words(unquote(evidence.address.split("/", 3)[-1].partition("?")[0]))
    whole = set(map(letters, texts))
    shown = {letters(heading.text) for heading in headings}
    titles = [
        replace(candidate, value=_without_labels(candidate.value, whole, shown, slug, evidence))
        for candidate in sorted(candidates, key=_place_in_preference)
    ]
    titles = _headlines_among(headings, candidates, evidence) + titles
    keys = {title.source: letters(title.value) for title in titles}
    witnesses: list[Set[str | None]] = [
        shown,
        {keys.get("trafilatura.title")},
        {keys.get("input_meta.titulo")} - {keys.get("page_title")},
        {keys.get(source) for source in ("page_title", *_CUTTERS)},
    ]
    topic = slug | topic_words(" ".join(map(evidence.article.text, _DESCRIPTIONS)))

    def is_on_topic(title: Candidate) -> bool:
        return not topic.isdisjoint(topic_words(title.value))

    def is_part(title: Candidate) -> bool:
        return any(keys[title.source] in other != keys[title.source] for other in keys.values())

    objections = (
        lambda title: title.flaw or _is_glued(title.value, titles),
        lambda title: is_part(title) and _is_cut_short(title.value, titles),
        lambda title: title.source not in BODIES,
    )
    merits = (lambda title: not (title.source in _CUTTERS and is_part(title)), is_on_topic)
    winner = weigh(
        titles, objections, lambda one: sum(keys[one.source] in w for w in witnesses), merits
    )
    return Choice(winner, _WHY)


def _is_glued(text: str, titles: list[Candidate]) -> bool:
    """Whether a kicker runs into the headline with no space between, or a trail leads up to it."""
    before = (text.removesuffix(title.value) for title in titles if text.endswith(title.value))
    if any(each.rstrip().endswith(_TRAIL_MARKS) for each in before):
        return True
    seams = (seam.end() for seam in _SEAM.finditer(text) if text[seam.end()].isupper())
    return any(" " in text[at:] and title.value == text[at:] for at in seams for title in titles)


def _place_in_preference(candidate: Candidate) -> int:
    source = candidate.source
    return _PREFERENCE.index(source) if source in _PREFERENCE else len(_PREFERENCE)


def _is_cut_short(text: str, titles: list[Candidate]) -> bool:
    """Whether the title stops at an ellipsis, or at a quotation mark that ended its attribute."""
    is_at_quote = any(title.value.startswith((f'{text} "', f"{text}'")) for title in titles)
    return is_at_quote or text.endswith(("...", "…"))


def _headlines_among(
    headings: list[Heading], titles: list[Candidate], evidence: Evidence
) -> list[Candidate]:
    """Each H1 that no source gives, but that shares their words. Another may head a sidebar."""
    given = {letters(text) for text in {title.value for title in titles}}
    headlines = []
    for heading in headings:
        text = evidence.site.cut_from(str(repaired(heading.text)))
        key = letters(text)
        if not heading.is_h1 or any(key in other for other in given):
            continue
        if has_lost_characters(text) or evidence.site.is_called(text) or text.endswith(":"):
            continue
        own = topic_words(text)
        shared = own & topic_words(" ".join(title.value for title in titles))
        is_repeated = sum(other.text == heading.text for other in headings) > 1
        if titles[0].flaw or len(shared) > (0 if is_repeated else min(len(own) / 2, 1)):
            headlines.append(Candidate(heading.source, text, heading.text))
    return headlines


def _without_labels(
    title: str, whole: set[str], shown: set[str], slug: set[str], evidence: Evidence
) -> str:
    """Cut a section or slogan from the end, where the rest is known to stand alone."""
    for separator in SEPARATOR.finditer(title, max(1, len(title) - LONGEST_AFFIX)):
        head = title[: separator.start()]
        label = SEPARATOR.split(title[separator.end() :])[0]
        if letters(title) in shown and "|" not in separator[0]:
            continue
        if letters(head) in shown:
            return head
        if len(label.split()) > _MOST_LABEL_WORDS or len(label) >= len(head):
            continue
        # With no source that lacks it, a label may be the headline's own, as "Part 2" is.
        is_section = len(label.split()) <= 2 and not _NUMBERED.search(label)
        if "|" in separator[0] and (letters(head) in whole or is_section):
            return head
        # A dash also joins the halves of a headline, so what follows must look like a name.
        is_name = label.istitle() or label.isupper()
        is_outside_slug = bool(slug & topic_words(head)) and not slug & topic_words(label)
        is_site = evidence.site.is_mentioned_in(label) or (is_name and is_outside_slug)
        if is_site and letters(head) in whole:
            return head
    return title
