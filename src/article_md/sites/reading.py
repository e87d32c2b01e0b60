"""Reading a TOML file of site rules, and naming the line of any fault in it."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any
from zoneinfo import available_timezones

from article_md.metadata.loose_dates import DATE_ORDERS
from article_md.model.errors import BadFileError
from article_md.model.options import EXTRACTORS
from article_md.model.text import is_visible, one_line
from article_md.option_files import OptionFile
from article_md.sites.rules import SiteRules, host_key

KeyPath = tuple[str, ...]

_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*")
_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{1,8})*")
_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_EXAMPLE = 'such as ["example.org"]'


def _text(value: Any) -> str:
    if not isinstance(value, str) or not is_visible(one_line(value)):
        raise ValueError("some text in quotes")
    return one_line(value)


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


# Each gives its key's value ready for use, or raises a ValueError that says what it must be.
_READERS: dict[str, Callable[[Any], Any]] = {
    "extractor": partial(_one_of, EXTRACTORS),
    "site_name": _text,
    "language": _language,
    "timezone": _timezone,
    "date_order": partial(_one_of, DATE_ORDERS),
    "drop": _openings,
}


def parse_site_rules(file: OptionFile) -> SiteRules:
    try:
        root = tomllib.loads(file.text)
    except tomllib.TOMLDecodeError as error:
        position = _POSITION.search(str(error))
        line = int(position[1]) if position and position[1] else file.text.rstrip().count("\n") + 1
        raise file.fault(line, f"not TOML: {_POSITION.sub('', str(error))}") from None

    tables: dict[str, dict[str, Any]] = {}
    for path, table in _tables(root, ()):
        if not path:
            key = next(iter(table))
            raise _fault(file, (key,), f"{key!r} must stand in a host's table, {_EXAMPLE}")
        name = ".".join(path)
        host = host_key(name)
        is_nested = len(path) > 1 and any("." in label for label in path)
        if is_nested or not _HOST.fullmatch(host):
            raise _fault(file, path, f"{name!r} is not a host's name alone, {_EXAMPLE}")
        if host in tables:
            raise _fault(file, path, f"the host {host} is given twice")
        tables[host] = _rules(file, path, table)
    return SiteRules(tables)


def _tables(table: dict[str, Any], path: KeyPath) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
    """Each table of values. To TOML, an unquoted `[example.org]` is `org` inside `example`."""
    values = {key: value for key, value in table.items() if not isinstance(value, dict)}
    if values or (path and not table):
        yield path, values
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _tables(value, (*path, key))


def _rules(file: OptionFile, path: KeyPath, table: dict[str, Any]) -> dict[str, Any]:
    rules = {}
    for written, value in table.items():
        key, where = written.lower(), (*path, written)
        if key not in _READERS:
            raise _fault(file, where, f"unknown key {written!r}. Use {', '.join(_READERS)}")
        if key in rules:
            raise _fault(file, where, f"{key} is given twice")
        try:
            rules[key] = _READERS[key](value)
        except ValueError as wanted:
            raise _fault(file, where, f"{key} must be {wanted}, not {value!r:.60}") from None
    return rules


def _fault(file: OptionFile, path: KeyPath, cause: str) -> BadFileError:
    """The parser keeps no positions, so we look for the shortest start of the file with the key."""
    lines = file.text.split("\n")

    def is_known_by(line: int) -> bool:
        for end in range(line, len(lines) + 1):  # a value may go on for more lines
            with suppress(tomllib.TOMLDecodeError):
                return _holds(tomllib.loads("\n".join(lines[:end])), path)
        return True

    return file.fault(bisect_left(range(len(lines)), True, key=is_known_by), cause)


def _holds(table: dict[str, Any], path: KeyPath) -> bool:
    return not path or (path[0] in table and _holds(table[path[0]], path[1:]))
