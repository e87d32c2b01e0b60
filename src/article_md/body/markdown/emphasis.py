"""Emphasis that would show its asterisks.

trafilatura writes `*` and `**` around whatever was italic or bold, even where CommonMark does
not let them open or close. So in a block that shows a bare asterisk, each run of them is read
as a switch, and the emphasis is spelt again.
"""

import re
from collections import defaultdict
from itertools import groupby, pairwise
from typing import NamedTuple

from article_md.body.markdown.masks import Run, find_masks, may_have_masks
from article_md.body.markdown.source import TEXT_BLOCKS, Node, Source
from article_md.gfm.draft import MARK_SLOTS, settle
from article_md.gfm.edits import Edit, apply_edits

_STAR = re.compile(rb"\*")
_WIDTH = {"Emphasis": 1, "Strong": 2}
_SWITCHES = {1: ("em",), 2: ("strong",), 3: ("em", "strong"), 4: (), 5: ("em",), 6: ()}
_EMPTY_MARKS = re.compile("|".join(opener + closer for opener, closer in MARK_SLOTS.values()))
_INSIDE_WORD = re.compile(r"<(?<=[A-Za-z0-9]<)(?:em|strong)>")
_NO_EMPHASIS = re.compile(r"<code[^<]*+|<a [^>]*+")
_REACH = 200
_STEPS_PER_STAR = 3


class _Switch(NamedTuple):
    """A run of asterisks, with the whitespace on each side of it."""

    start: int
    end: int
    before: bytes
    after: bytes
    marks: tuple[str, ...]


def escape_masks(source: Source) -> Source:
    """Escape the asterisks that hide letters, where they could be taken for emphasis."""
    if b"*" not in source.data or not (_shows_star(source) or _INSIDE_WORD.search(source.page)):
        return source
    if not may_have_masks(source.data):
        return source
    bare, parsed = _stars(source)
    edits = []
    for scope in bare | parsed:
        runs = _runs(sorted(bare[scope] + parsed[scope]))
        for start, end in find_masks(source.data, runs) if len(runs) > 1 else ():
            if end - start > 1 or not source.data.startswith(b" ", end):  # which cannot open
                edits.append((start, end, rb"\*" * (end - start)))
    return source.edited(edits)


def repair_emphasis(source: Source) -> Source:
    if b"*" not in source.data or not _shows_star(source):
        return source
    bare, parsed = _stars(source)
    respelt: dict[Node, list[Edit]] = {}
    unpaired: dict[Node, list[_Switch]] = {}
    for scope, stars in bare.items():
        runs = _runs(sorted(stars + parsed[scope]))
        if len(runs) == 1 and find_masks(source.data, runs):
            continue
        switches = _switches(source.data, runs)
        if edits := _respell(switches) or _respell(_switches(source.data, _runs(stars))):
            respelt[scope] = edits
        elif switches:
            unpaired[scope] = switches
    for first, second in pairwise(unpaired):
        if first not in respelt:
            respelt |= _across_blocks(source, first, second, unpaired)

    by_block: dict[Node, list[Edit]] = defaultdict(list)
    for scope, edits in respelt.items():
        by_block[next(n for n in (scope, *scope.ancestors()) if n.kind in TEXT_BLOCKS)] += edits
    return source.edited(_settled(source, edits) for edits in by_block.values())


def _shows_star(source: Source) -> bool:
    """Whether an asterisk shows outside code and the addresses of links."""
    return "*" in source.page and "*" in _NO_EMPHASIS.sub("", source.page)


def _stars(source: Source) -> tuple[dict[Node, list[int]], dict[Node, list[int]]]:
    """For each scope, where asterisks show, and where the parser took them for emphasis."""
    source.budget.spend(source.data.count(b"*") * _STEPS_PER_STAR)
    bare: dict[Node, list[int]] = defaultdict(list)
    for text, star in source.literal(_STAR):
        bare[_scope(text)].append(star.start())
    parsed: dict[Node, list[int]] = defaultdict(list)
    for node in source.find(*_WIDTH):
        if source.data[node.start] == ord("*"):
            width = _WIDTH[node.kind]
            parsed[_scope(node)] += [*range(node.start, node.start + width)]
            parsed[_scope(node)] += [*range(node.end - width, node.end)]
    return bare, parsed


