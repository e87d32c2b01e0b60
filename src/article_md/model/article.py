"""The crawler's JSON: parsing it and checking its shape."""

import json
import re
from dataclasses import dataclass
from typing import Any

import msgspec

from article_md.model.errors import SPLIT_ADVICE, ArticleError
from article_md.model.options import EXTRACTORS
from article_md.model.packing import GZIP_ERRORS, GZIP_MAGIC, gzip_fault, unpack
from article_md.sites.rules import NO_RULES, HostRules

MAX_BYTES = 32 * 2**20

_TOP_FIELDS = ("crawled_url", "page_title")
_BLOCK_FIELDS = {
    "input_meta": ("url", "titulo", "subtitulo", "quando_publicado"),
    "trafilatura": (
        *("markdown", "text", "title", "description", "author", "date", "sitename"),
        *("hostname", "categories", "tags", "language", "image", "canonical_url"),
    ),
    "newspaper4k": (
        *("article_html", "text", "title", "meta_description", "authors", "publish_date"),
        *("meta_site_name", "tags", "keywords", "meta_keywords", "meta_lang", "top_image"),
        "canonical_link",
    ),
    "readability": ("cleaned_html", "cleaned_text", "title", "author"),
}
# What trafilatura itself calls these fields.
_OWN_NAMES = {
    "canonical_url": ("url", "source"),
    "description": ("excerpt",),
    "sitename": ("source-hostname",),
}
_LIST_FIELDS = {"author", "authors", "categories", "tags", "keywords", "meta_keywords"}
_OBJECT_ON_NEW_LINE = re.compile(r'\n\{\s*"')

Value = str | list[str]


@dataclass(frozen=True)
class Article:
    """The well-typed values of one article, by dotted name such as `newspaper4k.title`.

    `selected_for_address` is the selection before the site's `rules`, which the address decides.
    """

    selected: str
    values: dict[str, Value]
    warnings: tuple[str, ...] = ()
    rules: HostRules = NO_RULES
    selected_for_address: str | None = None

    def text(self, name: str) -> str:
        value = self.values.get(name)
        return value if isinstance(value, str) else ""


def too_large() -> ArticleError:
    return ArticleError("too_large", f"The file is larger than {MAX_BYTES >> 20} MiB")


def json_fault(error: json.JSONDecodeError) -> str:
    """Some messages end in words that lead up to a position."""
    return error.msg.removesuffix(" at").removesuffix(" starting")


def parse_json(raw: bytes | str) -> Any:
    if isinstance(raw, bytes) and raw.startswith(GZIP_MAGIC) and len(raw) <= MAX_BYTES:
        try:
            raw = unpack(raw, at_most=MAX_BYTES + 1)
        except GZIP_ERRORS as error:
            raise ArticleError("invalid_json", gzip_fault(error)) from None
    if len(raw) > MAX_BYTES:
        raise too_large()
    try:
        return msgspec.json.decode(raw)
    except (ValueError, RecursionError):
        return _parse_leniently(raw)


def _parse_leniently(raw: bytes | str) -> Any:
    """Half as quick, but it takes UTF-16, NaN and half an emoji, and gives a fault's line."""
    try:
        # No number is ever used, and float has no limit on digits.
        return json.loads(raw, parse_int=float)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        cause = f"Not JSON at {where}: {json_fault(error)}"
        if _holds_many_objects(error):
            cause += f". If it is a batch, such as JSON Lines, {SPLIT_ADVICE}"
        raise ArticleError("invalid_json", cause if raw.strip() else "The file is empty") from None
    except UnicodeDecodeError as error:
        cause = f"Not JSON: byte {error.start} is not {error.encoding.upper()} text"
        raise ArticleError("invalid_json", cause) from None
    except RecursionError:
        raise ArticleError("too_deep", "The JSON is nested too deeply to read") from None


def _holds_many_objects(error: json.JSONDecodeError) -> bool:
    if error.msg == "Extra data" and "{" in error.doc[error.pos :]:
        return True
    text = error.doc.lstrip()
    return text.startswith("[") or '"articles"' in text or bool(_OBJECT_ON_NEW_LINE.search(text))


def read_article(data: Any, extractor: str | None) -> Article:
    """The known, well-typed values of parsed JSON. `selected` is empty if it is invalid."""
    if not isinstance(data, dict):
        raise ArticleError("not_an_object", "The JSON root is not an object")
    reader = _ValueReader()
    reader.take(data, _TOP_FIELDS, "")
    for name, fields in _BLOCK_FIELDS.items():
        block = data.get(name)
        if isinstance(block, dict):
            reader.take(block, fields, f"{name}.")
            if error := block.get("error"):
                reader.values[f"{name}.error"] = _whole_characters(str(error))
        elif block is not None:
            reader.saw_wrong_type = True
    if isinstance(block := data.get("trafilatura"), dict):
        reader.take_own_names(block)
    selected = extractor or data.get("selected_extractor")
    warnings = ("wrong_type",) if reader.saw_wrong_type else ()
    return Article(selected if selected in EXTRACTORS else "", reader.values, warnings)


def read_start(raw: bytes) -> Article | None:
    """The values that are whole in an article that was cut short."""
    from pydantic_core import from_json

    text = raw.decode("utf-8-sig", "replace").lstrip()
    if _OBJECT_ON_NEW_LINE.search(text):  # a batch has no one address
        return None
    try:
        return read_article(from_json(text, allow_partial=True), None)
    except (ValueError, ArticleError):
        return None


class _ValueReader:
    def __init__(self) -> None:
        self.values: dict[str, Value] = {}
        self.saw_wrong_type = False

    def take(self, block: dict[str, Any], fields: tuple[str, ...], prefix: str) -> None:
        for field in fields:
            value = block.get(field)
            if isinstance(value, str):
                self.values[prefix + field] = _whole_characters(value)
            elif isinstance(value, list) and field in _LIST_FIELDS:
                items = [_whole_characters(item) for item in value if isinstance(item, str)]
                self.values[prefix + field] = items
                self.saw_wrong_type |= len(items) + value.count(None) < len(value)
            elif value is not None:
                self.saw_wrong_type = True

    def take_own_names(self, block: dict[str, Any]) -> None:
        for field, own_names in _OWN_NAMES.items():
            name = f"trafilatura.{field}"
            for value in map(block.get, own_names):
                if isinstance(value, str) and not self.values.get(name):
                    self.values[name] = _whole_characters(value)


def _whole_characters(text: str) -> str:
    """Turn each lone surrogate (an emoji cut in half) into U+FFFD."""
    if text.isascii():
        return text
    try:
        text.encode("utf-16")
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text
