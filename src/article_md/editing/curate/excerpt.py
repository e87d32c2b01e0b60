"""The part of trafilatura's Markdown that may be worth adding, which is far cheaper to convert."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from article_md.editing.curate.witness import PROBE, fingerprints

_GAP = re.compile(r"\n\n+(?=\S)")
_ITEM = re.compile(r"[-+*] |\d+[.)] ")
_FENCE = "```"
_SPANS_GAPS = ("````", "~~~", "]: ")  # unusual fences, and link definitions
_PICTURE = re.compile(r"!\[[^\[\]]*+\]\(([^)\s]++)[^()\n]*+\)")
_TARGET = re.compile(r"\]\([^()\n]*+\)")
_ONLY_LINK = re.compile(r"[-#*_ ]*+\[[^\[\]]*+\]\([^()]*+\)[*_\s]*+")
_CUT = "---"  # keeps the pieces on either side of a cut from joining


def excerpt(
    markdown: str, lacks_text: Callable[[bytes], bool], lacks_picture: Callable[[str], bool]
) -> str:
    """The pieces that are lacking, each after the piece that shows where it goes."""
    pieces = _pieces(markdown)
    keys = fingerprints([_TARGET.sub("", _PICTURE.sub("", p)) if "](" in p else p for p in pieces])
    lacking = [
        lacks_text(key) or ("![" in piece and any(map(lacks_picture, _PICTURE.findall(piece))))
        for piece, key in zip(pieces, keys, strict=True)
    ]
    if all(_ONLY_LINK.fullmatch(p) for p, lacks in zip(pieces, lacking, strict=True) if lacks):
        return ""
    has_stray_fence = markdown.count(_FENCE) != f"\n{markdown}".count(f"\n{_FENCE}")
    if has_stray_fence or any(sign in markdown for sign in _SPANS_GAPS):
        return markdown

    kept: list[str] = []
    is_anchored = True
    for piece, key, lacks in reversed(list(zip(pieces, keys, lacking, strict=True))):
        is_wanted = lacks or _FENCE in piece  # code may be there, but not as code
        if is_wanted or not is_anchored:
            is_anchored = not is_wanted and len(key) >= PROBE
            kept.append(piece)
        elif kept and kept[-1] != _CUT:
            kept.append(_CUT)
    if kept[-1] == _CUT:  # at the start it could be taken for front matter
        kept.pop()
    return "\n\n".join(reversed(kept))


def _pieces(markdown: str) -> list[str]:
    """What stands between blank lines, with each list and each code block in one piece."""
    pieces: list[str] = []
    for is_list, group in groupby(_parts(markdown), lambda part: bool(_ITEM.match(part))):
        parts = list(group)
        pieces += ["\n\n".join(parts)] if is_list else parts
    return pieces


def _parts(markdown: str) -> Iterator[str]:
    """Split at the blank lines that are outside code."""
    held: list[str] = []
    fences = 0
    for part in _GAP.split(markdown):
        held.append(part)
        fences += part.count(_FENCE)
        if fences % 2 == 0:
            yield "\n\n".join(held)
            held = []
    if held:
        yield "\n\n".join(held)