def _across_blocks(
    source: Source, first: Node, second: Node, unpaired: dict[Node, list[_Switch]]
) -> dict[Node, list[Edit]]:
    """Emphasis that opens in one block and closes in the next is closed and opened between."""
    opener, closer = unpaired[first][-1], unpaired[second][0]
    end, start = first.children[-1].end, second.children[0].start
    opens_block = opener.start == first.children[0].start
    if source.data[end:start].strip(b" \t\n>#-") or not (opens_block or opener.before):
        return {}
    closed = _respell([*unpaired[first], _Switch(end, end, b"", b"", closer.marks)])
    opened = _respell([_Switch(start, start, b"", b"", opener.marks), *unpaired[second]])
    return {first: closed, second: opened} if closed and opened else {}


def _scope(node: Node) -> Node:
    """Emphasis cannot cross the edge of a block or a link."""
    return next(n for n in node.ancestors() if n.kind in (*TEXT_BLOCKS, "Link", "Image"))


def _runs(stars: list[int]) -> list[Run]:
    runs = []
    for _, run in groupby(enumerate(stars), lambda pair: pair[1] - pair[0]):
        positions = [at for _, at in run]
        runs.append((positions[0], positions[-1] + 1))
    return runs


def _switches(data: bytes, runs: list[Run]) -> list[_Switch]:
    switches = []
    for start, end in runs:
        left = data[max(start - _REACH, 0) : start].decode(errors="ignore")
        right = data[end : end + _REACH].decode(errors="ignore")
        before = left[len(left.rstrip()) :].encode()
        after = right[: len(right) - len(right.lstrip())].encode()
        is_a_star = before.endswith(b" ") and after.startswith(b" ")
        if end - start in _SWITCHES and not is_a_star:
            switches.append(_Switch(start, end, before, after, _SWITCHES[end - start]))
    return switches


def _respell(switches: list[_Switch]) -> list[Edit] | None:
    """Edits that turn the switches into draft slots, or None unless they all pair up."""
    edits: list[Edit] = []
    stack: list[str] = []
    for number, switch in enumerate(switches):
        wanted = [mark for mark in stack if mark not in switch.marks]
        fresh = [mark for mark in switch.marks if mark not in stack]
        if len(fresh) == 2 and [s.marks for s in switches[number + 1 : number + 2]] == [("em",)]:
            fresh.reverse()
        if fresh == ["em"] and switch.after and not switch.before:
            return None  # a star after a word, as in "a 4* hotel"
        closers = ""
        while stack != wanted[: len(stack)]:
            closers += MARK_SLOTS[stack.pop()][1]
        openers = "".join(MARK_SLOTS[mark][0] for mark in (wanted + fresh)[len(stack) :])
        stack = wanted + fresh
        before = switch.before if closers else b""
        after = switch.after if openers else b""
        start, end = switch.start - len(before), switch.end + len(after)
        if edits and start < edits[-1][1]:
            start, before = switch.start, b""
        edits.append((start, end, closers.encode() + before + after + openers.encode()))
    return None if stack else edits


def _settled(source: Source, edits: list[Edit]) -> Edit:
    """One edit for the block. The rest of its lines are the context that decides the spelling."""
    first, last = min(edit[0] for edit in edits), max(edit[1] for edit in edits)
    start = max(source.line_start(first), first - _REACH)
    end = source.data.find(b"\n", last, last + _REACH)
    end = min(last + _REACH, len(source.data)) if end < 0 else end
    before = source.data[start:first].decode(errors="ignore").lstrip(" \t>")
    after = source.data[last:end].decode(errors="ignore")
    middle = apply_edits(source.data[first:last], ((a - first, b - first, c) for a, b, c in edits))
    spelt = settle(before + _EMPTY_MARKS.sub("", middle.decode()) + after)
    return first, last, spelt[len(before) : len(spelt) - len(after)].encode()
