"""Which pictures a tidy body shows, and at what address."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from article_md.body.html.images import is_real
from article_md.body.rules import BodyRules
from article_md.model.addresses import link_target, web_address

# Each resolved address copies the page's, so their sum is bounded.
_MAX_RESOLVED_CHARACTERS = 1_000_000
_ICON = re.compile(r"(?i)(?<![a-z])(?:icons?|sprites?|emojis?|smilies|avatars?)(?![a-z])|[{}]")
_FILE = re.compile(r"/|\.\w{3,4}(?:\?|$)|\?\w+=")
_PIXEL = re.compile(r"(?i)/(?:pixel|spacer|blank|transparent|clear|1x1|1px)\.(?:gif|png)(?:\?|$)")

_ORIGIN = re.compile(r".*https?://?[^/]*")  # the last one, as a resizing service wraps the original
_EXTENSION = re.compile(r"(?:\.(?:avif|gif|jpe?g|png|webp))+$")
_SIZE = r"(?:\d{2,4}x\d{1,4}|[wh]_?\d{2,4}|\d{2,4}(?:w|px)|small|medium|large|thumb(?:nail)?)"
_SIZE_IN_NAME = re.compile(rf"^\d{{2,4}}px-|(?:[-_.@](?:{_SIZE}|[23]x|scaled)){{1,3}}$")
_SIZE_FOLDER = re.compile(rf"{_SIZE}|original|full|resize|(?:[a-z]{{1,3}}_[\w.:]+,)+[\w.:]+")
_SIZE_PARAMETER = re.compile(
    r"(?:[whq]|(?:im|max)?(?:width|height)|size|resize|fit|crop|quality|dpr|auto|format|fm"
    r"|strip|ssl|itok|zoom)(?:=|$)"
)
_OPAQUE_NAME = re.compile(r"(?=[a-z]{0,15}\d)[a-z\d]{20}|[a-f\d]{8}(?:-[a-f\d]{4}){3}")
_MAX_ADDRESS = 2000


class Identity(NamedTuple):
    """What the addresses of one picture's sizes share."""

    folders: tuple[str, ...]
    name: str
    parameters: tuple[str, ...]


def identity(address: str) -> Identity:
    if len(address) > _MAX_ADDRESS:
        return Identity((), address, ())
    return _identity(address)


@lru_cache(maxsize=256)  # tidying asks about each picture, and then curating does
def _identity(address: str) -> Identity:
    plain = unquote(address.partition("#")[0])
    origin = _ORIGIN.match(plain)
    path, *query = plain[origin.end() if origin else 0 :].replace("&", "?").split("?")
    *folders, name = path.split("/")
    name = _SIZE_IN_NAME.sub("", _EXTENSION.sub("", name))
    if _OPAQUE_NAME.search(name.lower()):  # such a name is the picture's own, wherever it lies
        folders = []
    return Identity(
        tuple(folder for folder in folders if not _SIZE_FOLDER.fullmatch(folder)),
        name,
        tuple(part for part in query if part and not _SIZE_PARAMETER.match(part)),
    )


class Pictures:
    """The pictures of one body, asked about in order."""

    def __init__(self, rules: BodyRules) -> None:
        self._rules = rules
        self._shown: set[Identity] = set()
        self._characters_left = _MAX_RESOLVED_CHARACTERS

    @cached_property
    def _top(self) -> Identity | None:
        top_image = self._rules.page.top_image
        return identity(top_image) if top_image else None

    def all_stay(self, addresses: list[str]) -> bool:
        """Whether a body with just these whole addresses needs no edit."""
        pictures = set(map(identity, addresses))
        is_distinct = len(pictures) == len(addresses) and self._top not in pictures
        is_new = self._rules.images.isdisjoint(addresses)
        return is_distinct and is_new and not any(map(_PIXEL.search, addresses))

    def resolved(self, source: str) -> str | None:
        """The whole address of a relative one, unless it is an icon's or a stand-in's."""
        source = source.strip()
        if self._characters_left < 0 or source.startswith(("data:", "#")):
            return None
        if not _FILE.search(source) or _ICON.search(source):
            return None
        base = self._rules.base or self._rules.page.url
        self._characters_left -= len(base)
        address = web_address(link_target(source, base) or "")
        return address if address and is_real(address) else None

    def address(self, source: str) -> str | None:
        """The address to show, or None for a picture that goes."""
        warnings = self._rules.warnings
        written = web_address(source)
        address = written or self.resolved(source)
        if not address or address in self._rules.images:
            return None
        if _PIXEL.search(address):
            warnings.append("tidy_tracking_pixel")
            return None
        picture = identity(address)
        if picture == self._top:
            warnings.append("tidy_top_image_repeat")
            return None
        if picture in self._shown:
            warnings.append("tidy_image_repeat")
            return None
        self._shown.add(picture)
        if not written:
            warnings.append("tidy_image_address")
        return address
