"""Web addresses, as metadata and as the targets of links and images."""

import re
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from urllib.parse import quote, unquote, urljoin

from ada_url import URL, normalize_url

from article_md.model.text import decode_entity
from article_md.model.tracking import page_path, page_query
from article_md.model.wrappers import unwrapped

_ENTITY = re.compile(r"&(?:#\d{1,8}|#[xX][0-9a-fA-F]{1,8}|\w+);")
_LINE_NOISE = re.compile(r"[\t\r\n]")
_UNSAFE = re.compile(r'[\s\x00-\x1f\x7f-\x9f<>"\\]')
_WITH_HOST = re.compile(
    r"https?://(?:[^/?#@]*@)?"
    r"(\[[0-9a-f:.]+\]|\w[^/?#:@%\[\]]*)"
    r"(?::\d*)?(?:[/?#]|$)",
    re.IGNORECASE,
)
_ORIGIN = re.compile(r"https?://[^/?#]+")
_FROM_ROOT = re.compile(r"(?:/[^/.][^/]*)+/?")
_FOLLOWABLE = re.compile(r"https?://[^/?#]|mailto:.|tel:.", re.IGNORECASE)
# The usual address, which has a host and nothing to encode.
_READY = re.compile(r"https?://[a-z0-9][a-z0-9.-]*+/[!#-;=?-\[\]-~]*+")
_PARTS = re.compile(
    r"https?://(?:[^/?#@]*@)?([^/?#]*?)(?::(?:80|443)?)?([/?][^#]*)?(#.*)?",
    re.IGNORECASE | re.DOTALL,
)
# Escapes other than those of # % & + / = ?, which mean something else once decoded.
_ESCAPES = re.compile(r"(?:%(?!2[356BF]|3[DF])[0-9A-F]{2})+")
_ENDS_HOST = re.compile(r"[/\\?#@:]")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")


def decode_entities(address: str) -> str:
    """Decode only entities that end in `;`, so that `?a=1&copy=2` survives."""
    return _ENTITY.sub(decode_entity, address) if "&" in address else address


def encode(address: str) -> str:
    """The address with spaces, controls, quotes and angle brackets percent-encoded."""
    address = address.strip()
    if not _UNSAFE.search(address):
        return address
    address = _LINE_NOISE.sub("", address)
    for character in filter(_UNSAFE.match, set(address)):
        address = address.replace(character, quote(character))
    return address


def web_address(text: str) -> str | None:
    """The address, percent-encoded, if it is http(s) with a host name."""
    if _READY.fullmatch(text):
        return text
    address = encode(text)
    return address if _WITH_HOST.match(address) else None


def host_of(address: str) -> str | None:
    match = _WITH_HOST.match(address)
    return match[1].lower() if match else None


def host_key(host: str) -> str:
    """One spelling for a host, whatever its letter case or script."""
    host = host.removesuffix(".")[-253:]  # no real name is longer
    if not host.isascii() and not _ENDS_HOST.search(host):
        with suppress(ValueError):
            return URL(f"http://{host}").hostname.removesuffix(".")
    return host.lower()


@lru_cache(maxsize=8)  # identifying one article asks about its few addresses again and again
def address_key(address: str) -> str:
    """One spelling for a page's address, without what may differ between two crawls of it."""
    parsed = _parsed(address.strip())
    if (target := unwrapped(parsed)) != parsed:
        parsed = _parsed(target)
    parts = _PARTS.fullmatch(parsed)
    if not parts:
        return address
    host, rest, fragment = parts.groups("")
    path, _, query = _unescaped(rest).partition("?")
    path = page_path(path).rstrip("/")
    return host_key(host).removeprefix("www.") + path + page_query(query, path) + _route(fragment)


def _route(fragment: str) -> str:
    """The fragment, if it selects a page of a site that runs in the browser."""
    if not fragment.startswith(("#/", "#!")):
        return ""
    path, _, query = _unescaped(fragment).partition("?")
    route = path + page_query(query, path)
    return route.rstrip("/") if route.strip("#!/") else ""


def _parsed(address: str) -> str:
    """The address as the WHATWG URL standard writes it, or as it is if the standard refuses it."""
    try:
        return normalize_url(address)
    except ValueError:
        return address


def _unescaped(text: str) -> str:
    if "%" not in text:
        return text
    text = _ESCAPE.sub(lambda escape: escape[0].upper(), text)
    return _ESCAPES.sub(lambda run: unquote(run[0], errors="surrogateescape"), text)


def address_id(address: str) -> str:
    """A digest that is the same for every spelling of an address."""
    return sha256(address_key(address).encode(errors="surrogatepass")).hexdigest()[:16]


def _resolve(reference: str, base: str) -> str:
    """The two usual kinds of reference need none of urljoin's costly parsing."""
    if reference[0] == "#" and len(reference) > 1:
        return base.partition("#")[0] + reference
    if _FROM_ROOT.fullmatch(reference) and (origin := _ORIGIN.match(base)):
        return origin[0] + reference
    return urljoin(base, reference)


def is_followable(address: str) -> bool:
    return _FOLLOWABLE.match(address) is not None


def link_target(href: str, base: str) -> str | None:
    """Where a link leads once the article is a file, or None if nowhere safe."""
    if _READY.fullmatch(href):
        return href
    target = encode(href)
    if is_followable(target):
        return target
    try:
        target = target and _resolve(target, base)
    except ValueError:
        return None
    return target if is_followable(target) else None
