"""Choosing the language: a declared tag in its standard form, unless the text contradicts it."""

import re
from dataclasses import replace
from functools import cache, lru_cache

from langcodes import standardize_tag, tag_is_valid
from langdetect_rs import DetectorFactory, LangDetectException
from langdetect_rs.detector_factory import PROFILES_DIRECTORY

from article_md.editing.metadata.candidates import Candidate, Choice, Evidence, weigh
from article_md.editing.metadata.headings import BODIES, PLAIN_TEXTS
from article_md.model.article import Article

_MARKUP = re.compile(r"<[^<>]*>|&#?\w+;|\]\([^()\s]*\)")
_FIRST_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8}){0,4}\b")
_NO_LANGUAGE = {"und", "mul", "mis", "zxx"}
_MARKUP_READ = 20_000
_SAMPLE = 300
_GLANCE = 100
# A short text may name a missing language, but it cannot overrule a declared one.
_SHORTEST_TO_DETECT = 60
_SHORTEST_TO_OVERRULE = 150
_SURE = 0.99


def choose_language(candidates: list[Candidate], evidence: Evidence) -> Choice:
    declared = [
        replace(candidate, value=tag)
        for candidate in candidates
        if (tag := _standard_tag(candidate.value))
    ]
    source, text = _prose(evidence.article)
    languages = {_primary(candidate.value) for candidate in declared}
    # An undisputed language is nearly always right, which a glance is enough to confirm.
    is_confirmed = len(languages) == 1 and _language_at(text, 1 / 2, _GLANCE, trials=1) in languages
    middle = languages.pop() if is_confirmed else _language_at(text, 1 / 2)
    if matching := [candidate for candidate in declared if _primary(candidate.value) == middle]:
        return Choice(_most_exact(matching), "less exact, or not the language of the text")
    if middle and _may_detect(text, declared) and _is_all_in(middle, text):
        return Choice(Candidate(source, middle, middle), "not the language of the text")
    return Choice(_most_exact(declared), "less exact, or not a language tag")


def _standard_tag(text: str) -> str | None:
    tag = _FIRST_TAG.match(text)
    return _standardised(tag[0]) if tag else None


@lru_cache(maxsize=256)
def _standardised(tag: str) -> str | None:
    for attempt in (tag, _primary(tag.replace("_", "-"))):
        if tag_is_valid(attempt) and attempt.lower() not in _NO_LANGUAGE:
            return re.sub(r"^no\b", "nb", standardize_tag(attempt))  # as pages mean Bokmål
    return None


def _primary(tag: str) -> str:
    return tag.partition("-")[0]


def _most_exact(candidates: list[Candidate]) -> Candidate | None:
    """The first one's language, with a region or script if any source gives it one."""
    others = [lambda one: _primary(one.value) != _primary(candidates[0].value)]
    return weigh(candidates, others, merits=[lambda one: "-" in one.value])


def _prose(article: Article) -> tuple[str, str]:
    """The longest plain text, else a body without its markup, and the source's name."""
    source = max(PLAIN_TEXTS, key=lambda name: len(article.text(name)))
    if len(article.text(source)) >= _SHORTEST_TO_DETECT:
        return source, article.text(source)
    source = max(BODIES, key=lambda name: len(article.text(name)))
    return source, " ".join(_MARKUP.sub(" ", article.text(source)[:_MARKUP_READ]).split())


def _may_detect(text: str, declared: list[Candidate]) -> bool:
    """Whether to trust the detector, which takes a language that it lacks for a neighbour."""
    if not declared:
        return len(text) >= _SHORTEST_TO_DETECT
    known = set(map(_primary, _detectors().get_lang_list()))
    are_known = all(_primary(candidate.value) in known for candidate in declared)
    return are_known and len(text) >= _SHORTEST_TO_OVERRULE


def _is_all_in(language: str, text: str) -> bool:
    """Whether several passages are in the language. One alone may be a quotation or code."""
    return _language_at(text, 1 / 6) == language or _language_at(text, 5 / 6) == language


def _language_at(text: str, position: float, size: int = _SAMPLE, trials: int = 7) -> str | None:
    start = max(0, int((len(text) - size) * position))
    detector = _detectors().create()
    detector.n_trial = trials
    detector.append(text[start : start + size])
    try:
        guesses = detector.get_probabilities()
    except LangDetectException:  # no letter of a script that it knows
        return None
    return _primary(guesses[0].lang) if guesses and guesses[0].prob >= _SURE else None


@cache
def _detectors() -> DetectorFactory:
    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)  # it samples at random
    return factory
