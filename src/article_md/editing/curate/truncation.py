"""Signs that a body stops before the article does, among the lines kept and those dropped."""

import re
from collections.abc import Iterator

from article_md.editing.curate import gate_words, phrases, wording
from article_md.editing.curate.align import LINE, Candidate
from article_md.editing.curate.context import Context
from article_md.editing.folding import plain_words
from article_md.editing.words import NETWORKS

_BOX = 600  # bytes of letters, as are the next two: the prose that may follow a notice
_TEASER = 1500
_SHORT = 3000
_NOTICE = 300  # characters
_LINE_OR_SENTENCE = re.compile(r"\n+|(?<=[.…\]。]) ")
_PAGE_NUMBERS = re.compile(r"\D*\b1(?:\D+2(?:\D+\d\d?)*|(?: \w+ | ?/ ?)[2-9])\D*")
_PAGE_TWO = re.compile(r"(?:\.html?|/)?(?:[?&/_,-]\D{0,8}2(?:\.html?|/)?)(?:#.*)?")
_FIGURE = re.compile(r"[$€£¥₽₹] ?\d|\d ?(?:[%€₽円元字원]|kr\b|zł|Kč|文字)")
_SHOP = re.compile(r"/(?:subscri|suscri|assin|ab+on|abo\b|log-?in|sign-?in|regist|plans|checkout)")
# Words of a line that offers something else, or only leads past an advertisement.
_OTHER_OFFERS = phrases.PROMOTION_WORDS | phrases.CLOSERS | NETWORKS - {"x", "email", "mail"}
_OTHER_OFFERS |= {"comment", "youtube", "podcast", "advertisement", "below", "main"}


def why_truncated(context: Context) -> str | None:
    kept = [one for one in context.texts if not one.dropped]
    size, ending = sum(one.size for one in kept), list(_ending(context))
    lines = {one.block.text: _shape_signs(one, context) for one in ending}
    for extraction in (*context.consensus.members, *context.consensus.rivals):
        for line in _LINE_OR_SENTENCE.split(extraction.text[-_NOTICE:].strip())[1:]:
            lines.setdefault(line, not wording.ends_sentence(line))
    if any(map(_counts_pages, lines)) or any(is_pager(one, context) for one in ending):
        return "it is one page of several"
    for line, signs in lines.items():
        if len(line) < _NOTICE and _is_notice(line, signs, size, context):
            return "the page says that the rest is for subscribers, or is elsewhere"
    last = kept[-1].block.text if kept and size < _TEASER else ""
    is_mid_sentence = last[-1:].islower() and kept[-1].is_prose and kept[-1].block.tag == "p"
    return "it is short, and breaks off" if is_mid_sentence or trails_off(last) else None


def trails_off(text: str) -> bool:
    return text.rstrip("]) ").endswith(("…", "..."))


def is_pager(one: Candidate, context: Context) -> bool:
    """Page numbers under the text, or a link to the article's second page."""
    if one.is_prose or 0 <= one.place <= context.last:
        return False
    return _counts_pages(one.block.text) or any(map(_PAGE_TWO.fullmatch, _own_links(one, context)))


def _counts_pages(line: str) -> bool:
    """As in "Page 1 of 3" or "1 2 3 Next"."""
    folded = f" {plain_words(line)} " if len(line) < LINE and _PAGE_NUMBERS.fullmatch(line) else ""
    return " 1 2 3 " in folded or bool(gate_words.PAGE.search(folded))


def _own_links(one: Candidate, context: Context) -> list[str]:
    """What each link adds to the article's own address, unless that is the site's."""
    own = context.page.url.partition("?")[0].rstrip("/").removesuffix(".html")
    links = one.block.links if own.count("/") > 2 else []
    return [address[len(own) :] for address, _ in links if address.startswith(own)]


def _ending(context: Context) -> Iterator[Candidate]:
    """The last blocks, of whichever extraction, back to where the article's prose is going on."""
    following = 0
    for one in reversed(context.candidates):
        if following > _BOX:
            return
        if one.key and not one.is_caption:
            yield one
        following += one.size * (one.is_prose and not one.dropped)


def _shape_signs(one: Candidate, context: Context) -> int:
    """It stands apart from the text, links back to the article, or (twice) links to a shop."""
    sells = one.size < 2 * LINE and any(_SHOP.search(to) for to, _ in one.block.links)
    is_apart = bool(one.dropped or one.lacking or not one.is_prose)
    return is_apart + bool(_own_links(one, context)) + 2 * sells


def _is_notice(line: str, signs: int, body_size: int, context: Context) -> bool:
    """Whether it is a paywall's notice: three signs, and one more each for a long body or line.

    Each meaning adds a sign, as does a price. Subscribing adds two, unless the story is about it.
    An offer that says nothing of the text loses two, unless the body is a mere teaser.
    """
    folded = f" {plain_words(line)} "
    rest = bool(gate_words.THE_REST.search(folded))
    text = bool(gate_words.READING.search(folded)) + bool(gate_words.ARTICLE.search(folded))
    if wording.has_speech(line) or not _OTHER_OFFERS.isdisjoint(folded.split()):
        return False
    subscribes = bool(gate_words.SUBSCRIBING.search(folded))
    if subscribes:
        opening = " ".join([*context.page.titles, context.agreed_text.replace(line, "")[:_NOTICE]])
        subscribes = not gate_words.SUBSCRIBING.search(f" {plain_words(opening)} ")
    limits = 2 * subscribes + rest + min(len(set(gate_words.ACCESS.findall(folded))), 2)
    if subscribes or (limits and text):
        signs += limits + text + bool(_FIGURE.search(line))
    is_mere_offer = body_size > _TEASER and not (rest or text)
    return signs - 2 * is_mere_offer >= 3 + (body_size > _SHORT) + (len(line) > _NOTICE / 2)
