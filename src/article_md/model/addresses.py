"""Web addresses, as metadata and as the targets of links and images."""

import re
from urllib.parse import quote, urljoin

from article_md.model.text import decode_entity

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
