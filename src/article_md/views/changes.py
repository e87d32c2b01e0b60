"""The words that changed between two versions of a document, as `git diff --word-diff` has them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import NamedTuple

from article_md.model.text import printable

# Where a script has no spaces, each character is a word: Thai, Lao, Burmese, Khmer, and Chinese
# and Japanese with their punctuation.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
    "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff"
)
_WORD = re.compile(rf"(\s*+)([{_UNSPACED}]|[^\s{_UNSPACED}]+)")
_CONTEXT = 5
_CHANGES_IN_A_LINE = 4
_LONGEST_PASSAGE = 60
_KEPT_AT_EACH_END = 15
_LONGEST_WORD = 300
# difflib's time grows with the product of the lengths, so longer stretches are cut up first.
_MOST_PAIRS = 250_000
_ANCHOR_LENGTH = 4

Marked = list[tuple[str, bool]]  # a paragraph's stretches of words, and whether each has changed


class _Change(NamedTuple):
    """The positions of what went, and of what came in its place."""

    old: range
    new: range


class _Text:
    """A text's words, and the paragraphs that they make. A line counts as a paragraph."""

    def __init__(self, text: str) -> None:
        self.words: list[str] = []
        self.paragraphs: list[str] = []
        self.starts = [0]
        self._spaces: list[str] = []
        for line in filter(None, map(str.strip, text.removeprefix("\ufeff").splitlines())):
            for space, word in _WORD.findall(" " + line):
                self._spaces.append(space and " ")
                self.words.append(word)
            self.paragraphs.append(line)
            self.starts.append(len(self.words))

    def words_of(self, paragraphs: range) -> range:
        return range(self.starts[paragraphs.start], self.starts[paragraphs.stop])

    def marked(self, paragraphs: range, changed: set[int]) -> list[Marked]:
        spans = (self.words_of(range(number, number + 1)) for number in paragraphs)
        return [
            [
                ("".join(self._spaces[at] + self.words[at] for at in stretch), is_changed)
                for is_changed, stretch in groupby(span, changed.__contains__)
            ]
            for span in spans
        ]

    def space_before(self, at: int) -> str:
        return self._spaces[at] if at < len(self._spaces) else ""

    def passage(self, span: range) -> str:
        """The words, each with the space before it, and without the middle if they are many."""
        if len(span) <= _LONGEST_PASSAGE:
            return "".join(self._spaces[at] + _shortened(self.words[at]) for at in span)
        head, tail = span[:_KEPT_AT_EACH_END], span[-_KEPT_AT_EACH_END:]
        left_out = f"…({tail.start - head.stop:,} words left out)…"
        return f"{self.passage(head)} {left_out} {self.passage(tail).lstrip()}"


def changed_words(old: str, new: str) -> list[str]:
    """A line for each place that changed, safe for a terminal. Whitespace is no change."""
    before, after = _Text(old), _Text(new)
    changes: list[_Change] = []
    for paragraphs in _changed_paragraphs(before, after):
        changes += _changes_within(before, after, paragraphs)
    places = _places(_without_coincidences(changes))
    lines = []
    for at, place in enumerate(places):
        # The context stops short of the next change, which it would show as if unchanged.
        first = places[at - 1][-1].new.stop if at else 0
        last = places[at + 1][0].new.start if at + 1 < len(places) else len(after.words)
        lines.append(printable(_line(before, after, place, range(first, last))))
    return lines


def side_by_side(old: str, new: str) -> list[tuple[list[Marked], list[Marked]]]:
    """Rows of paragraphs that correspond: one that both have, or those that differ."""
    before, after = _Text(old), _Text(new)
    rows, at = [], 0
    for paragraphs in (*_changed_paragraphs(before, after), None):
        stop = paragraphs.new.start if paragraphs else len(after.paragraphs)
        rows += [([[(same, False)]], [[(same, False)]]) for same in after.paragraphs[at:stop]]
        if paragraphs:
            changes = _without_coincidences(list(_changes_within(before, after, paragraphs)))
            went = before.marked(paragraphs.old, {n for change in changes for n in change.old})
            came = after.marked(paragraphs.new, {n for change in changes for n in change.new})
            rows.append((went, came))
            at = paragraphs.new.stop
    return rows


def _changed_paragraphs(before: _Text, after: _Text) -> Iterator[_Change]:
    whole = _Change(range(len(before.paragraphs)), range(len(after.paragraphs)))
    return _differences(before.paragraphs, after.paragraphs, whole)


