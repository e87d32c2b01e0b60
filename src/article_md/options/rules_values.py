"""Writing one key of a rules file, and the items of a list with their comments."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import tomlkit

from article_md.options.rules_layout import STRING, Pair, Path, stamp_in, value_of

_INDENT = "    "
_PIECE = re.compile(rf"{STRING}|#[^\r\n]*|[\[\],\n]|[^\s\[\],#]+", re.DOTALL)


class Line(NamedTuple):
    """One line of a list: an item as it is written, a comment, both or neither."""

    item: str = ""
    comment: str = ""
    text: str = ""  # the whole line, if it can stay as it is

    @property
    def value(self) -> object:
        return value_of(self.item) if self.item else None


def spelt(value: Any) -> str:
    written: str = tomlkit.item(value).as_string()
    # tomlkit writes ESC as TOML 1.1 does, which tomllib refuses.
    return re.sub(r"\\.", lambda pair: r"\u001b" if pair[0] == r"\e" else pair[0], written)


def assignment(key: str) -> str:
    return f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else spelt(key)} = "


def header(path: Path, newline: str) -> str:
    return f"[{'.'.join(map(spelt, path))}]{newline}"


def ended(text: str, comment: str, newline: str) -> str:
    return f"{text}  {comment}{newline}" if comment else text + newline


def users_comments(comments: list[str], newline: str) -> str:
    """The user's own comments on something that goes, each on a line of its own."""
    return "".join(comment + newline for comment in comments if not stamp_in(comment))


def lines_of(pair: Pair) -> list[Line]:
    """The value as a list with one item to a line. A single text is a list of one."""
    lines: list[Line] = []
    for text, pieces in _written_lines(pair.text[pair.value_at :]):
        comment = pieces.pop() if pieces and pieces[-1][0] == "#" else ""
        items = [piece for piece in pieces if piece not in ("[", "]", ",")]
        if not pieces or (items and pieces == [items[0], ","]):
            lines.append(Line("".join(items), comment, text))
        elif items:
            shared = comment if stamp_in(comment) else ""
            lines += [*(Line(item, shared) for item in items[:-1]), Line(items[-1], comment)]
        elif comment:
            lines.append(Line("", comment))
    return lines


def written_list(start: str, lines: list[Line], newline: str, is_plain_alone: bool) -> str:
    """A list as TOML, after `start`, the key and its `=`. An empty one leaves only comments."""
    items = [line for line in lines if line.item]
    if len(items) > (1 if is_plain_alone else 0):
        kept = next((line.text for line in items if line.text), _INDENT)
        indent = kept[: len(kept) - len(kept.lstrip(" \t"))]
        inner = "".join(line.text or indent + _written_line(line, newline) for line in lines)
        return f"{start}[{newline}{inner}]{newline}"
    above = users_comments([x.comment for x in lines if x.comment and not x.item], newline)
    return above + "".join(ended(start + line.item, line.comment, newline) for line in items)


def _written_line(line: Line, newline: str) -> str:
    return ended(f"{line.item},", line.comment, newline) if line.item else line.comment + newline


def _written_lines(text: str) -> Iterator[tuple[str, list[str]]]:
    start, pieces = 0, list[str]()
    for piece in _PIECE.finditer(text):
        if piece[0] == "\n":
            yield text[start : piece.end()], pieces
            start, pieces = piece.end(), []
        else:
            pieces.append(piece[0])
