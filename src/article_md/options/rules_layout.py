"""A rules file cut into tables, keys and comments, which join up to the same text."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from article_md.model.addresses import address_id, host_key, web_address
from article_md.model.errors import BadFileError
from article_md.options.site_rules import HEADER

Path = tuple[str, ...]

STRING = r'"""(?:[^\\]|\\.)*?"{3,5}|"(?:[^"\\\n]++|\\.)*+"' r"|'''.*?'{3,5}|'[^'\n]*'"
_LABEL = r"""(?:[\w-]++|"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*')"""
_KEY = rf"{_LABEL}(?:[ \t]*\.[ \t]*{_LABEL})*"
_NAME = re.compile(rf"[ \t]*\[[ \t]*({_KEY})[ \t]*\][^\n]*\n")
_ASSIGNMENT = re.compile(rf"[ \t]*({_KEY})[ \t]*=[ \t]*")
_NESTING = re.compile(rf"^[ \t]*{_LABEL}[ \t]*(?:\.|=[ \t]*\{{)", re.MULTILINE)
_TOKEN = re.compile(rf"{STRING}|#[^\r\n]*|[\[\]{{}}\n]", re.DOTALL)
_PLAIN_TEXT = re.compile(r'"[^"\\]*"')
_STAMP = re.compile(r"#\s*(\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?(?:Z| UTC)?)\s*")


class Pair(NamedTuple):
    """A key with its value and the rest of its last line. With no `path`, a comment or a blank."""

    text: str
    path: Path = ()
    value_at: int = 0

    @property
    def key(self) -> str | None:
        """None also for a dotted key or an inline table, which belongs to another table."""
        is_own = len(self.path) == 1 and self.text[self.value_at] != "{"
        return self.path[0].lower() if is_own else None

    @property
    def value(self) -> Any:
        return value_of(self.text[self.value_at :])

    @property
    def comments(self) -> list[str]:
        return comments_in(self.text)


@dataclass(eq=False)
class Section:
    """A header with the comments just above it, and all below. The file's top has no header."""

    lead: str
    header: str
    path: Path
    body: str

    def __str__(self) -> str:
        return self.lead + self.header + self.body

    @cached_property
    def subject(self) -> str | None:
        return subject_of(".".join(self.path)) if self.path else None

    @property
    def may_nest(self) -> bool:
        """A quick test for dotted keys and inline tables, which a quoted name never has."""
        return "." not in "".join(self.path) and _NESTING.search(self.body) is not None

    def pairs(self) -> list[Pair]:
        found, start = [], 0
        while start < len(self.body):
            assignment = _ASSIGNMENT.match(self.body, start)
            end = _end_of_pair(self.body, assignment.end() if assignment else start)
            text = self.body[start:end]
            if assignment:
                found.append(Pair(text, _path_of(assignment[1]), assignment.end() - start))
            elif text.strip()[:1] in ("", "#"):
                found.append(Pair(text))
            else:
                raise _not_toml(text)
            start = end
        return found

    def tables_in(self, pair: Pair) -> Iterator[tuple[Path, str, Any]]:
        """The table, key and value of each rule that a pair holds."""
        return _leaves(self.path + pair.path, pair.value) if pair.path else iter(())


def sections_of(text: str) -> list[Section]:
    """A rules file's sections. `text` has no BOM, and ends with a line end."""
    headers = [match.start() for match in HEADER.finditer(text) if match.lastgroup]
    cuts = [*(_start_of_lead(text, *pair) for pair in pairwise([0, *headers])), len(text)]
    sections = [Section("", "", (), text[: cuts[0]])]
    for at, (start, end) in zip(headers, pairwise(cuts), strict=True):
        if not (name := _NAME.match(text, at)):
            raise _not_toml(text[at:end])
        sections.append(Section(text[start:at], name[0], _path_of(name[1]), text[name.end() : end]))
    return sections


@lru_cache(maxsize=2**16)
def subject_of(name: str) -> str:
    """What a table is about, the same for every spelling of one host or article."""
    address = web_address(name)
    return f"article {address_id(address)}" if address else f"host {host_key(name)}"


def value_of(written: str) -> Any:
    if _PLAIN_TEXT.fullmatch(bare := written.partition("  #")[0].rstrip()):
        return bare[1:-1]
    if bare in ("true", "false"):
        return bare == "true"
    return _parsed(f"value = {written}")["value"]


def comments_in(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token[0] == "#"] if "#" in text else []


def stamp_in(comment: str) -> str:
    """A comment that is only a date and a time is a stamp. Any other is the user's."""
    match = _STAMP.fullmatch(comment)
    return match[1] if match else ""


def _start_of_lead(text: str, floor: int, at: int) -> int:
    """The comments that touch a header are about its table, and one blank line goes with them."""
    start = at
    while start > floor:
        above = text.rfind("\n", 0, start - 1) + 1
        line = text[above:start].strip()
        if not line:
            return above
        if line[0] != "#" or '"""' in line or "'''" in line:  # it may end a long string
            break
        start = above
    return start


def _end_of_pair(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] == "\n" and not depth:
            return token.end()
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
    raise _not_toml(text[start:])


def _path_of(key: str) -> Path:
    if _PLAIN_TEXT.fullmatch(key):
        return (key[1:-1],)
    if '"' not in key and "'" not in key:
        return tuple(map(str.strip, key.split(".")))
    path, name, _ = next(_leaves((), _parsed(f"{key} = 0")))
    return (*path, name)


def _leaves(path: Path, value: Any) -> Iterator[tuple[Path, str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves((*path, key), inner)
    else:
        yield path[:-1], path[-1], value


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise _not_toml(text) from None


def _not_toml(text: str) -> BadFileError:
    return BadFileError(f"The site rules are not TOML at {text.strip()[:80]!r}.")
