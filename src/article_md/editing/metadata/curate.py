"""Which fields `--curate` chooses by evidence, and the choices that take only a few lines."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from article_md.editing.folding import letters, topic_words, words
from article_md.editing.metadata.authors import choose_authors
from article_md.editing.metadata.candidates import Candidate, Choice, Evidence, weigh
from article_md.editing.metadata.dates import choose_date
from article_md.editing.metadata.garbling import repaired
from article_md.editing.metadata.headings import BODIES
from article_md.editing.metadata.labels import choose_labels
from article_md.editing.metadata.language import choose_language
from article_md.editing.metadata.site import LONGEST_AFFIX, SEPARATOR, is_domain
from article_md.editing.metadata.titles import choose_title
from article_md.metadata.identity import publishers_address
from article_md.model.addresses import host_of
from article_md.model.text import decode_text, one_line

_STAND_IN_PICTURE = re.compile(
    r"(?<![a-z])(?:logo|logotipo|placeholder|fallback|avatar|icon|default(?=[-_]))(?![a-z])"
    r"|(?<=[a-z][-_])default\b",
    re.IGNORECASE,
)
_HANDLE = re.compile(r"@\w+|\w+_\w+")
_COMPANY = re.compile(r" (?:GmbH|AG|KG|Ltda?|Inc|LLC|S\.[AL]\.)(?!\w)|://")  # the site's owner
_MOST_NAME_WORDS = 5
_STORY = 4000  # characters


def _address(candidates: list[Candidate], evidence: Evidence) -> Choice:
    address = candidates and publishers_address(evidence.article, candidates[0].value)
    offers = [replace(one, value=address) for one in candidates if one.value == address]
    offers += [replace(one, value=address) for one in candidates[:1]]
    return Choice(weigh(offers), "not the publisher's own address")


def _site_name(candidates: list[Candidate], evidence: Evidence) -> Choice:
    """A name before a domain, and one that the page's title bears out before another."""
    page_title = one_line(decode_text(str(repaired(evidence.article.text("page_title")))))
    labels = SEPARATOR.split(page_title[-LONGEST_AFFIX:])[1:]
    names = list(filter(evidence.site.is_called, labels))
    if not names and any(_HANDLE.fullmatch(one.value) for one in candidates):
        names = [label for label in labels[-1:] if len(label.split()) <= _MOST_NAME_WORDS]
    shown = [Candidate("page_title", name, name) for name in names]
    keys = {letters(candidate.value) for candidate in shown}
    without_slogans = [
        replace(candidate, value=SEPARATOR.split(candidate.value)[0] or candidate.value)
        for candidate in candidates
    ]
    server = host_of(evidence.article.text("crawled_url")) or ""
    is_wrapped = server not in evidence.address  # so it came through an archive or a cache
    sections = set(map(letters, evidence.address.split("/")[3:4]))

    def is_shown(one: Candidate) -> bool:
        name, initials = letters(one.value), "".join(word[0] for word in words(one.value))
        return any(key in name or name in key or key in initials for key in keys)

    objections = (
        lambda one: _HANDLE.fullmatch(one.value) or (is_wrapped and one.value in server),
        lambda one: letters(one.value) in sections and not is_shown(one),
        lambda one: _COMPANY.search(one.value),
        lambda one: is_domain(one.value),
    )
    offers = [one for one in without_slogans + shown if letters(one.value)]
    winner = weigh(offers, objections, is_shown)
    return Choice(winner, "a domain, company, handle or section, or less supported")


def _subtitle(candidates: list[Candidate], evidence: Evidence) -> Choice:
    """The one that most sources give, but never one that another source continues."""
    site, title = evidence.site, letters(evidence.title)
    texts = [candidate.value for candidate in candidates]
    keys = {text: letters(site.cut_from(text)) for text in set(texts)}

    cut = {
        key
        for key in keys.values()
        for other in keys.values()
        if other.startswith(key) and other != key
    }
    votes = Counter(map(keys.get, texts))
    summaries = [
        one
        for one in candidates
        if not (_is_title(keys[one.value], title) or _is_slogan(one.value, evidence))
    ]
    winner = weigh(
        summaries, [lambda one: keys[one.value] in cut], lambda one: votes[keys[one.value]]
    )
    return Choice(winner, "cut short, less supported, or only the title or the site's slogan")


def _is_title(key: str, title: str) -> bool:
    """Whether a summary is the title, cut short or with a label."""
    return title.startswith(key) or (title in key and len(key) < 1.3 * len(title))


def _is_slogan(text: str, evidence: Evidence) -> bool:
    """Whether it describes the site: it lacks the headline's words, and most of the story's."""
    own = topic_words(text)
    is_about_site = evidence.site.is_mentioned_in(text) or text.count(",") > 2  # lists its sections
    if not (is_about_site and own.isdisjoint(topic_words(evidence.title))):
        return evidence.site.is_called(text)
    story = " ".join(evidence.article.text(source)[:_STORY] for source in BODIES)
    return evidence.site.is_called(text) or len(own & topic_words(story)) < len(own) / 3


def _top_image(candidates: list[Candidate], evidence: Evidence) -> Choice:
    """A site's stand-in is no picture of the story, unless its name has the headline's words."""

    def name_of(one: Candidate) -> str:
        return str(one.value).partition("?")[0].rpartition("/")[2]

    def is_stand_in(one: Candidate) -> object:
        return _STAND_IN_PICTURE.search(name_of(one))

    subject = topic_words(evidence.title)
    fitting = (
        one for one in candidates if not is_stand_in(one) or subject & topic_words(name_of(one))
    )
    return Choice(weigh(fitting, [is_stand_in]), "a stand-in, or no better")


CHOOSERS: dict[str, Callable[[list[Candidate], Evidence], Choice]] = {
    "original_url": _address,
    "site_name": _site_name,
    "title": choose_title,
    "subtitle": _subtitle,
    "authors": choose_authors,
    "publish_date": choose_date,
    "language": choose_language,
    "top_image": _top_image,
} | dict.fromkeys(("categories", "tags", "keywords"), choose_labels)
