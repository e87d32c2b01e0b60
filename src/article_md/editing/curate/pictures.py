"""Telling whether two extractors show the same picture."""

from functools import lru_cache

from article_md.editing.tidy.pictures import Identity, identity

_DISTINCTIVE = 12  # characters of a file's name


@lru_cache(maxsize=1024)
def picture_key(address: str) -> Identity:
    """One extractor takes `src` and another `srcset`, which may share only the file's name."""
    picture = identity(address)
    if len(picture.name) < _DISTINCTIVE or not any(map(str.isdigit, picture.name)):
        return picture
    return Identity((), picture.name, ())
