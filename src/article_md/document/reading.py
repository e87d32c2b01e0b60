"""Reading the metadata and the body back from a document that may have been edited by hand."""

import re
import tomllib
from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

import yaml

from article_md.document.front_matter import FRONT_MATTER_KEYS, split_front_matter
from article_md.document.hugo import hugo_keys
from article_md.document.standard import LABELS
from article_md.gfm.edits import events
from article_md.gfm.render import render, text_of
from article_md.metadata.dates import read_date
from article_md.model.addresses import web_address
from article_md.model.metadata import Metadata
from article_md.model.text import normalise_lines, one_line

Fields = dict[str, Any]

_FIELDS = tuple(FRONT_MATTER_KEYS.values())
_LISTS = ("authors", "categories", "tags", "keywords")
_ADDRESSES = ("original_url", "top_image")
_FIELD_OF_KEY = FRONT_MATTER_KEYS | {field: field for field in _FIELDS}
_FIELD_OF_LABEL = {label: field for labels in LABELS.values() for field, label in labels.items()}
_IMAGE_STARTS = tuple(f"![{labels['top_image']}](" for labels in LABELS.values())
_LABEL = re.compile(r"\*\*([^*]+)(?::\*\*|\*\*:)")
_RULE = re.compile(r"-{3,}|\*{3,}|_{3,}")
_SURROGATE = re.compile("[\ud800-\udfff]")
# The parsers of YAML and of loose dates are slow.
_LONGEST_FRONT_MATTER = 200_000
_LONGEST_DATE = 200


class Parsed(NamedTuple):
    """A document's metadata, under the names of `Metadata`'s fields, and its body."""

    header: dict[str, Any]
    body: str


def read_document_text(text: str, *, known: Mapping[str, Any] | None = None) -> Parsed:
    """What a document says now. `known` is the metadata with which it was written.

    In a built-in layout, a field with no line is None or []. In any other, it is left out.
    Where the labelled header and the front matter disagree, the one that was edited wins,
    and if that is both or cannot be told, the labelled header.
    """
    known = {field: known[field] for field in _FIELDS if known and field in known}
    text = normalise_lines(_encodable(text)).lstrip("\ufeff\n")
    front_matter, rest = split_front_matter(text)
    labelled, body = _labelled_header(rest) or ({}, rest)
    above = _front_matter_fields(front_matter, known, is_alone=not labelled)
    header = dict(above)
    for field, shown in labelled.items():
        # Only the front matter and the archive know where a list's items end.
        written = known.get(field, above.get(field))
        if _joined(shown) != _joined(written):
            header[field] = _value(field, shown, [written, above.get(field)])
        elif field not in above:
            header[field] = written if field in known else _value(field, shown, [])
    return Parsed(header, body.strip("\n"))


def _encodable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def _joined(value: str | list[str] | None) -> str:
    return one_line(", ".join(value) if isinstance(value, list) else value or "")


def _value(field: str, shown: str | list[str], earlier: list[Any]) -> Any:
    """Text as `Metadata` would hold it. `earlier` has other values of the same field."""
    if field in _LISTS:
        whole = [item for items in earlier for item in items or () if "," in item]
        return shown if isinstance(shown, list) else _split(shown, whole)
    if not (text := _joined(shown)):
        return None
    if field == "publish_date":
        return read_date(text) if len(text) <= _LONGEST_DATE else None
    return web_address(text) if field in _ADDRESSES else text


def _split(text: str, whole: list[str]) -> list[str]:
    """The items between commas, but for those in `whole`, whose commas are their own."""
    kept = (rf" ?{re.escape(item)}(?= ?,|$)" for item in sorted(whole, key=len, reverse=True))
    items = re.findall("|".join([*kept, "[^,]+"]), text)
    return list(filter(None, map(str.strip, items)))


def _labelled_header(text: str) -> tuple[dict[str, str], str] | None:
    """The text of each field in a header like the standard one, and the body below it."""
    lines = text.lstrip("\n").split("\n")
    start = next((at for at, line in enumerate(lines) if _field_of(line.strip())), None)
    if start is None:
        return None
    sources, end, has_rule = _label_lines(lines, start)
    body = "\n".join(lines[end:])
    title = lines[0] if lines[0].startswith("# ") else ""
    subtitle = "\n".join(map(str.strip, lines[bool(title) : start])).strip()

    # A user's template may have such labels too, even below the body.
    own_lines = len({"site_name", "original_url"} & sources.keys())
    if "\n\n" in subtitle:
        is_header = has_rule and own_lines == 2
    else:
        is_header = has_rule or (own_lines == 2 and bool(body.strip()))
    if not is_header:
        return None
    found = {field: _shown(field, source) for field, source in sources.items()}
    if title:
        found["title"] = one_line(text_of(render(title)))
    if own_lines:
        found = dict.fromkeys(_FIELDS, "") | found | {"subtitle": _shown("subtitle", subtitle)}
    elif subtitle or not title:
        return None
    return found, body


