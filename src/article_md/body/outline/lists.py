"""Whether the same text stands in list items of the same depth and number."""

from collections import defaultdict
from dataclasses import dataclass

from article_md.body.outline.spans import Gaps, Span

_LISTS = ("ul", "ol")
_INLINE = frozenset(("a", "b", "strong", "i", "em", "img"))
# Markdown has no list inside these. Whether a table is only layout is not decided here.
_ONE_LINE = frozenset(("table", "pre", "h1", "h2", "h3", "h4", "h5", "h6"))
_MAX_NESTING = 10


@dataclass(slots=True)
class Item:
    start: int
    end: int
    depth: int
    number: int | None


def same_lists(source: list[Span], shown: list[Span]) -> bool:
    before, after = items(source), items(shown)
    if before == after:
        return True
    gaps = Gaps((span.start, span.end) for span in _flattened(source))

    def placed(members: list[Item]) -> list[tuple[int, int, int, int | None]]:
        return [
            (start, end, item.depth, item.number)
            for item in members
            if (start := gaps.place(item.start)) < (end := gaps.place(item.end))
        ]

    return placed(before) == placed(after)


def items(spans: list[Span]) -> list[Item]:
    """Every item, with the number that a browser gives it."""
    holders: dict[Span | None, Span | None] = {None: None}  # the nearest block, itself included
    members: dict[Span | None, list[Span]] = defaultdict(list)
    depths: dict[Span | None, int] = {None: 0}
    found: dict[Span, Item] = {}
    for span in spans:
        holder = holders[span.parent]
        if span.tag in _INLINE:
            holders[span] = holder
            continue
        holders[span], depths[span] = span, depths[holder]
        if span.tag == "li":
            depths[span] += 1
            found[span] = Item(span.start, span.end, depths[span], None)
            members[holder].append(span)
        elif span.tag in _LISTS and holder and holder.tag in _LISTS and members[holder]:
            # A list placed directly in a list belongs to the item before it.
            depths[span] += 1
            found[members[holder][-1]].end = span.end
    for holder, items in members.items():
        if holder and holder.tag == "ol":
            for item, number in zip(items, _numbers(holder, items), strict=True):
                found[item].number = number
    return list(found.values())


def _numbers(holder: Span, items: list[Span]) -> list[int]:
    first, step = (len(items), -1) if "reversed" in holder.attributes else (1, 1)
    start = holder.number("start")
    following = first if start is None else start
    numbers = []
    for item in items:
        value = item.number("value")
        numbers.append(following if value is None else value)
        following = max(numbers[-1] + step, 0)
    return numbers


def _flattened(spans: list[Span]) -> set[Span]:
    """The elements whose items may lose their form: on one line, or nested past the limit."""
    # For each span: the outermost such element around it, and the lists and items that are open.
    states: dict[Span | None, tuple[Span | None, int, int]] = {None: (None, 0, 0)}
    found = set()
    for span in spans:
        outer, lists, items = states[span.parent]
        lists += span.tag in _LISTS
        items += span.tag == "li"
        if not outer and (span.tag in _ONE_LINE or max(lists, items) > _MAX_NESTING):
            outer = span
        if outer and span.tag == "li":
            found.add(outer)
        states[span] = outer, lists, items
    return found
