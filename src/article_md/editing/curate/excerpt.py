"""The part of trafilatura's Markdown that may be worth adding, which is far cheaper to convert."""

import re
from collections.abc import Callable
from itertools import groupby

from article_md.editing.curate.witness import PROBE, fingerprints

_GAP = re.compile(r"\n\n+(?=\S)")
_ITEM = re.compile(r"[-+*] |\d+[.)] ")
_SPANS_GAPS = ("```", "~~~", "]: ")  # code and link definitions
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
    if any(sign in markdown for sign in _SPANS_GAPS):
        return markdown

    kept: list[str] = []
    is_anchored = True
    for piece, key, lacks in reversed(list(zip(pieces, keys, lacking, strict=True))):
        if lacks or not is_anchored:
            kept.append(piece)
            is_anchored = not lacks and len(key) >= PROBE
        elif kept and kept[-1] != _CUT:
            kept.append(_CUT)
    if kept[-1] == _CUT:  # at the start it could be taken for front matter
        kept.pop()
    return "\n\n".join(reversed(kept))


def _pieces(markdown: str) -> list[str]:
    """What stands between blank lines, with each list in one piece."""
    pieces: list[str] = []
    for is_list, group in groupby(_GAP.split(markdown), lambda part: bool(_ITEM.match(part))):
        parts = list(group)
        pieces += ["\n\n".join(parts)] if is_list else parts
    return pieces
