"""The `body` template: a page for a static site, whose own layout shows the metadata.

Hugo reads shortcodes before it reads Markdown, even inside code, and has syntax that GFM lacks.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse

from article_md.document.front_matter import yaml_keys
from article_md.gfm.edits import Edit, apply_edits, events
from article_md.metadata.cleaners import unique
from article_md.model.metadata import Metadata

# Hugo makes a folder of each tag and category. A bad name ends the build, or replaces a page.
_LONGEST_TERM = 240
_NOT_IN_PATH = re.compile(r"[^\w./]")
_TAKEN_NAMES = {".", "..", "index.html", "index.xml"}
_MAY_HAVE_H1 = re.compile(r"#(?<!##)(?!\S)|=$", re.MULTILINE)
_SUMMARY_DIVIDER = b"<!--more-->"
_MAY_HAVE_SYNTAX = re.compile(rb"\{|<!--more-->|<br>|<su[bp]>|^[ >]*: |[`~] *goat", re.MULTILINE)
_BRACE = re.compile(rb"\\.|(\{)")
_DEFINITION = re.compile(rb"(?<=\n)([ >]*): ")
_ADDRESS = re.compile(rb"(?:://|www\.)[^\s<>)]*+")
# By default Hugo drops tags, which would join two words, or make 106 of a million.
_BREAK = re.compile(rb"(?<!\\)<br>(?![*_~]*(?:\s|$))")
_RAISED_OR_LOWERED = re.compile(r"(?:://|www\.)[^\s<]*+<|(?<=\d)<(su[bp])>([-−+]?[0-9]+)</\1>")
_SMALL_FIGURES = {
    "sup": str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"),
    "sub": str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋"),
}
_SHORTCODE = re.compile(
    rb"\{\{(?:<((?:(?!\{\{|\*/).)*?)>\}\}|%((?:(?!\{\{|\*/).)*?)%\}\}|[<%])", re.S
)
# After a fence, braces give the block attributes, and `goat` makes a drawing of it.
_FENCE_OPTIONS = re.compile(rb"\A( *(?:`{3,}+|~{3,}+)[^`\n{]*?) *(?:\{|\bgoat\b).*")
_WORD_JOINER = "\u2060".encode()


def hugo_page(metadata: Metadata, body: str, verdict: str) -> str:
    return f"---\n{hugo_keys(metadata, verdict)}\n---\n\n{hugo_body(body)}"


def hugo_keys(metadata: Metadata, verdict: str = "ready") -> str:
    """The front matter's lines. A tag or category that cannot be a folder becomes a keyword."""
    tags, categories = _terms(metadata.tags), _terms(metadata.categories)
    metadata = replace(
        metadata,
        tags=list(filter(_can_be_folder, tags)),
        categories=list(filter(_can_be_folder, categories)),
        keywords=unique([*metadata.keywords, *filterfalse(_can_be_folder, tags + categories)]),
    )
    return yaml_keys(metadata) + ("\ndraft: true" if verdict == "review" else "")


def _terms(items: list[str]) -> list[str]:
    """An item that is too long for a term is usually a whole list, joined with commas."""
    terms: list[str] = []
    for item in items:
        terms += [item] if _fits(item) else filter(None, map(str.strip, item.split(",")))
    return terms


def _fits(term: str) -> bool:
    return len(term.encode()) <= _LONGEST_TERM


def _can_be_folder(term: str) -> bool:
    folders = _NOT_IN_PATH.sub("", term.lower()).split("/")
    return _fits(term) and any(map(str.isalnum, term)) and _TAKEN_NAMES.isdisjoint(folders)


def hugo_body(body: str) -> str:
    """The body with no H1, and with nothing that Hugo would act on."""
    data = body.encode()
    if _MAY_HAVE_H1.search(body):
        data = apply_edits(data, list(_lowered_headings(data)))
    if _MAY_HAVE_SYNTAX.search(data):
        data = b"".join(_inert_parts(data))
    return data.decode()


def _lowered_headings(data: bytes) -> Iterator[Edit]:
    """If there is an H1, every heading goes down a level, so that the outline keeps its shape."""
    headings = [
        (int(event["End"]["Heading"][1]), span["start"], span["end"])
        for event, span in events(data)
        if "End" in event and "Heading" in event["End"]
    ]
    if all(level > 1 for level, _, _ in headings):
        return
    for level, start, end in headings:
        source = data[start:end].rstrip()
        if b"\n" in source:  # an underlined heading
            lines = [line.lstrip(b"> ").rstrip() for line in source.split(b"\n")[:-1]]
            yield start, start + len(source), b"#" * (level + 1) + b" " + b" ".join(lines)
        elif level < 6:
            at = data.index(b"#", start)
            yield at, at, b"#"


def _inert_parts(data: bytes) -> Iterator[bytes]:
    at = 0
    for event, span in events(data):
        if "Code" in event or event == {"End": "CodeBlock"}:
            yield _inert_prose(data[at : span["start"]])
            code = data[span["start"] : span["end"]]
            yield _inert_code(code if "Code" in event else _FENCE_OPTIONS.sub(rb"\1", code))
            at = span["end"]
    yield _inert_prose(data[at:])


def _inert_prose(text: bytes) -> bytes:
    """Braces open shortcodes and a heading's attributes, and a colon opens a definition."""
    # A backslash would become part of a bare address.
    text = _ADDRESS.sub(lambda address: address[0].replace(b"{", b"%7B"), text)
    text = _BRACE.sub(lambda match: rb"\{" if match[1] else match[0], text)
    text = _RAISED_OR_LOWERED.sub(_in_small_figures, _BREAK.sub(b"<br> ", text).decode()).encode()
    return _DEFINITION.sub(rb"\1\\: ", text).replace(_SUMMARY_DIVIDER, rb"<\!--more-->")


def _in_small_figures(match: re.Match[str]) -> str:
    """A match with no groups is a bare address, whose link would take in the figures."""
    return match[2].translate(_SMALL_FIGURES[match[1]]) if match[1] else match[0]


def _inert_code(code: bytes) -> bytes:
    """Hugo shows a commented shortcode as written. For the rest it has no escape."""
    code = code.replace(_SUMMARY_DIVIDER, b"<" + _WORD_JOINER + _SUMMARY_DIVIDER[1:])
    return _SHORTCODE.sub(_commented, code)


def _commented(shortcode: re.Match[bytes]) -> bytes:
    whole = shortcode[0]
    if shortcode.lastindex is None:
        return whole[:2] + _WORD_JOINER + whole[2:]
    return whole[:3] + b"/*" + whole[3:-3] + b"*/" + whole[-3:]
