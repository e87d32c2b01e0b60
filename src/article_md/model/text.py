"""Whitespace, invisible characters and the comparison of titles."""

import html
import re
import unicodedata
from html.entities import html5

_CONTROLS = bytes((*range(0x09), *range(0x0E, 0x20), 0x7F))
_C1_CONTROL = re.compile(rb"\xc2[\x80-\x84\x86-\x9f]")  # U+0085 is a line end
_SPACE_OR_X = bytes(ord(" " if byte <= 0x20 else "x") for byte in range(256))
# Scripts that are written without spaces: Chinese and Japanese; Thai, Lao, Burmese and Khmer.
_IDEOGRAPHS = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]+")
_UNSPACED_LETTERS = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,4}")
_UNSPACED_FIRST_BYTES = b"\xe0\xe1\xe3\xe4\xe5\xe6\xe7\xe8\xe9"
_NAMED_OR_NUMBERED = re.compile(
    r"&(?:#[0-9]{1,8}+|#[xX][0-9a-fA-F]{1,8}+|[a-zA-Z0-9]++)(?:;|(?![^\W_]|=))"
)
INVISIBLE = "\u200b\u200e\u200f\u2060"
_VISIBLE = re.compile(rf"[^\s{INVISIBLE}]")
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys('"‘’‚‛“”„‟«»‹›`´′″', "'")
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys(INVISIBLE, "")
)


def without(text: str, characters: str) -> str:
    for character in characters:
        if character in text:  # several times quicker than a replacement that finds nothing
            text = text.replace(character, "")
    return text


def _without_controls(text: str) -> str:
    data = text.encode(errors="surrogatepass")  # bytes are scanned much faster than text
    kept = data.translate(None, _CONTROLS)
    if 0xC2 in kept:
        kept = _C1_CONTROL.sub(b"", kept)
    return text if len(kept) == len(data) else kept.decode(errors="surrogatepass")


def without_unwanted(text: str) -> str:
    """The text without controls and soft hyphens, which show nothing and break a search."""
    if text.isprintable():
        return text
    return without(_without_controls(text), "\u00ad\ufeff")


def normalise_lines(text: str) -> str:
    """LF line ends and no control characters."""
    text = _without_controls(text)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def one_line(text: str) -> str:
    if not text.isprintable():
        return " ".join(without_unwanted(text).split())
    return " ".join(text.split()) if "  " in text else text.strip()


def is_visible(text: str) -> bool:
    return text[:1].isalnum() or _VISIBLE.search(text) is not None


def decode_text(text: str) -> str:
    """Decode HTML entities. One with no `;` stays if a letter, digit or `=` follows."""
    return _NAMED_OR_NUMBERED.sub(decode_entity, text) if "&" in text else text


def decode_entity(match: re.Match[str]) -> str:
    entity = match[0]
    return html.unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)


def count_words(text: str) -> int:
    """The number of words.

    In a script with no spaces, an ideograph or four letters count as one.
    """
    data = text.replace("\xa0", " ").encode(errors="surrogatepass")
    if _may_be_unspaced(data):
        text = _IDEOGRAPHS.sub(lambda run: " x" * len(run[0]), text)
        return len(_UNSPACED_LETTERS.sub(" x", text).split())
    shape = data.translate(_SPACE_OR_X)  # counts without making a string of each word
    return shape.count(b" x") + shape.startswith(b"x")


def split_words(text: str) -> list[str]:
    """The words that `count_words` counts."""
    if _may_be_unspaced(text.encode(errors="surrogatepass")):
        text = _IDEOGRAPHS.sub(lambda run: " " + " ".join(run[0]), text)
        text = _UNSPACED_LETTERS.sub(r" \g<0>", text)
    return text.split()


def _may_be_unspaced(data: bytes) -> bool:
    return any(byte in data for byte in _UNSPACED_FIRST_BYTES)


def title_key(text: str) -> str:
    """What is left of a title without case, whitespace and the style of quotes and dashes."""
    plain = unicodedata.normalize("NFKC", decode_text(text).translate(_TYPOGRAPHY))
    return "".join(without_unwanted(plain).casefold().split()).replace("--", "-")


def printable(text: str) -> str:
    """Spell out whatever a terminal would act on or could not encode."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
