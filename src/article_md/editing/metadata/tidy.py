"""The metadata junk that `--tidy` removes. Where a value might be real, it stays."""

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime
from typing import Any

from article_md.editing.metadata.bylines import tidy_authors
from article_md.editing.metadata.site import Site
from article_md.metadata.cleaners import unique
from article_md.model.text import one_line
from article_md.model.tracking import without_tracking

_HTML_TAG = re.compile(
    r"</?(?:(?P<block>p|br|div|h[1-6]|li|[uo]l|blockquote|figure|img)|a|b|i|u|em|strong|span|font)"
    r"(?:(?: +[\w-]+=[^<>]*)?/?>| +[\w-]+=[^<>]*$| />)"
)
_TIGHT_COMMA = re.compile(r"[^\s\d],\S|\S,[^\s\d]")
_ONE_PHRASE = re.compile(r"[()]|, (?:Jr|Sr|I{2,3}|Inc)\b|\s(?:and|&|e|y|und|et)\s[^,]*$")
_ICON_OR_BLANK = re.compile(
    r"/favicons?/|favicon[^/]*$|apple-touch-icon|\.ico$|/(?:blank|spacer)\.\w+$", re.IGNORECASE
)
# What databases and programming languages write for a date that nobody set.
_UNSET_DATES = ("0001-", "1753-01-01", "1899-12-30", "1900-01-01", "1970-01-01", "9999-")


def _without_tags(text: str, _: Site) -> str:
    return one_line(_HTML_TAG.sub(lambda tag: " " if tag["block"] else "", text))


def _split_commas(items: list[str], _: Site) -> list[str]:
    """One comma and a space may be a name, as in "Silva, Ana", so that alone splits nothing."""
    split: list[str] = []
    for item in items:
        is_list = _TIGHT_COMMA.search(item) or (
            item.count(", ") > 1 and not _ONE_PHRASE.search(item)
        )
        split += map(str.strip, re.split(r"(?<!\d),|,(?!\d)", item)) if is_list else [item]
    return unique([item for item in split if item])


def _keywords(keywords: list[str], _: Site) -> list[str]:
    def is_word(keyword: str) -> bool:
        # One ideograph or syllable can be a whole word.
        is_letter = len(keyword) == 1 and unicodedata.category(keyword) != "Lo"
        return not is_letter and any(map(str.isalpha, keyword))

    return list(filter(is_word, keywords))


def _top_image(address: str, _: Site) -> str | None:
    return None if _ICON_OR_BLANK.search(re.split("[?#]", address)[0]) else address


def _date(date: str, _: Site) -> str | None:
    if date.startswith(_UNSET_DATES):
        return None
    is_epoch = "T" in date and datetime.fromisoformat(date).timestamp() == 0
    return None if is_epoch else date


# Each gives a field's tidy value, which is empty if there was only junk.
TIDIERS: dict[str, Callable[[Any, Site], Any]] = {
    "original_url": lambda address, _: without_tracking(address),
    "title": lambda title, site: site.cut_from(_without_tags(title, site)),
    "subtitle": _without_tags,
    "authors": lambda authors, _: tidy_authors(authors),
    "publish_date": _date,
    "categories": _split_commas,
    "tags": _split_commas,
    "keywords": _keywords,
    "top_image": _top_image,
}
