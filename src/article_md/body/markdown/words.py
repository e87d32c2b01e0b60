"""The words and cells of a body that was Markdown already.

They are read without a parser, so that what a parser would swallow is missed.
"""

import html
import re
import string
from collections import Counter
from collections.abc import Iterable

from article_md.body.selfcheck import retention
from article_md.gfm.render import text_of

_TARGET = rb"\]\((?:<[^<>]*+>|[^()\\]++|\\.|\([^()]*+\))*+\)"
# Each pattern, after a byte without which it is not worth running.
_NOT_WORDS = [
    (b"!", re.compile(rb"!\[(?:[^\[\]\\]++|\\.|\[[^\[\]]*+\])*+" + _TARGET), b""),
    (b"]", re.compile(_TARGET), b"]"),
    (b"<", re.compile(rb"</?(?:su[bp]|u|strong|em|del)>"), b""),
    (b"`", re.compile(rb"```[\w+#.-]+(?=\n)"), b""),
    (b"~", re.compile(rb"~~~[\w+#.-]+(?=\n)"), b""),
    (b"<", re.compile(rb"<br ?/?>"), b" "),
]
_ENTITY = re.compile(r"&(?:amp;)*+(#?\w{1,32};)?")
_LIST_NUMBERS = re.compile(r"\n[-+*> \t]*+(?:\d{1,9}[.)](?!\S)[-+*> \t]*+)++")
_LABEL = rb"\[(?!\^)([^\[\]]++)\]"
_REFERENCE = re.compile(_LABEL + rb"(?:\[\])?")
_DEFINITION = re.compile(
    rb"(?m)^[-+*> \t]*+" + _LABEL + rb":\s*+(?:<[^<>\n]*+>|\S++)"
    rb"""(?:\s++(?:"[^"]*+"|'[^']*+'|\([^()]*+\)))?[ \t]*+$"""
)
_ROW = re.compile(rb"\n[ \t>]*+\|(.*)\|[ \t]*+(?=\n)")
_CELLS_APART = bytes.maketrans(b"|", b" ")
_PUNCTUATION = string.punctuation.replace("|", "").encode()

# How often each text stands in each column.
Cells = Counter[tuple[int, bytes]]


def markdown_retention(markdown: str, shown: str) -> float:
    """The share of the source's words that are shown. List numbers have a check of their own."""
    source, result = _words(_LIST_NUMBERS.sub("\n", "\n" + markdown)), _words(shown)
    written, kept = _lines(source), _lines(result)  # far fewer to compare than words
    if written == kept or _has_every_word(Counter(written), Counter(kept)):
        return 1.0
    return retention(source.split(), result.split())


def _has_every_word(written: Counter[bytes], kept: Counter[bytes]) -> bool:
    """Only the lines that one side lacks are taken apart."""
    gone, new = (b" ".join(lines.elements()).split() for lines in (written - kept, kept - written))
    return retention(gone, new) == 1


def written_cells(text: str) -> Cells:
    """The number of cells in the lines that have a pipe at both ends."""
    return _cells(_ROW.findall(_without_markup(f"\n{text}\n".replace("\\|", "/"))))


def shown_cells(page: str) -> Cells:
    rows = (row.partition("</tr>")[0].replace("|", "/") for row in page.split("<tr>")[1:])
    text = "\0".join(rows).replace("</td>", "|").replace("</th>", "|")
    return _cells(_without_markup(text_of(text)).split(b"\0"))


def _cells(rows: Iterable[bytes]) -> Cells:
    letters = (row.translate(None, _PUNCTUATION + b" \t\n") for row in rows)
    return Counter(cell for row in letters for cell in enumerate(row.split(b"|")) if cell[1])


def _words(text: str) -> bytes:
    return _without_markup(text).translate(_CELLS_APART, _PUNCTUATION)


def _without_markup(text: str) -> bytes:
    if "&" in text:  # decoded to the end, because code shows an entity as it was written
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1] or ''}"), text)
    data = text.replace("\xa0", " ").encode()
    if b"]" in data and b"]:" in data:
        data = _references_inline(data)
    for sign, pattern, replacement in _NOT_WORDS:
        if sign in data:
            data = pattern.sub(replacement, data)
    return data


def _references_inline(data: bytes) -> bytes:
    """Reference links as `[text]()`, without the definitions that they use."""
    mentions = Counter(map(_key, _REFERENCE.findall(data)))
    used = {key for key in map(_key, _DEFINITION.findall(data)) if mentions[key] > 1}

    def inline(link: re.Match[bytes]) -> bytes:
        if _key(link[1]) not in used or link.string.startswith(b"(", link.end()):
            return link[0]
        return b"()" if link.string.endswith(b"]", 0, link.start()) else b"[%b]()" % link[1]

    rest = _DEFINITION.sub(lambda line: b"" if _key(line[1]) in used else line[0], data)
    return _REFERENCE.sub(inline, rest)


def _key(label: bytes) -> str:
    return " ".join(label.decode().casefold().split())


def _lines(data: bytes) -> list[bytes]:
    return list(filter(None, map(bytes.strip, data.split(b"\n"))))