def _changes_within(before: _Text, after: _Text, paragraphs: _Change) -> Iterator[_Change]:
    words = _Change(before.words_of(paragraphs.old), after.words_of(paragraphs.new))
    return _differences(before.words, after.words, words)


def _differences(old: list[str], new: list[str], within: _Change) -> Iterator[_Change]:
    within = _trimmed(old, new, within)
    stretches = [within] if _is_small(within) else _between_anchors(old, new, within)
    for stretch in stretches:
        went, came = stretch = _trimmed(old, new, stretch)
        if went and came and _is_small(stretch):
            matcher = SequenceMatcher(None, _part(old, went), _part(new, came))
            for tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
                if tag != "equal":
                    yield _Change(went[old_start:old_stop], came[new_start:new_stop])
        elif went or came:
            yield stretch


def _is_small(stretch: _Change) -> bool:
    return len(stretch.old) * len(stretch.new) <= _MOST_PAIRS


def _part(items: list[str], span: range) -> list[str]:
    return items[span.start : span.stop]


def _trimmed(old: list[str], new: list[str], stretch: _Change) -> _Change:
    """The stretch without what both sides start or end with."""
    went, came = stretch
    while went and came and old[went[0]] == new[came[0]]:
        went, came = went[1:], came[1:]
    while went and came and old[went[-1]] == new[came[-1]]:
        went, came = went[:-1], came[:-1]
    return _Change(went, came)


def _between_anchors(old: list[str], new: list[str], within: _Change) -> list[_Change]:
    """The stretch, cut at each run of items that both sides have just once, as in patience diff."""
    in_old, in_new = _unique_runs(old, within.old), _unique_runs(new, within.new)
    anchors = _rising([(at, in_new[run]) for run, at in in_old.items() if run in in_new])
    cuts = [(within.old.start, within.new.start), *anchors, (within.old.stop, within.new.stop)]
    return [_Change(range(a[0], b[0]), range(a[1], b[1])) for a, b in pairwise(cuts)]


def _unique_runs(items: list[str], span: range) -> dict[tuple[str, ...], int]:
    runs = {at: tuple(items[at : at + _ANCHOR_LENGTH]) for at in span[: 1 - _ANCHOR_LENGTH]}
    counts = Counter(runs.values())
    return {run: at for at, run in runs.items() if counts[run] == 1}


def _rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most pairs that can be kept so that their second numbers rise."""
    ends: list[tuple[int, int]] = []  # the best last pair for a chain of each length
    previous = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        if length:
            previous[pair] = ends[length - 1]
        ends[length : length + 1] = [pair]
    chain = ends[-1:]
    while chain and chain[-1] in previous:
        chain.append(previous[chain[-1]])
    return chain[::-1]


def _without_coincidences(changes: list[_Change]) -> list[_Change]:
    """A few shared words between two longer changes are chance, so the three become one."""
    merged: list[_Change] = []
    for change in changes:
        while merged:
            last = merged[-1]
            shared = change.new.start - last.new.stop
            if shared > _CONTEXT or shared >= min(max(map(len, last)), max(map(len, change))):
                break
            merged.pop()
            change = _Change(
                range(last.old.start, change.old.stop), range(last.new.start, change.new.stop)
            )
        merged.append(change)
    return merged


def _places(changes: list[_Change]) -> list[list[_Change]]:
    """The changes, with those that are close enough to share a line together."""
    places: list[list[_Change]] = []
    for change in changes:
        is_near = places and change.new.start - places[-1][-1].new.stop <= _CONTEXT
        if is_near and len(places[-1]) < _CHANGES_IN_A_LINE:
            places[-1].append(change)
        else:
            places.append([change])
    return places


def _line(before: _Text, after: _Text, place: list[_Change], room: range) -> str:
    start = at = max(place[0].new.start - _CONTEXT, room.start)
    stop = min(place[-1].new.stop + _CONTEXT, room.stop)
    line = ""
    for went, came in place:
        line += after.passage(range(at, came.start))
        line += after.space_before(came.start) if came else before.space_before(went.start)
        if went:
            line += f"[-{before.passage(went).lstrip()}-]"
        if came:
            line += f"{{+{after.passage(came).lstrip()}+}}"
        at = came.stop
    line = (line + after.passage(range(at, stop))).lstrip()
    return ("…" if start else "") + line + ("…" if stop < len(after.words) else "")


def _shortened(word: str) -> str:
    if len(word) <= _LONGEST_WORD:
        return word
    kept = _LONGEST_WORD // 3
    return f"{word[:kept]}…({len(word) - 2 * kept:,} characters left out)…{word[-kept:]}"