def _field_of(line: str) -> str | None:
    if line.startswith(_IMAGE_STARTS):
        return "top_image"
    label = _LABEL.match(line)
    return _FIELD_OF_LABEL.get(label[1]) if label else None


def _label_lines(lines: list[str], start: int) -> tuple[dict[str, str], int, bool]:
    """Each field's Markdown, the line at which the body starts, and whether a rule is above it."""
    parts: dict[str, list[str]] = {}
    current: list[str] | None = None
    end, has_rule = len(lines), False
    for at in range(start, len(lines)):
        line = lines[at].strip()
        field, label = _field_of(line), _LABEL.match(line)
        if not line:
            current = None
        elif field and field not in parts:
            current = parts[field] = [line[label.end() :] if label else line]
        elif _RULE.fullmatch(line):
            end, has_rule = at + 1, True
            break
        elif current is None:
            end = at
            break
        elif label:  # an editor's own label is no part of the value above it
            current = []
        else:
            current.append(line)
    return {field: " ".join(part) for field, part in parts.items()}, end, has_rule


def _shown(field: str, markdown: str) -> str:
    """What a reader sees of some inline Markdown, or for an address, where it leads."""
    line = f": {one_line(markdown)}"  # so that the value cannot open a block
    if field in _ADDRESSES:
        for event, _ in events(line.encode()):
            tag = event.get("Start") if isinstance(event, dict) else None
            if isinstance(tag, dict) and (link := tag.get("Link") or tag.get("Image")):
                return str(link["dest_url"])
    return one_line(text_of(render(line)).removeprefix(":"))


def _front_matter_fields(front_matter: str, known: Fields, is_alone: bool) -> Fields:
    keys = _keys_in(front_matter)
    found = _by_field(keys)
    is_built_in = front_matter.startswith("---") and _is_built_in(keys, known)
    if is_built_in:
        found = dict.fromkeys(_FIELDS, "") | found
    # The `body` template moves some tags and categories to the keywords.
    for_hugo = _as_hugo_has(known) if is_built_in and is_alone else {}
    fields = {}
    for field, shown in found.items():
        if shown is None or (isinstance(shown, list) and field not in _LISTS):
            if is_built_in:
                fields[field] = known.get(field, _value(field, "", []))
        elif field in known and (
            shown in (known[field], _joined(known[field]))
            or shown == for_hugo.get(field)
            or (not is_built_in and field == "publish_date" and shown == _day(known[field]))
        ):
            fields[field] = known[field]
        else:
            value = _value(field, shown, [known.get(field)])
            # In a user's template, `source` or `image` may mean something else.
            if value or is_built_in or field not in _ADDRESSES:
                fields[field] = value
    return fields


def _day(moment: str | None) -> str:
    return (moment or "").partition("T")[0]


def _is_built_in(keys: Fields, known: Fields) -> bool:
    """Ours has no other keys, and always names the site, unless that one line was removed."""
    if not keys or not keys.keys() <= FRONT_MATTER_KEYS.keys():
        return False
    missing = [
        field for key, field in FRONT_MATTER_KEYS.items() if known.get(field) and key not in keys
    ]
    return "site_name" in keys or missing == ["site_name"]


def _as_hugo_has(known: Fields) -> Fields:
    lists: Fields = {field: known.get(field) or [] for field in _LISTS}
    metadata = Metadata(title="", original_url="", **lists)
    written = _by_field(_keys_in(f"---\n{hugo_keys(metadata)}\n---"))
    return {field: written.get(field, "") for field in _LISTS}


def _by_field(keys: Fields) -> Fields:
    return {field: keys[key] for key, field in _FIELD_OF_KEY.items() if key in keys}


def _keys_in(front_matter: str) -> Fields:
    """Each key's text or list of texts, or None for any other shape. Empty if it is broken."""
    if len(front_matter) > _LONGEST_FRONT_MATTER:
        return {}
    source = front_matter.partition("\n")[2].rpartition("\n")[0]
    try:
        if front_matter.startswith("+++"):
            return {key: _plain(value) for key, value in tomllib.loads(source).items()}
        # Nodes, not values: aliases are not expanded, and `no` or `1984` stays text.
        root = yaml.compose(source, Loader=yaml.SafeLoader)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return {}
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    nodes = {key.value: node for key, node in pairs if isinstance(key, yaml.ScalarNode)}
    return {key: _plain(node) if key in _FIELD_OF_KEY else None for key, node in nodes.items()}


def _plain(value: Any) -> str | list[str] | None:
    if isinstance(value, yaml.SequenceNode):
        value = list(dict.fromkeys(value.value))  # an alias is the same node again
    if not isinstance(value, list):
        return _scalar(value)
    items = list(map(_scalar, value))
    return None if None in items else list(filter(None, items))


def _scalar(value: Any) -> str | None:
    if isinstance(value, yaml.ScalarNode):
        value = "" if value.tag.endswith(":null") else value.value
    elif isinstance(value, date):
        value = value.isoformat()
    return one_line(_encodable(value)) if isinstance(value, str) else None
