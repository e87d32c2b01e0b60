"""The metadata as YAML, under the keys that Hugo, Jekyll and Obsidian read."""

import re

import yaml

from article_md.model.metadata import Metadata

# Not `url` or `lang`: Hugo takes those as the page's own path and the site's language.
FRONT_MATTER_KEYS = {
    "title": "title",
    "description": "subtitle",
    "author": "authors",
    "date": "publish_date",
    "site_name": "site_name",
    "categories": "categories",
    "tags": "tags",
    "keywords": "keywords",
    "language": "language",
    "image": "top_image",
    "source": "original_url",
}
_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?:.*\n)*?\1 *$", re.MULTILINE)


def front_matter(metadata: Metadata) -> str:
    return f"---\n{yaml_keys(metadata)}\n---"


def yaml_keys(metadata: Metadata) -> str:
    lines = []
    for key, field in FRONT_MATTER_KEYS.items():
        value = getattr(metadata, field)
        if value and isinstance(value, list):
            lines += [f"{key}:", *(f"  - {quoted(item)}" for item in value)]
        elif value:
            lines.append(f"{key}: {quoted(value)}")
    return "\n".join(lines)


def split_front_matter(document: str) -> tuple[str, str]:
    """A document's YAML or TOML front matter, which may be empty, and the rest."""
    match = _FRONT_MATTER.match(document)
    return (match[0], document[match.end() :]) if match else ("", document)


def quoted(text: str) -> str:
    """A YAML string.

    It is always quoted, because versions disagree on which bare words are text.
    """
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=2**31).strip()
