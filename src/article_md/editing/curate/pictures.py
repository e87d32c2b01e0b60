"""What an address says about a picture."""

import re
from functools import lru_cache

from article_md.editing.tidy.pictures import Identity, identity

# Braces mark a template that nothing filled in.
_ICON = re.compile(
    r"(?i)(?<![a-z])(?:(?:gr)?avatars?|icons?|logos?|emojis?|sprites?|buttons?|badges?|spinner"
    r"|authors?|newsletters?|google.?news)(?![a-z])|%7B[a-z]+%7D"
)
_FILE = re.compile(r"(?i)\.(?:jpe?g|png|webp|gif|avif|svg|pdf|zip|xlsx?|docx?|csv|mp[34])\b")
_SHORTEST_NAME = 5
_DISTINCTIVE = 12  # characters of a file's name


@lru_cache(maxsize=1024)
def picture_key(address: str) -> Identity:
    """One extractor takes `src` and another `srcset`, which may share only the file's name."""
    picture = identity(address)
    if len(picture.name) < _DISTINCTIVE or not any(map(str.isdigit, picture.name)):
        return picture
    return Identity((), picture.name, ())


def is_crop_of(address: str, top_image: str, is_opening: bool) -> bool:
    """A picture that opens a body is usually the top image in another shape, so less will do."""
    picture, top = identity(address), identity(top_image)
    length = min(len(picture.name), len(top.name), _DISTINCTIVE) if is_opening else None
    name = picture.name[:length]
    return len(name) >= _SHORTEST_NAME and name == top.name[:length]


def is_icon(address: str) -> bool:
    return _ICON.search(address) is not None


def is_file(address: str) -> bool:
    """Whether a link leads to a picture or a download, and not to a page."""
    return _FILE.search(address) is not None
