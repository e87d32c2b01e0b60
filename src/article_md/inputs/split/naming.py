"""A record's file name, from its address and a digest of its values.

A change here gives every article that is split again a second file.
"""

import json
import re
import unicodedata
from contextlib import suppress
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from hashlib import sha256
from typing import Any
from urllib.parse import unquote, urlsplit

from article_md.model.article import json_fault
from article_md.model.options import EXTRACTORS

ARTICLE_KEYS = ("selected_extractor", "crawled_url", "page_title", "input_meta", *EXTRACTORS)
OWN_ARTICLES_KEY = "It is an article with a key 'articles', which marks a batch. Rename that key"

_ADDRESSES = (
    *("input_meta.url", "crawled_url", "trafilatura.canonical_url"),
    *("trafilatura.url", "trafilatura.source", "newspaper4k.canonical_link"),
)
_SLUG_LENGTH, _DIGEST_LENGTH = 80, 16
_EXACT = Context(MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX)


class BadRecordError(Exception):
    """Why a record gets no file."""


class NotJsonError(BadRecordError):
    """A record that is not JSON, so that where it seems to end may be wrong too."""


def file_name(data: bytes, line: int) -> str:
    """Such as `3f/example-org-city-bridge-3f0c5e1d9a7b2c48.json`. The record starts on `line`."""
    try:
        text = data.decode(errors="surrogatepass")
        record = json.loads(text, parse_int=_number, parse_float=_number)
        del text
        digest = sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()
    except json.JSONDecodeError as error:
        where = f" at line {line + error.lineno - 1}" if error.lineno > 1 else ""
        raise NotJsonError(f"Not JSON{where}: {json_fault(error)}") from None
    except UnicodeDecodeError:
        raise BadRecordError("It is not UTF-8 text") from None
    except RecursionError:
        raise BadRecordError("The JSON is nested too deeply to read") from None
    _check_shape(record)
    return f"{digest[:2]}/{_slug(record)}-{digest[:_DIGEST_LENGTH]}.json"


def _number(text: str) -> tuple[str, str]:
    """One spelling for 1, 1.0 and 1e0, with every digit that a float would lose."""
    with suppress(ArithmeticError):
        text = str(Decimal(text).normalize(_EXACT))
    return "\0number", text


def _check_shape(record: Any) -> None:
    """Whether an object is a sound article is left to `run`, whose options may rescue it."""
    if not isinstance(record, dict):
        raise BadRecordError("It is not a JSON object")
    if record.keys().isdisjoint(ARTICLE_KEYS):
        raise BadRecordError(_why_no_article(record))
    if "articles" in record:
        raise BadRecordError(OWN_ARTICLES_KEY)


def _why_no_article(record: dict[str, Any]) -> str:
    if isinstance(record.get("articles"), list):
        return "It is a batch inside a batch"
    if "articles" in record:
        return "Its 'articles' is not an array"
    for key, value in record.items():
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            return f"It is not an article. If {key!r:.60} holds them, rename that key 'articles'"
        if isinstance(value, dict) and not value.keys().isdisjoint(["articles", *ARTICLE_KEYS]):
            return f"It is not an article. Split what {key!r:.60} holds instead"
    return "It is not an article, as it has no 'selected_extractor'"


def _slug(record: dict[str, Any]) -> str:
    """Only a-z, 0-9 and dashes, which every file system keeps as they are."""
    for field in _ADDRESSES:
        block, _, key = field.rpartition(".")
        holder = record.get(block) if block else record
        address = holder.get(key) if isinstance(holder, dict) else None
        if isinstance(address, str) and (words := _words(address)):
            return "-".join(words)[:_SLUG_LENGTH].rstrip("-")
    return "article"


def _words(address: str) -> list[str]:
    """Of the host and path. A user name or a query may hold a secret."""
    try:
        parts = urlsplit(address.strip())
    except ValueError:
        return []
    if not parts.hostname:
        return []
    text = unicodedata.normalize("NFKD", parts.hostname.removeprefix("www.") + unquote(parts.path))
    return re.findall("[a-z0-9]+", text.encode("ascii", "ignore").decode().lower())
