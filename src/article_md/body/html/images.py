"""The real address of an image that may be loaded lazily."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from article_md.model.addresses import web_address

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_MAX_SOURCES = 30
_PLACEHOLDER = re.compile(
    r"(?i)(?<![a-z\d])(?:placeholder|spacer|blank|lazy(?:load)?|loading|transparent|pixel|1x1)"
    r"(?![a-z])"
)
# Every lazy-loading script has its own attribute, so the name or the address must look the part.
_IMAGE_NAME = re.compile(r"src|orig|lazy|img|image|echo")
_OTHER_NAME = re.compile(r"link|href|credit|caption|desc|title|alt$|placeholder|fallback|error")
_IMAGE_FILE = re.compile(r"(?i)\.(?:avif|gif|jpe?g|png|svg|webp)(?:[?#]|$)")
# An address may hold commas, so only whitespace ends it.
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,|\s+(\d+(?:\.\d+)?)[wx])?")

# Gives something true for an address that can be shown.
Usable = Callable[[str], object]


def image_source(image: LexborNode, usable: Usable = web_address) -> str:
    """`src`, unless that only stands in for an address that a script would load."""
    attributes = image.attributes
    source = attributes.get("src") or ""
    lazy = [attributes.get(name) or "" for name in _LAZY_SOURCES]
    # Beside data-src, any src is a stand-in. Beside srcset, it is usually a real image.
    if not any(map(usable, filter(None, lazy))) and is_real(source):
        return source
    holders = [attributes]
    if image.parent and image.parent.tag == "picture":
        near = list(islice(image.parent.traverse(), _MAX_SOURCES))
        # Only so many images read the same sources, which may be long.
        if any(node.mem_id == image.mem_id for node in near) or image.next is None:
            holders += [node.attributes for node in near if node.tag == "source"]
    for holder in holders:
        lazy += [_largest(holder.get(name) or "", usable) for name in _SOURCE_SETS]
    return next(filter(usable, lazy), None) or next(_guesses(attributes), source)


def is_real(source: str) -> bool:
    return bool(web_address(source)) and not _PLACEHOLDER.search(source.rpartition("/")[2])


def _guesses(attributes: dict[str, str | None]) -> Iterator[str]:
    """Addresses of images in attributes that we do not know by name."""
    for name, value in attributes.items():
        if not value or _OTHER_NAME.search(name):
            continue
        address = _largest(value) if name.endswith("set") else value.strip()
        is_image = _IMAGE_NAME.search(name) or _IMAGE_FILE.search(address)
        if is_image and is_real(address) and "{" not in address:  # braces mark a template
            yield address


def _largest(source_set: str, usable: Usable = web_address) -> str:
    sized = [(float(size or 1), address) for address, size in _CANDIDATE.findall(source_set)]
    return str(max((pair for pair in sized if usable(pair[1])), default=(0, ""))[1])
