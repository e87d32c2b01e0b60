"""Inline Markdown with its spelling left open, and the choice of the plainest spelling.

A draft holds slots: a character that may need a backslash, or an emphasis that may need HTML.
Spelling every slot the safe way is always right but hard to read. `settle` spells plainly
whatever leaves the rendering the same, and asks a real parser which slots those are.
Slots are marked by control characters, which never occur in cleaned text.
"""

import re
import unicodedata

from article_md.gfm.render import render

_MAYBE_ESCAPED = "\x01"
MARK_SLOTS = {"strong": ("\x02", "\x03"), "em": ("\x04", "\x05"), "del": ("\x06", "\x07")}
_DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}
_OPENERS = _STRONG, _EM, _DEL = tuple(opener for opener, _ in MARK_SLOTS.values())
_PLAIN = {slot: _DELIMITERS[tag] for tag, slots in MARK_SLOTS.items() for slot in slots}
_SAFE = {
    slot: spelling
    for tag, slots in MARK_SLOTS.items()
    for slot, spelling in zip(slots, (f"<{tag}>", f"</{tag}>"), strict=True)
}
_SLOT = re.compile("(\x01.|[\x02-\x07])")
# The common case, which needs no parser: no escapes, no asterisks of the draft's own, and each
# emphasis stands alone, with a space or punctuation outside each end or a letter inside it.
_ONLY_SIMPLE_MARKS = re.compile(
    r"""[^\x01-\x07*~]*+
    (?: [\x02\x04\x06] (?: (?<![^ \xa0\n\[("“„«].) | (?<![\x01-\x07].)(?=[^\W_]) )
        [^\x01-\x07*~]++
        [\x03\x05\x07] (?: (?![^ \xa0.,;:!?\])"”»]) | (?<=[^\W_].)(?![\x01-\x07]) )
        [^\x01-\x07*~]*+
    )*+""",
    re.VERBOSE,
)
# Escapes that are never needed: a pair of brackets that starts no link, and a `!` before none.
_NEEDLESS = re.compile(r"\x01(?:\[[^\x01-\x07\[\]`<]*+\x01\](?![(\[:])|!(?!\[|\x01))")
# GitHub's parser takes a link whose address has an unclosed parenthesis. The one we ask does not.
_DOUBTFUL_ADDRESS = re.compile(r"\x01\](?=\(\s*[^\s()]*\()", re.ASCII)
# To GitHub, `[^` opens a footnote. Only a plain reference to none comes through as written.
_FOOTNOTE = re.compile(r"(?<!\x01\\)(?:\x01\\)*+\x01(?=\[\^(?![a-zA-Z0-9]+\x01\](?!:)))")
_LINK_LIKE_A_FOOTNOTE = re.compile(r"(?m)^\[(?=\^[^\]\s]+\]:)")
_SYNTAX = "*_~`[]\\<&!"
_HAZARD = re.compile(
    r"""[~`\[\]\\*_<&!]  # one set first makes the search much quicker
    (?: (?<![*_<&!])
      | (?<=\*) (?: (?<!\S\ \*) | (?!\ ) )         # a spaced asterisk is only a star
      | (?<=_) (?: (?<![^\W_]_) | (?![^\W_]) )     # an underscore inside a word is plain
      | (?<=<) (?!\ )
      | (?<=&) (?=\#?\w+;)
      | (?<=!) \Z                                  # a link may follow
    )""",
    re.VERBOSE,
)
_SHORT_TEXT = 60
# Keeps a paragraph's cost in line with its size. Slots still open then keep the safe spelling.
_MAX_RENDERS = 64


def draft_text(text: str) -> str:
    """Literal text as a draft."""
    if len(text) < _SHORT_TEXT:
        return _HAZARD.sub(_as_slot, text)
    for character in _SYNTAX:  # in a long text, quicker than one search for them all
        if character in text:
            return _HAZARD.sub(_as_slot, text)
    return text


def _as_slot(hazard: re.Match[str]) -> str:
    return _MAYBE_ESCAPED + hazard[0]


