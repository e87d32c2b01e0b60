"""The crawler's JSON: parsing it and checking its shape."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import msgspec

from article_md.model.errors import EXTRACT_ADVICE, SPLIT_ADVICE, ArticleError
from article_md.model.options import EXTRACTORS
from article_md.model.packing import GZIP_ERRORS, GZIP_MAGIC, gzip_fault, unpack
from article_md.model.rules import NO_RULES, Rules
from article_md.model.saved_pages import begins_as_page

MAX_BYTES = 32 * 2**20

_TOP_FIELDS = ("crawled_url", "page_title", "crawled_at")
_BLOCK_FIELDS = {
    "input_meta": ("url", "titulo", "subtitulo", "quando_publicado"),
    "trafilatura": (
        *("markdown", "text", "title", "description", "author", "date", "sitename"),
        *("hostname", "categories", "tags", "language", "image", "canonical_url"),
    ),
    "newspaper4k": (
        *("article_html", "text", "title", "meta_description", "authors", "publish_date"),
        *("meta_site_name", "tags", "keywords", "meta_keywords", "meta_lang", "top_image"),
        *("canonical_link", "url"),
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
_DATE_FIELDS = {"crawled_at", "quando_publicado", "date", "publish_date"}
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
    rules: Rules = NO_RULES
    selected_for_address: str | None = None
    address: str | None = None
    article_id: str | None = None
    address_id: str | None = None  # of its own address, which for a copy is not the article's
    canonical_host: str | None = None  # of the article, if this is a copy on another host
    crawled_at: datetime | None = None
    fields: dict[str, str] = field(default_factory=dict)  # those that --keep-field names

    def text(self, name: str) -> str:
        value = self.values.get(name)
        return value if isinstance(value, str) else ""


def too_large() -> ArticleError:
    return ArticleError("too_large", f"The file is larger than {MAX_BYTES >> 20} MiB")


def json_fault(error: json.JSONDecodeError) -> str:
    """A parser's complaint, without any closing words that lead up to a position."""
    return error.msg.removesuffix(" at").removesuffix(" starting")


class _StrictObject(dict[str, Any]):
    """An object from the strict parser, which refuses half an emoji, so none need be looked for."""


def parse_json(raw: bytes | str) -> Any:
    if isinstance(raw, bytes) and raw.startswith(GZIP_MAGIC) and len(raw) <= MAX_BYTES:
        try:
            raw = unpack(raw, at_most=MAX_BYTES + 1)
        except GZIP_ERRORS as error:
            raise ArticleError("invalid_json", gzip_fault(error)) from None
    if len(raw) > MAX_BYTES:
        raise too_large()
    try:
        data = msgspec.json.decode(raw)
    except (ValueError, RecursionError):
        if isinstance(raw, bytes) and begins_as_page(raw):
            raise ArticleError("invalid_json", f"It is HTML or a WARC: {EXTRACT_ADVICE}") from None
        return _parse_leniently(raw)
    return _StrictObject(data) if isinstance(data, dict) else data


def _parse_leniently(raw: bytes | str) -> Any:
    """Half as quick, but it takes UTF-16, NaN and half an emoji, and gives a fault's line."""
    try:
        return json.loads(raw, parse_int=_integer)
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


def _integer(digits: str) -> int | str:
    """Python refuses to read an integer of thousands of digits."""
    return int(digits) if len(digits) < 600 else digits


def _holds_many_objects(error: json.JSONDecodeError) -> bool:
    if error.msg == "Extra data" and "{" in error.doc[error.pos :]:
        return True
    text = error.doc.lstrip()
    return text.startswith("[") or '"articles"' in text or bool(_OBJECT_ON_NEW_LINE.search(text))


def read_article(data: Any, extractor: str | None) -> Article:
    """The known, well-typed values of parsed JSON. `selected` is empty if it is invalid."""
    if not isinstance(data, dict):
        raise ArticleError("not_an_object", "The JSON root is not an object")
    reader = _ValueReader(str if isinstance(data, _StrictObject) else _whole_characters)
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


def kept_fields(data: dict[str, Any], names: Iterable[str]) -> dict[str, str]:
    """The named keys that have a value. One that is not a string is given as JSON."""
    kept = {}
    for name in sorted(names):
        value = data.get(name)
        if value is not None:
            kept[name] = _whole_characters(value if isinstance(value, str) else _as_json(value))
    return kept


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _is_exported_time(value: Any) -> bool:
    """Whether a value may be a time as a database exports it: since the epoch, or as `$date`."""
    if isinstance(value, dict):
        return "$date" in value
    return isinstance(value, int | float) and 1e8 <= value < 1e13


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
    def __init__(self, mended: Callable[[str], str]) -> None:
        self._mended = mended
        self.values: dict[str, Value] = {}
        self.saw_wrong_type = False

    def take(self, block: dict[str, Any], fields: tuple[str, ...], prefix: str) -> None:
        for key in fields:
            value = block.get(key)
            if isinstance(value, str):
                self.values[prefix + key] = self._mended(value)
            elif isinstance(value, list) and key in _LIST_FIELDS:
                items = [self._mended(item) for item in value if isinstance(item, str)]
                self.values[prefix + key] = items
                self.saw_wrong_type |= len(items) + value.count(None) < len(value)
            elif key in _DATE_FIELDS and _is_exported_time(value):
                self.values[prefix + key] = _as_json(value)
            elif value is not None:
                self.saw_wrong_type = True

    def take_own_names(self, block: dict[str, Any]) -> None:
        for key, own_names in _OWN_NAMES.items():
            name = f"trafilatura.{key}"
            for value in map(block.get, own_names):
                if isinstance(value, str) and not self.values.get(name):
                    self.values[name] = self._mended(value)


def _whole_characters(text: str) -> str:
    """Turn each lone surrogate (an emoji cut in half) into U+FFFD."""
    if text.isascii():
        return text
    try:
        text.encode("utf-16")
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text
