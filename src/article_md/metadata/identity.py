"""Which address identifies an article: its own, or the canonical one of which it is a copy.

Pages are often wrong about their canonical address. Two articles with one id would share their
corrections and takedowns, so a claim is believed only if it looks like this article's.
"""

import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from article_md.metadata.cleaners import InvalidError, clean_address
from article_md.model.addresses import address_key
from article_md.model.article import Article

# newspaper4k reads rel=canonical. trafilatura may give og:url, which is often a short link.
_CLAIMS = ("newspaper4k.canonical_link", "trafilatura.canonical_url")
_TITLES = ("newspaper4k.title", "trafilatura.title", "readability.title", "page_title")
_LONGEST = 2000  # which bounds the cost of the patterns below
_KEY = re.compile(r"([^/?#]*)([^?#]*)(.*)")
_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_COPY_LABEL = re.compile(r"(?<![^.])(?:m|mobile?|amp|ww[w\d]\d?)\.")
_COPY_SEGMENT = re.compile(r"/(?:amp(?:html|\.html)?|m|mobile|print|imprimir)(?![^/])|[._-]amp\b")
_COPY_PARAMETER = re.compile(r"[?&](?:amp|print|mobile|m)(?:=\w*)?(?![^&])|[?&]\w+=amp(?![^&])")
_FILE_NAME = re.compile(r"(?:/(?:index|default|home))?\.(?:[sx]?html?|ghtml|php|aspx?|jsp|cfm)$")
_DATE = re.compile(r"/(?:19|20)\d\d(?:[/-]\d\d?){0,2}(?![^/])")
_LATER_PAGE = re.compile(r"[?&](?:page|pagina|seite)=(?![01]\b)\d")
_ID_PARAMETER = re.compile(r"[?&](?:p|\w*id\w*|story|article|artigo|noticia|slug)=[^&]|#.")
_LISTING = re.compile(
    r"/(?:tags?|topics?|temas?|categor(?:y|ies|ias?)|sections?|secao|seccion|editorias?|rubrique"
    r"|authors?|autor(?:es)?|page|search|busca)(?:/[^/]*)?$"
)
_ERROR_PAGE = re.compile(
    r"/(?:(?:erro?r?[-_]?)?(?:40[34]|410|50[03])|erro?r?|(?:\w+[-_]){0,2}(?:not[-_]?found"
    r"|nao?[-_]encontrad[ao]|no[-_]encontrad[ao]|nicht[-_]gefunden|introuvable|non[-_]trovata)"
    r"|log[-_]?in|sign[-_]?in|subscribe|assine|paywall|consent|captcha|access[-_]denied)$"
)


class _Page(NamedTuple):
    """An address in lower case, without what marks an AMP, mobile or printable copy."""

    site: str
    path: str
    query: str

    @property
    def slug(self) -> set[str]:
        """The words of the path's wordiest segment."""
        return max(map(_words, self.path.split("/")), key=len)

    @property
    def is_numbered(self) -> bool:
        """Whether it ends in an id, as an article may and a section does not."""
        last = _DATE.sub("", self.path).rpartition("/")[2]
        return any(map(str.isdigit, last)) or bool(_ID_PARAMETER.search(self.query))


def identifying_address(article: Article, address: str) -> str:
    """The address whose digest is the article's id. `address` is its original one."""
    for source in _CLAIMS:
        if claim := article.text(source):
            with suppress(InvalidError):
                canonical = clean_address(claim)
                if canonical == address or _is_copy(article, address, canonical):
                    return canonical
    return address


def _is_copy(article: Article, address: str, canonical_address: str) -> bool:
    if max(len(address), len(canonical_address)) > _LONGEST:
        return False
    own, canonical = _page(address), _page(canonical_address)
    if own == canonical:
        return bool(own.path or own.query)
    if _LATER_PAGE.search(own.query) or _is_syndicated(own, canonical):
        return False
    title = _words(" ".join(map(article.text, _TITLES)))
    return _is_an_article(canonical, own, title) and not _is_another_story(canonical, own, title)


def _is_syndicated(own: _Page, canonical: _Page) -> bool:
    """Whether another publisher has the story as its own page. A short link or cache has not."""
    return (
        not _is_same_site(own, canonical) and len(own.slug) > 2 and canonical.site not in own.path
    )


def _is_same_site(own: _Page, canonical: _Page) -> bool:
    shorter, longer = sorted((own.site, canonical.site), key=len)
    return f".{longer}".endswith(f".{shorter}")


def _is_an_article(canonical: _Page, own: _Page, title: set[str]) -> bool:
    """Whether the address is not that of a home, section or error page."""
    if _LISTING.search(canonical.path) or _ERROR_PAGE.search(canonical.path):
        return False
    if canonical.is_numbered:
        return True
    if not canonical.slug or own.path.startswith(f"{canonical.path}/"):
        return False
    last = _words(canonical.path.rpartition("/")[2])
    if len(canonical.slug) > 2 or (last and last <= title):
        return True
    # A word or two, as a section has. That needs the same name, or a link that has none.
    if _ID_PARAMETER.search(own.query) or any(map(str.isdigit, own.query)):
        return False
    if _is_same_site(own, canonical):
        return own.path.rpartition("/")[2] == canonical.path.rpartition("/")[2]
    return own.path.count("/") == 1 or own.path.endswith(canonical.path)


def _is_another_story(canonical: _Page, own: _Page, title: set[str]) -> bool:
    """Whether the page's own address spells its title, and the canonical one something else."""
    if _numbers(own) & _numbers(canonical) or len(canonical.slug) < 2:
        return False
    return _share(own.slug, title) > 0.5 > _share(canonical.slug, title | own.slug)


def _page(address: str) -> _Page:
    site, path, query = _KEY.split(address_key(address).lower(), maxsplit=1)[1:4]
    path = _FILE_NAME.sub("", _COPY_SEGMENT.sub("", path))
    return _Page(_COPY_LABEL.sub("", site), path.rstrip("/"), _COPY_PARAMETER.sub("", query))


def _words(text: str) -> set[str]:
    """Its words of three letters or more, without case or accents."""
    letters = unicodedata.normalize("NFKD", unquote(text).casefold())
    words = _WORD.findall(_ACCENT.sub("", letters))
    return {word for word in words if len(word) > 2 and word.isalpha()}


def _numbers(page: _Page) -> set[str]:
    return set(re.findall(r"\d{5,}", page.path + page.query))


def _share(words: set[str], among: set[str]) -> float:
    return len(words & among) / len(words) if words else 0
