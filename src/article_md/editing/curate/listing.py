"""Signs that a page is a home, section, search or tag page, and not an article."""

import re
from math import sqrt

from article_md.editing.curate.context import Context
from article_md.editing.curate.logistic import Features, chance
from article_md.editing.curate.truncation import trails_off

_ADDRESS = re.compile(r"//[^/?#]*([^?#]*)([^#]*)|")
_HOME = re.compile(r"(?:/[a-z]{2}(?:-[a-z]{2})?)?(?:/(?:index|home|default)(?:\.\w+)?)?/?")
_INDEX = re.compile(
    r"[/-](?:tags?|[ck]ategor\w+|topics?|th?em(?:as?|en)|se[ck]+t?ion|secao|editoria|rubri\w+|c"
    r"|etiquetas?|auth?ors?|search|busca\w*|suche|recherche|collections?|browse|shop)(?:[/?]|$)"
    r"|/page/\d+/?$|[?&](?:s|q|query|search|tag|cat)="
)
_SLUG = re.compile(r"(?:[^-_+/]++[-_+]++){4}|(?:%\w\w){15}")  # five words, or a long escaped one
_NUMBER = re.compile(r"\d{5}|/(?:19|20)\d\d\b|\b(?=[a-z]*\d)\w{8}|id=|\bp=\d")
_HEADLINE = 40  # bytes
_LIKELY = 0.4
# Each sign's weight, as `benchmarks/doubt.py --fit` prints it, and what the sign says.
_SIGNS = {
    "home": (2.957, "the address of a home page"),
    "index": (1.743, "the address of a section, tag or search"),
    "bare_address": (2.212, "no headline, date or number in its address"),
    "short_title": (3.505, "a name for a headline"),
    "unsigned": (1.504, "no author"),
    "untimed": (1.601, "no time of publication"),
    "teasers": (4.73, "paragraphs that break off"),
    "links": (2.592, "many lines that are links"),
    "disputed": (3.682, "little prose that the extractions agree on"),
}
_WEIGHTS = {"bias": -8.307} | {name: weight for name, (weight, _) in _SIGNS.items()}


def why_not_an_article(context: Context) -> str | None:
    features = listing_features(context)
    if chance(features, _WEIGHTS) < _LIKELY:
        return None
    strongest = sorted(features, key=lambda name: -_WEIGHTS[name] * features[name])[:3]
    return f"it looks like a list of other pages: {'; '.join(_SIGNS[n][1] for n in strongest)}"


def listing_features(context: Context) -> Features:
    """The signs of a listing page. Dropped blocks count, since its links are the first to go."""
    page, rivals = context.page, context.consensus.rivals
    path, query = _ADDRESS.findall(page.url.lower()[:500].partition(":")[2])[0]
    texts = [one for one in context.candidates if one.key]
    prose = [one for one in texts if one.is_prose]
    has_slug = bool(_SLUG.search(path))
    teasers = sum(trails_off(one.block.text) for one in texts)
    links = sum(one.link_share > 0.8 and one.size > _HEADLINE / 2 for one in texts)
    agreed = sum(one.size for one in prose if not one.lacking and (one.votes or not rivals))
    return {
        "home": bool(_HOME.fullmatch(path)) and not query,
        "index": bool(_INDEX.search(path + query)) and not has_slug,
        "bare_address": not (has_slug or _NUMBER.search(path + query)),
        "short_title": max(1 - len(min(page.titles, key=len, default="").encode()) / _HEADLINE, 0),
        "unsigned": not page.authors,
        "untimed": "T" not in page.published,
        "teasers": sqrt(max(teasers - 1, 0) / (len(prose) + teasers + 1)),
        "links": sqrt(max(links - 2, 0) / (len(prose) + links + 1)),
        "disputed": 1 - agreed / (sum(one.size for one in texts) + 1),
    }
