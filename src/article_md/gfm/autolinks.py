r"""Bare addresses, which GitHub turns into links before it reads the syntax around them.

Its link runs on to the next space or `<`, and swallows any backslash, entity or mark on the way.
So `https://example.org/\<b>` would show a backslash and then a live tag. An address that would
swallow syntax is written as a link of its own, which ends where we say.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from article_md.gfm.draft import draft_text, renderings, settle, symbols_as_letters
from article_md.gfm.edits import Edit, apply_edits, events
from article_md.gfm.escape import destination

_LABEL = r"[^\[\]\\`<\n|]*+"
_TARGET = r"""\((?:[^\s()\\<|]++|\([^\s()\\<|]*+\))++(?: "[^"\\<`\n|]*+")?\)"""
_PLAIN_LINK = re.compile(
    rf"\[(?<!\\\[){_LABEL}(?:(?<=!)\[{_LABEL}\]{_TARGET}{_LABEL})?\]{_TARGET}"  # may hold an image
)
# From inside an address to the space that ends it, with nothing that could be syntax.
_PLAIN_REST = re.compile(r"(?:[^\s\\*_~`\[\]<&|]++|(?<=[^\W_])_(?=[^\W_])|&(?!#?\w+;))*+(?![^ \n])")
_START = re.compile(rb"(?<![a-zA-Z])(?i:https?|ftp)(?=://)|(?<![^\s*_~(\[>|])www(?=\.)")
_RUN = re.compile(rb"[^ \t\n<]*")
_LEFT_OUT_OF_LINK = b"?!.,:;*_~'\""
# An escape, an entity, or tildes, on which parsers disagree.
_SYNTAX_IN_TEXT = re.compile(rb"\\[!-/:-@\[-`{-~]|&#?\w+;|~~\w")
_ADDRESS = re.compile(r"(?:[^\s<>\\&`]|\\[^\w\s<>\\&`]|\\_|&(?:amp;)?+(?!#?\w+;))*")
_CLOSING_PUNCTUATION = "?!.,:;*~'\")]\\"
_LONGEST_ADDRESS = 2000
_WITH_DOMAIN = re.compile(r"(?i:https?://|www\.)[\w-]+\.\w")
_MARKS = {"Emphasis": (1, b"em"), "Strong": (2, b"strong"), "Strikethrough": (2, b"del")}
_LINKS = ("Link", "Image")
_OWN_LINK = re.compile(r'<a href="(?i:https?)://[^"]*">((?i:https?://|www\.)[^<]*)</a>')


class _Span(NamedTuple):
    kind: str
    start: int
    end: int


@dataclass(frozen=True)
class _Hazard:
    """An address that would swallow syntax. Its scheme or `www` ends at `trigger`."""

    start: int
    trigger: int
    address: str  # as written; empty if it cannot be a link
    mark: _Span | None  # the innermost emphasis around it


def fence_addresses(markdown: str) -> str:
    """Markdown that reads the same whether or not bare addresses become links."""
    if not has_address(markdown) or _has_only_plain_addresses(markdown):
        return markdown
    data = markdown.encode()
    hazards = list(_hazards(data))
    if not hazards:
        return markdown
    links = [edit for hazard in hazards for edit in _as_link(hazard)]
    # Asterisks cannot close between a link and a letter, so the emphasis may need tags.
    tags = [edit for mark in {h.mark for h in hazards} if mark for edit in _as_tags(mark)]
    intended = _readings(markdown)
    for edits in (links, links + tags):
        fenced = _edited(data, edits)
        if _readings(fenced) == intended:
            return fenced
    return _edited(data, [edit for hazard in hazards for edit in _as_text(hazard)])


def shield_labels(markdown: str) -> str:
    """The same Markdown for our own renderer, which unlike GitHub's links inside some links."""
    data = markdown.encode()
    starts = (
        start
        for text, _, label in _texts(data)
        if label and data[label.start] != ord("<")
        for start in _START.finditer(data, text.start, text.end)
    )
    return _edited(data, [(start.end(), start.end(), b"\\") for start in starts])


def has_address(text: str) -> bool:
    return "://" in text or "www." in text


def _has_only_plain_addresses(markdown: str) -> bool:
    """A first look, which needs no parser: each is inside a simple link, or touches no syntax."""
    text = _PLAIN_LINK.sub("[", markdown)
    for sign in ("://", "www."):
        at = 0
        while (at := text.find(sign, at)) >= 0:
            rest = _PLAIN_REST.match(text, at)
            if not rest:
                return False
            at = rest.end()
    return True


def _texts(data: bytes) -> Iterator[tuple[_Span, _Span, _Span | None]]:
    """Each text outside code that may hold an address, its element, and any link around it."""
    holders = [_Span("Document", 0, len(data))]
    links: list[_Span] = []
    for event, at in events(data):
        if "Start" in event:
            tag = event["Start"]
            kind = tag if isinstance(tag, str) else next(iter(tag))
            holders.append(_Span(kind, at["start"], at["end"]))
            if kind in _LINKS:
                links.append(holders[-1])
        elif "End" in event:
            if holders.pop().kind in _LINKS:
                links.pop()
        elif "Text" in event and has_address(event["Text"]) and holders[-1].kind != "CodeBlock":
            yield _Span("Text", at["start"], at["end"]), holders[-1], links[-1] if links else None


def _hazards(data: bytes) -> Iterator[_Hazard]:
    run_end = link_end = last_syntax = 0
    for text, holder, label in _texts(data):
        if label:
            continue
        at = text.start
        while start := _START.search(data, at, text.end):
            if start.start() >= run_end:
                limit = holder.end if holder.kind == "TableCell" else len(data)
                run_end, link_end = _reach(data, start.start(), limit)
                syntax = _SYNTAX_IN_TEXT.finditer(data, start.end(), run_end)
                last_syntax = max((match.start() for match in syntax), default=0)
            if link_end <= text.end and last_syntax < start.end():
                at = run_end
                continue
            address = _address(data, start.start(), min(text.end, run_end))
            mark = holder if holder.kind in _MARKS else None
            yield _Hazard(start.start(), start.end(), address, mark)
            at = max(start.end(), start.start() + len(address.encode()))


def _reach(data: bytes, start: int, limit: int) -> tuple[int, int]:
    """Where the run of characters ends, and where GitHub's link in it does."""
    run = match[0] if (match := _RUN.match(data, start, limit)) else b""
    left_out = _LEFT_OUT_OF_LINK if b"(" in run else _LEFT_OUT_OF_LINK + b")"
    # A backslash just before the end escapes the `<` that ends the run.
    return start + len(run) + run.endswith(b"\\"), start + len(run.rstrip(left_out))


def _address(data: bytes, start: int, end: int) -> str:
    text = data[start : min(end, start + _LONGEST_ADDRESS)].decode(errors="ignore")
    if not _WITH_DOMAIN.match(text):
        return ""
    match = _ADDRESS.match(text)
    address = match[0].rstrip(_CLOSING_PUNCTUATION) if match else ""
    if address.count("(") > address.count(")") and text[len(address) :].startswith(")"):
        address += ")"
    return address


def _as_link(hazard: _Hazard) -> list[Edit]:
    if not hazard.address:
        return _as_text(hazard)
    address = hazard.address.replace("&amp;", "&")
    # A table's cell needs its pipes escaped, even inside a link.
    address = re.sub(r"\\(?!\|)", "", address)
    link = f"<{address}>"
    if address.startswith("www."):
        label = settle(draft_text(address.replace("\\|", "|")), own_block=False)
        link = f"[{label}]({destination('http://' + address)})"
    return [(hazard.start, hazard.start + len(hazard.address.encode()), link.encode())]


def _as_text(hazard: _Hazard) -> list[Edit]:
    """The last resort, which a search for the whole address would miss."""
    inner = (hazard.start + start.end() for start in _START.finditer(hazard.address.encode()))
    return [(at, at, b"\\") for at in {hazard.trigger, *inner}]


def _as_tags(mark: _Span) -> list[Edit]:
    width, tag = _MARKS[mark.kind]
    return [
        (mark.start, mark.start + width, b"<%s>" % tag),
        (mark.end - width, mark.end, b"</%s>" % tag),
    ]


def _edited(data: bytes, edits: list[Edit]) -> str:
    return apply_edits(data, sorted(edits)).decode()


def _readings(markdown: str) -> list[str]:
    pages = renderings(markdown, symbols_as_letters(set(markdown)))
    return [_OWN_LINK.sub(r"\1", page) for page in pages]
