"""The metadata that trafilatura may put above its Markdown or text."""

import re

from article_md.model.text import normalise_lines

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n"
    r"(?=(?:title|author|url|hostname|description|sitename|date|categories|tags|id):)"
    r"(?:(?:[a-z_]+:|[ \t-]).*\n)+?---[ \t]*(?:\n|\Z)"
)


def without_front_matter(source: str) -> str:
    text = normalise_lines(source).removeprefix("\ufeff")
    front_matter = _FRONT_MATTER.match(text)
    return text[front_matter.end() :] if front_matter else text