def settle(draft: str, *, own_block: bool = True) -> str:
    """Spell a paragraph, or with `own_block` off the inside of a heading or cell."""
    if "^" in draft:
        draft = _FOOTNOTE.sub(lambda slots: slots[0].replace(_MAYBE_ESCAPED, "\\"), draft)
        draft = _LINK_LIKE_A_FOOTNOTE.sub(r"\g<0>\\", draft)
    if _MAYBE_ESCAPED in draft:
        draft = _DOUBTFUL_ADDRESS.sub(lambda bracket: bracket[0] + "\\", draft)
        draft = _NEEDLESS.sub(lambda slots: slots[0].replace(_MAYBE_ESCAPED, ""), draft)
    elif _STRONG not in draft and _EM not in draft and _DEL not in draft:
        return draft
    if _ONLY_SIMPLE_MARKS.fullmatch(draft):
        for slot, delimiter in _PLAIN.items():
            draft = draft.replace(slot, delimiter)
        return draft
    parts = _SLOT.split(draft)
    if len(parts) == 1:
        return draft
    context = "" if own_block else "# "
    plain, spelt = parts[:], parts[:]
    for at in range(1, len(parts), 2):
        slot = parts[at]
        plain[at] = _PLAIN.get(slot) or slot[1]
        spelt[at] = _SAFE.get(slot) or "\\" + slot[1]

    symbols = symbols_as_letters({edge for text in parts[::2] for edge in text[:1] + text[-1:]})
    intended = renderings(context + "".join(spelt), symbols)
    pending = [_choices(parts)]
    for _ in range(_MAX_RENDERS):
        if not pending:
            break
        choices, trial = pending.pop(), spelt[:]
        for choice in choices:
            for at in choice:
                trial[at] = plain[at]
        if renderings(context + "".join(trial), symbols) == intended:
            spelt = trial
        elif half := len(choices) // 2:
            pending += [choices[half:], choices[:half]]
    return "".join(spelt)


def symbols_as_letters(characters: set[str]) -> dict[int, str]:
    """Symbols such as € and emoji are punctuation to newer parsers, but letters to GitHub's."""
    symbols = (c for c in characters if not c.isascii() and unicodedata.category(c)[0] == "S")
    return dict.fromkeys(map(ord, symbols), "é")


def renderings(markdown: str, symbols: dict[int, str]) -> tuple[str, str]:
    return render(markdown), render(markdown.translate(symbols)) if symbols else ""


def _choices(parts: list[str]) -> list[list[int]]:
    """Slots that are spelt together: each emphasis, then all the escapes of a character."""
    marks: list[list[int]] = []
    escapes: dict[str, list[int]] = {}
    opened: list[int] = []
    for at in range(1, len(parts), 2):
        slot = parts[at]
        if slot[0] == _MAYBE_ESCAPED:
            escapes.setdefault(slot[1].replace("]", "["), []).append(at)
        elif slot in _OPENERS:
            opened.append(at)
        elif opened:
            start = opened.pop()
            if _can_flank(parts, start, inward=1) and _can_flank(parts, at, inward=-1):
                marks.append([start, at])
    return marks + list(escapes.values())


def _can_flank(parts: list[str], at: int, inward: int) -> bool:
    """CommonMark's rule: a delimiter cannot have punctuation inside it and a letter outside.

    Symbols count as punctuation only in newer parsers, so both readings must allow it.
    """
    inside, outside = _neighbour(parts, at, inward), _neighbour(parts, at, -inward)
    if unicodedata.category(inside)[0] not in "PS":
        return True
    category = unicodedata.category(outside)[0]
    return outside.isspace() or category == "P" or (category == "S" and outside.isascii())


def _neighbour(parts: list[str], at: int, step: int) -> str:
    at += step
    while 0 <= at < len(parts):
        if parts[at] and parts[at] not in _PLAIN:
            return parts[at].lstrip(_MAYBE_ESCAPED)[0 if step > 0 else -1]
        at += step
    return " "
