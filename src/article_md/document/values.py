"""Metadata as a user's template gets it: escaped for any place in a line of Markdown.

The built-in layouts escape less, because they know what stands around each value.
"""

import re
from html.entities import html5

_SYNTAX = re.compile(
    r"""[\\`*\[\]~|]
    | (?<![^\W_])_ | _(?![^\W_])          # an underscore inside a word is plain
    | &(?=\#?\w+;|\#\w*$|$)
    | ^[-+=:>(^\#]                        # opens a block, or continues the template's brackets
    | (?<=\s)\#(?=\#*$) | !$              # closes a heading, or makes a picture of a link
    | (?<=\{)\{                           # a site generator's tag
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^\d{1,9}(?=[.)](?: |$))")
_OPEN_ENTITY = re.compile(r"&(\w+)$")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])|&lt;")


def escape(text: str) -> str:
    text = _LIST_NUMBER.sub(r"\g<0>\\", _SYNTAX.sub(r"\\\g<0>", text))
    if (entity := _OPEN_ENTITY.search(text)) and f"{entity[1]};" in html5:
        text = f"{text[: entity.start()]}\\{entity[0]}"
    # Not a backslash, which would leave a tag live inside the template's own HTML.
    return text.replace("<", "&lt;")


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda escaped: escaped[1] or "<", text)
