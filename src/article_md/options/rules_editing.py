"""Saving an editor's decisions in the rules file, and listing those that it holds."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Literal, NamedTuple

from article_md import storage
from article_md.model.errors import BadFileError
from article_md.model.options import OptionFile
from article_md.model.text import normalise_lines
from article_md.options import read_option_file
from article_md.options.rules_draft import LIST_KEYS, Draft
from article_md.options.rules_layout import Pair, Section, sections_of, stamp_in, subject_of
from article_md.options.rules_values import lines_of
from article_md.options.site_rules import parse_site_rules
from article_md.storage.updating import update

_BOM = "\ufeff"


class Change(NamedTuple):
    """One edit of a host's or article's `table`. `add` and `remove` are for an item of a list."""

    table: str
    key: str
    action: Literal["set", "unset", "add", "remove"]
    value: object = None


class Decision(NamedTuple):
    """A key of the rules file, or one item of a list key. `stamp` is empty if it has none."""

    table: str
    key: str
    value: object
    is_item: bool
    stamp: str


def changed_rules(text: str, changes: Sequence[Change], stamp: str) -> str:
    """The text of sound rules after the changes, with any table that stood twice merged."""
    whole, newline = _whole_lines(text)
    subjects = {subject_of(change.table) for change in changes}

    def attempt(is_unfolded: Callable[[str], bool]) -> tuple[str, bool]:
        draft = Draft(whole, newline, stamp)
        has_nested = draft.unfold(is_unfolded)
        draft.merge_repeats()
        for change in changes:
            _apply(change, draft)
        draft.drop_emptied()
        return str(draft), has_nested

    changed, has_nested = attempt(subjects.__contains__)
    if has_nested and not _is_toml(changed):  # a dotted key and a header name the same table
        changed, _ = attempt(lambda _: True)
    last_line = text.removeprefix(_BOM).rpartition("\n")[2]
    if last_line and changed.endswith(last_line + newline):
        changed = changed.removesuffix(newline)
    return _BOM * text.startswith(_BOM) + changed


def save_changes(path: str, changes: Sequence[Change]) -> None:
    """Edit the rules file.

    Raises BadFileError if it is faulty, and RunError if it cannot be saved.
    """
    parse_site_rules(read_option_file(path, "Check the path."))
    with storage.trying_to(f"save {path}"):
        update(storage.place(path), partial(_changed_file, path, changes))


def decisions_in(text: str) -> list[Decision]:
    return [
        decision
        for section in sections_of(_whole_lines(text)[0])
        for pair in section.pairs()
        for decision in _decisions(section, pair)
    ]


def undoing(decision: Decision) -> Change:
    if decision.is_item:
        return Change(decision.table, decision.key, "remove", decision.value)
    return Change(decision.table, decision.key, "unset")


def _apply(change: Change, draft: Draft) -> None:
    table, key = change.table, change.key.lower()
    if change.action == "set":
        draft.set(table, key, change.value)
    elif change.action == "unset":
        draft.unset(table, key)
    elif key not in LIST_KEYS:
        raise ValueError(f"{key} has no items to {change.action}")
    elif change.action == "add":
        draft.add(table, key, change.value)
    else:
        draft.remove(table, key, change.value)


def _changed_file(name: str, changes: Sequence[Change], content: bytes) -> bytes:
    try:
        text = content.decode()
        _check(name, text)
        text = changed_rules(text, changes, f"{datetime.now():%Y-%m-%d %H:%M}")
        _check(name, text)
        return text.encode()
    except UnicodeError:
        raise BadFileError(f"{name} would not be UTF-8.") from None


def _check(name: str, text: str) -> None:
    parse_site_rules(OptionFile(name, normalise_lines(text.removeprefix(_BOM))))


def _whole_lines(text: str) -> tuple[str, str]:
    """The text without a BOM and with its last line ended, and the line end that it uses."""
    text = re.sub(r"\r(?!\n)", "\n", text.removeprefix(_BOM))  # TOML refuses a lone CR
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    return text + newline if text and not text.endswith("\n") else text, newline


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _decisions(section: Section, pair: Pair) -> Iterator[Decision]:
    if pair.key in LIST_KEYS:
        lines = [line for line in lines_of(pair) if isinstance(line.value, str)]
        for line in lines:
            table = ".".join(section.path)
            yield Decision(table, pair.key, line.value, True, stamp_in(line.comment))
        if lines:
            return
    for path, written, value in section.tables_in(pair):
        table, key = ".".join(path), written.lower()
        stamp = stamp_in("".join(pair.comments[-1:]))
        if key in LIST_KEYS and value and isinstance(value, str | list):
            items = value if isinstance(value, list) else [value]
            yield from (Decision(table, key, item, True, stamp) for item in items)
        else:
            yield Decision(table, key, value, False, stamp)
