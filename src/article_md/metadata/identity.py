"""Which address identifies an article: its own, or the canonical one of which it is a copy.

Pages are often wrong about their canonical address. Two articles with one id would share their
corrections and takedowns, so a claim is believed only on evidence that it is this article's.
"""

import re
from collections.abc import Iterator

from article_md.metadata.pages import Page, words
from article_md.model.addresses import address_key, decode_entities, host_of, web_address
from article_md.model.article import Article
from article_md.model.tracking import without_incidentals
from article_md.model.wrappers import is_forwarding_host, unwrapped

# newspaper4k reads rel=canonical. trafilatura may give og:url, which is often a short link.
_CLAIMS = ("newspaper4k.canonical_link", "trafilatura.canonical_url")
_TITLES = (
    *("newspaper4k.title", "trafilatura.title", "readability.title"),
    *("page_title", "input_meta.titulo"),
)
_LONGEST = 2000  # which bounds the cost of the patterns
_MOST_LINKS = 5
_FULL_SLUG = 3  # words; a section's name seldom has as many
_LONG_SLUG = 5
_JOINING_COMMA = re.compile(r",[,\s]{0,9}(?=https?://)", re.IGNORECASE)
_TITLE_SEPARATOR = re.compile(r" [-–—·»] |[|｜]")
_ONE_SHORT_SEGMENT = re.compile(r"[^/]+/([A-Za-z0-9_-]{2,12})")
# Unlike `Brexit`, `covid19`, `top-10s` and `n44711`, which a publisher may have chosen.
_OPAQUE = re.compile(
    r"[A-Za-z0-9]*?(?:\d[A-Za-z]|[a-z][A-Z](?![a-z]{3})|[A-Z]{2}[a-z])|[A-Za-z]{1,2}\d$"
)
_PUBLISHERS_OWN = re.compile(r"^https?://www\.|/[0-9a-f]{8,}(?:[/?#]|$)")
_PAGE_PARAMETERS = ("page", "pagina", "seite", "pg", "paged")
_SEQUEL = re.compile(r"[/_,-](?:(?:page|pagina|seite|p)[/_-]?)?(?:[2-9]|[1-9]\d)")
_DIGITS = re.compile(r"\d+")

Headlines = list[set[str]]


def identifying_address(article: Article, address: str) -> str:
    """The publisher's address whose digest is the article's id. `address` is its original one."""
    own = next(_addresses(address), None) or unwrapped(address)
    if len(own) > _LONGEST and not _is_forwarder(own):
        return own
    crawled = next(_addresses(article.text("crawled_url")), own)
    if crawled != own and _is_forwarder(own) and _is_destination(crawled, article):
        own = crawled
    for source in _CLAIMS:
        for claim in _addresses(article.text(source)):
            if claim == own or address_key(claim) == address_key(own):
                if not _is_forwarder(own):
                    return own
            elif _is_believed(claim, own, crawled, _headlines(article)):
                return claim
    return own


def publishers_address(article: Article, address: str) -> str:
    """The address to show a reader: out of its wrapper, and without session ids and markers.

    The canonical address replaces a redirector's or a cache's, or one that only adds a query.
    """
    own, canonical = unwrapped(address), identifying_address(article, address)
    if canonical != own:
        page, claimed = Page.at(own[:_LONGEST]), Page.at(canonical)
        is_same_path = own.partition("?")[0].rstrip("/") == canonical.partition("?")[0].rstrip("/")
        if is_same_path or _is_forwarder(own) or not page.is_on_site_of(claimed):
            own = canonical
    return web_address(without_incidentals(own)) or address


def is_served_by_another(article: Article, address: str) -> bool:
    """Whether the crawler read the page at this wrapper, to which its links are then relative."""
    crawled = article.text("crawled_url") or address
    return host_of(crawled) == host_of(address) and unwrapped(address) != address


def _addresses(text: str) -> Iterator[str]:
    """The unwrapped addresses in a field. A page with several links may have them joined."""
    for link in _JOINING_COMMA.split(text)[:_MOST_LINKS]:
        if address := web_address(decode_entities(link)):
            yield unwrapped(address)


def _headlines(article: Article) -> Headlines:
    """The words of each title, without the site's name."""
    titles = {article.text(source)[:_LONGEST] for source in _TITLES}
    return [words(max(_TITLE_SEPARATOR.split(title), key=len)) for title in titles if title]


def _is_forwarder(address: str) -> bool:
    """Whether it is a short link or a redirector that does not spell where it leads."""
    if is_forwarding_host(host_of(address) or ""):
        return True
    short = _ONE_SHORT_SEGMENT.fullmatch(address_key(address))
    return bool(short and _OPAQUE.match(short[1]))


