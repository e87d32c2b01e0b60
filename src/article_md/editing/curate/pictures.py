"""What an address says about a picture."""

import re
from functools import lru_cache

from article_md.editing.tidy.pictures import Identity, identity

# Braces mark a template that nothing filled in.
_ICON = re.compile(
    r"(?i)(?<![a-z])(?:(?:gr)?avatars?|icons?|logos?|emojis?|sprites?|buttons?|badges?|spinner"
    r"|authors?|newsletters?|google.?news|btn|cta|divider|headshot|signature)"
    r"(?-i:(?![a-z]))|%7B[a-z]+%7D|/wp-content/(?:themes|plugins)/"
)
# A size in an address: under 100 pixels high, or that of a standard advertisement.
_SMALL_OR_BANNER = re.compile(
    r"(?i)(?<![\da-f])(?:\d{2,3}(?:xh?|%2C)[1-9]\d|728.90|300.250|160.600)(?=[-_./&?]|$)"
    r"|[?&]height=\d\d(?!\d)"
)
_FILE = re.compile(r"(?i)\.(?:jpe?g|png|webp|gif|avif|svg|pdf|zip|xlsx?|docx?|csv|mp[34])\b")
_SHORTEST_NAME = 5
_DISTINCTIVE = 12  # characters of a file's name


@lru_cache(maxsize=1024)
def picture_key(address: str) -> Identity:
    """What identifies a picture.

    One extractor's `src` and another's `srcset` may share only a name.
    """
    picture = identity(address)
    if len(picture.name) < _DISTINCTIVE or not any(map(str.isdigit, picture.name)):
        return picture
    return Identity((), picture.name, ())


def is_crop_of(address: str, top_image: str, is_opening: bool) -> bool:
    """Whether it is the top image in another shape, judged by their names."""
    picture, top = identity(address), identity(top_image)
    length = min(len(picture.name), len(top.name), _DISTINCTIVE) if is_opening else None
    name = picture.name[:length]
    return len(name) >= _SHORTEST_NAME and name == top.name[:length]


def is_icon(address: str) -> bool:
    """Whether it is the site's furniture: an icon, a logo, a button or a banner."""
    return bool(_ICON.search(address) or _SMALL_OR_BANNER.search(address))


def is_file(address: str) -> bool:
    """Whether a link leads to a picture or a download, and not to a page."""
    return _FILE.search(address) is not None
