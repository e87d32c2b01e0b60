"""Reading a TOML file of site rules, and naming the line of any fault in it."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple
from zoneinfo import available_timezones

from article_md.metadata.cleaners import unique
from article_md.metadata.dates import read_date
from article_md.metadata.loose_dates import DATE_ORDERS
from article_md.model.addresses import address_id, host_key, web_address
from article_md.model.document import VERSION_LENGTH
from article_md.model.errors import BadFileError
from article_md.model.options import EXTRACTORS, OptionFile
from article_md.model.rules import SiteRules, Table
from article_md.model.text import is_visible, one_line
from article_md.options.toml import parse_toml

_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*")
_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{1,8})*")
_VERSION = re.compile(f"[0-9a-f]{{{VERSION_LENGTH}}}")
_EXAMPLE = 'such as ["example.org"] or ["https://example.org/article"]'
# The bracket that opens a table's header. Strings and comments are matched to be passed over.
HEADER = re.compile(
    r"(?P<bracket>^[ \t]*\[\[?)|#[^\n]*"
    r'|"""(?:[^\\]|\\.)*?"{3,5}|"(?:[^"\\\n]++|\\.)*+"'
    r"|'''.*?'{3,5}|'[^'\n]*'",
    re.MULTILINE | re.DOTALL,
)
_AT = "at character "


def _text(value: Any) -> str:
    if not isinstance(value, str) or not is_visible(one_line(value)):
        raise ValueError("some text in quotes")
    return one_line(value)


def _text_or_nothing(value: Any) -> str:
    return "" if value == "" else _text(value)


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false, with no quotes")
    return value


def _one_of(choices: Sequence[str], value: Any) -> str:
    for choice in choices:
        if choice.lower() == str(value).strip().lower():
            return choice
    raise ValueError(f"one of {', '.join(choices)}")


def _language(value: Any) -> str:
    if not _LANGUAGE.fullmatch(_text(value)):
        raise ValueError("a language tag such as pt-BR")
    return _text(value)


@cache
def _zones() -> dict[str, str]:
    # Not the machine's own zone, which would give each worker another result.
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def _timezone(value: Any) -> str:
    if zone := _zones().get(str(value).strip().lower()):
        return zone
    raise ValueError("a time zone such as America/Sao_Paulo")


def _openings(value: Any) -> tuple[str, ...]:
    try:
        return tuple(sorted(set(map(_text, value if isinstance(value, list) else [value]))))
    except ValueError:
        raise ValueError('a list of opening words, such as ["Read also"]') from None


def _authors(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        value = list(filter(str.strip, value.split(";")))
    try:
        return tuple(unique(map(_text, value if isinstance(value, list) else [value])))
    except ValueError:
        raise ValueError('a list of names, such as ["Ana Lima"]') from None


def _versions(value: Any) -> tuple[str, ...]:
    versions = {
        str(each).strip().lower() for each in (value if isinstance(value, list) else [value])
    }
    if not all(map(_VERSION.fullmatch, versions)):
        raise ValueError('a version as `article-md history` shows it, such as "3f9c2a71b04e"')
    return tuple(sorted(versions))


def _approval(value: Any) -> bool | tuple[str, ...]:
    try:
        return value if isinstance(value, bool) else _versions(value)
    except ValueError as wanted:
        raise ValueError(f"true, false or {wanted}") from None


def _date(value: Any) -> str:
    """Kept as text, since a time with no zone takes the `timezone` of the article's host."""
    text = value.isoformat() if isinstance(value, date) else one_line(str(value))
    if text and not read_date(text):
        raise ValueError("a date such as 2026-08-20 or 2026-08-20T07:30:00-03:00")
    return text


# Each gives its key's value ready for use, or raises a ValueError that says what it must be.
_HOST_KEYS: dict[str, Callable[[Any], Any]] = {
    "extractor": partial(_one_of, EXTRACTORS),
    "site_name": _text,
    "language": _language,
    "timezone": _timezone,
    "date_order": partial(_one_of, DATE_ORDERS),
    "drop": _openings,
    "exclude": _flag,
}
_ARTICLE_KEYS = _HOST_KEYS | {
    "title": _text,
    "subtitle": _text_or_nothing,
    "authors": _authors,
    "publish_date": _date,
    "approved": _approval,
    "dismissed": _versions,
}


def read_value(key: str, value: object) -> Any:
    """The value as a rule holds it. Raises ValueError if it does not fit the key."""
    return _ARTICLE_KEYS[key](value)


class _Written(NamedTuple):
    """A table as it stands in the file. `start` is the offset of its header."""

    file: OptionFile
    start: int
    path: tuple[str, ...]
    values: Table

    def fault(self, cause: str, key: str | None = None) -> BadFileError:
        """An error that names the key's line, or else the header's."""
        text, at = self.file.text, self.start
        if key and (found := re.search(rf"(?<![\w-]){re.escape(key)}[\"' \t]*=", text[at:])):
            at += found.start()
        return self.file.fault(text.count("\n", 0, at) + 1, cause)


@lru_cache(maxsize=4)
def parse_site_rules(file: OptionFile) -> SiteRules:
    rules = SiteRules()
    for table in _written_tables(file):
        name = ".".join(table.path)
        if not table.path:
            key = next(iter(table.values))
            cause = f"{key!r} must stand in a table with one pair of brackets, {_EXAMPLE}"
            raise table.fault(cause, None if table.start else key)
        if len(table.path) == 1 and (address := web_address(name)):
            rules.add_article(address_id(address), name, _checked(table, _ARTICLE_KEYS))
        elif _HOST.fullmatch(host_key(name)) and not _is_nested(table.path):
            rules.add_host(host_key(name), name, _checked(table, _HOST_KEYS))
        else:
            raise table.fault(f"{name!r} is not a host's name or an article's address, {_EXAMPLE}")
    return rules


def _is_nested(path: tuple[str, ...]) -> bool:
    return len(path) > 1 and any("." in label for label in path)


def _written_tables(file: OptionFile) -> Iterator[_Written]:
    """Each table in turn, with its place.

    TOML keeps no positions and refuses a table that stands twice, as one does after rules are
    appended. So each header is first put under a key of its own, which holds its offset.
    """

    def placed(match: re.Match[str]) -> str:
        return f'{match[0]}"{_AT}{match.start()}".' if match["bracket"] else match[0]

    for key, value in parse_toml(file, HEADER.sub(placed, file.text)).items():
        if key.startswith(_AT):
            yield from _nested(_Written(file, int(key.removeprefix(_AT)), (), value))
        else:  # it stands above the first header
            yield from _nested(_Written(file, 0, (), {key: value}))


def _nested(table: _Written) -> Iterator[_Written]:
    """To TOML, an unquoted `[example.org]` is the table `org` inside `example`."""
    own = {key: value for key, value in table.values.items() if not isinstance(value, dict)}
    if own or not table.values:
        yield table._replace(values=own)
    for key, value in table.values.items():
        if isinstance(value, dict):
            yield from _nested(_Written(table.file, table.start, (*table.path, key), value))


def _checked(table: _Written, readers: dict[str, Callable[[Any], Any]]) -> Table:
    rules = {}
    for written, value in table.values.items():
        key = written.lower()
        if key in _ARTICLE_KEYS and key not in readers:
            cause = f"{key} is for one article, so name the table by its address"
            raise table.fault(cause, written)
        if key not in readers:
            raise table.fault(f"unknown key {written!r}. Use {', '.join(readers)}", written)
        if key in rules:
            raise table.fault(f"{key} is given twice", written)
        try:
            rules[key] = readers[key](value)
        except ValueError as wanted:
            raise table.fault(f"{key} must be {wanted}, not {value!r:.60}", written) from None
    return rules