def _may_lead_to_other_sites(forwarder: str) -> bool:
    """Whether it may be a short link. A publisher's own has `www.` or a hexadecimal id."""
    return is_forwarding_host(host_of(forwarder) or "") or not _PUBLISHERS_OWN.search(forwarder)


def _is_destination(address: str, article: Article) -> bool:
    """Whether a link led to an article. A dead or walled one leads to a page that many share."""
    if len(address) > _LONGEST or is_forwarding_host(host_of(address) or ""):
        return False
    page = Page.at(address)
    if page.number or len(page.slug) >= _FULL_SLUG:
        return True
    return any(page.last_words & headline for headline in _headlines(article))


def _is_believed(claim: str, address: str, crawled: str, headlines: Headlines) -> bool:
    if len(claim) > _LONGEST or is_forwarding_host(host_of(claim) or ""):
        return False
    canonical, own = Page.at(claim), Page.at(address[:_LONGEST])
    if own == canonical:
        return bool(own.path or own.parameters)
    is_on_site = any(map(canonical.is_on_site_of, (own, Page.at(crawled[:_LONGEST]))))
    if _is_forwarder(address) and (is_on_site or _may_lead_to_other_sites(address)):
        return _names_this_article(canonical, headlines)
    if not is_on_site:
        return _is_cached(own, canonical)
    if _is_other_part(own, canonical):
        return False
    if own.number and own.number == canonical.number:
        return True
    if _are_numbered_apart(own, canonical):
        return False
    fit = _fit(canonical, headlines)
    # If the page's own slug fits better, the link is to another story on the same subject.
    return (fit > 0 and fit >= _fit(own, headlines)) or _share_slug(own, canonical, headlines)


def _names_this_article(canonical: Page, headlines: Headlines) -> bool:
    """The evidence that will do after a short link, which has no slug or number to share."""
    slug = canonical.slug
    if _fit(canonical, headlines):
        return True
    if len(slug) >= _FULL_SLUG:
        return False
    name = slug & canonical.last_words
    is_half_a_headline = any(name <= one and 0 < len(one) <= 2 * len(name) for one in headlines)
    return is_half_a_headline or len(canonical.number or "") > 4


def _is_cached(own: Page, canonical: Page) -> bool:
    """Whether the address ends in the canonical article's, as that of an unknown cache does."""
    is_article = bool(canonical.number) or len(canonical.slug) >= _FULL_SLUG
    ends = (f"/{www}{canonical.site}{canonical.path}" for www in ("", "www."))
    return is_article and own.parameters == canonical.parameters and own.path.endswith(tuple(ends))


def _is_other_part(own: Page, canonical: Page) -> bool:
    """Whether one is a later page or a sequel of the other, or a parameter selects another."""
    for name in _PAGE_PARAMETERS:
        page = own.parameters.get(name, "")
        if page.isdigit() and page not in ("0", "1", canonical.parameters.get(name)):
            return True
    shorter, longer = sorted((own.path, canonical.path), key=len)
    if shorter and longer.startswith(shorter) and _SEQUEL.fullmatch(longer, len(shorter)):
        return True
    return own.path == canonical.path and any(
        own.parameters[name].partition(":")[0] != canonical.parameters[name].partition(":")[0]
        for name in own.parameters.keys() & canonical.parameters.keys()
    )


def _are_numbered_apart(own: Page, canonical: Page) -> bool:
    """Whether they are two of a series, such as a daily column, which share slug and headline."""
    if own.day and canonical.day and own.day != canonical.day:
        return True
    if own.number and len(own.number) == len(canonical.number or ""):
        return True
    is_alike = _DIGITS.sub("0", own.path) == _DIGITS.sub("0", canonical.path)
    return is_alike and own.path != canonical.path


def _share_slug(own: Page, canonical: Page, headlines: Headlines) -> bool:
    """Whether both end in the same name, and that name is what selects the article."""
    slug = canonical.last_words
    if not slug or slug != own.last_words or slug != canonical.slug:
        return False
    dropped = dict(own.parameters.items() - canonical.parameters.items())
    if dropped.keys() & own.ids.keys() or any(map(str.isdigit, dropped.values())):
        # The name may be that of a script, which the parameter tells what to show.
        return len(slug) >= _LONG_SLUG
    if len(slug) >= _FULL_SLUG:
        return True
    is_moved = own.path.endswith(canonical.path) or canonical.path.endswith(own.path)
    return is_moved and any(slug <= headline for headline in headlines)


def _fit(page: Page, headlines: Headlines) -> float:
    """The share of the slug's words that are in a headline, or 0 if that may be chance."""
    slug, best = page.slug, 0.0
    for headline in headlines:
        common = len(slug & headline)
        # A subject's name is in many headlines, but is a small part of each.
        is_enough = common >= max(_FULL_SLUG, len(headline) / 4) or common > len(headline) * 0.6
        if is_enough and common > len(slug) / 2:
            best = max(best, common / len(slug))
    return best
