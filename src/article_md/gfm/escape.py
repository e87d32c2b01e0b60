"""Finishing a draft for its place in a document, so that text stays text."""

import re

from article_md.gfm.draft import draft_text, settle

_BLOCK_START = r"#{1,6}(?: |$)|>|[-+](?: |$)|-[- ]+$"  # heading, quote, bullet, rule
_UNDERLINE = r"=+ *$|(?=[|: ]*-)[-|: ]+$"  # would make the line above a heading or a table
_FIRST_LINE = re.compile(rf"[0-9]{{1,9}}(?=[.)](?: |$))|(?={_BLOCK_START})", re.MULTILINE)
_LATER_LINE = re.compile(rf"\n(?:0{{0,8}}1(?=[.)] )|(?={_BLOCK_START}|{_UNDERLINE}))", re.MULTILINE)
# Parsers differ on these: a task box, and a link definition with an unclosed parenthesis.
_SWALLOWED_BRACKET = re.compile(r"\[(?:[ xX]\](?!\w)|(?:[^\[\]\\]|\\.)++\]:\s*[^\s(]*\()")
_CLOSING_HASHES = re.compile(r"(?<!\S)#+$")
_ENTITY_START = re.compile(r"&(?=#?\w+;)")
_BALANCED = re.compile(r"[^()]*(?:\([^()]*\)[^()]*)*")


def block_start_offset(line: str) -> int | None:
    """Where a backslash would keep the line from opening a block, if it needs one."""
    match = _FIRST_LINE.match(line)
    return match.end() if match else None


def finish_paragraph(draft: str) -> str:
    if "\n" in draft:
        draft = _LATER_LINE.sub(lambda start: start[0] + "\\", draft)
    if draft[:1].isalpha():  # the usual paragraph, which cannot open another block
        return settle(draft)
    if (at := block_start_offset(draft)) is not None:
        draft = f"{draft[:at]}\\{draft[at:]}"
    text = settle(draft)
    is_link = draft.startswith("[")  # a literal bracket starts with a slot
    return "\\" + text if not is_link and _SWALLOWED_BRACKET.match(text) else text


def finish_heading(draft: str) -> str:
    text = settle(draft, own_block=False)
    return _CLOSING_HASHES.sub(r"\\\g<0>", text) if text.endswith("#") else text


def finish_cell(draft: str) -> str:
    return settle(draft, own_block=False).replace("|", "\\|")


def paragraph(text: str) -> str:
    return finish_paragraph(draft_text(text))


def destination(address: str) -> str:
    """A percent-encoded address, as it stands between a link's parentheses."""
    if "&" in address:
        address = _ENTITY_START.sub("&amp;", address)
    if ("(" in address or ")" in address) and not _BALANCED.fullmatch(address):
        address = address.replace("(", "\\(").replace(")", "\\)")
    return address


def tooltip(text: str) -> str:
    """A link's title, apart from its double quotes."""
    return (_ENTITY_START.sub("&amp;", text) if "&" in text else text).replace("\\", "&#92;")
