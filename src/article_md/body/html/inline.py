"""Turning a block's runs into well-nested inline elements.

Equal neighbours merge, and spaces and breaks move out of the edges of every mark.
"""

import re

from article_md.body.html.model import CODE, Image, Mark, Marks, Run
from article_md.body.html.soup import Inline
from article_md.gfm.draft import draft_text
from article_md.gfm.escape import destination, tooltip
from article_md.model.text import INVISIBLE, is_visible, without_unwanted

# A lone no-break space between words is deliberate, and stays.
_LOOSE_SPACE = re.compile(r"\s(?:\s+|(?<=[\t-\r\x85\u2028\u2029]))")
# For marks that cover the same runs, outermost first. `***` renders as em around strong.
_ORDER = {tag: rank for rank, tag in enumerate(("sub", "sup", "a", "del", "em", "strong", "u"))}


def split_lines(runs: list[Run]) -> list[list[Run]]:
    """The runs between breaks, with whitespace collapsed and set apart in runs of its own."""
    lines: list[list[Run]] = [[]]
    line = lines[0]
    gap: Run | None = None
    for content, marks in runs:
        if content is None:
            line, gap = [], None
            lines.append(line)
            continue
        before = after = ""
        if isinstance(content, str):
            before, content, after = trim(content)
        if before:
            gap = (" " if gap else before, marks)
        if content:
            if gap and line:
                line.append(gap)
            line.append((content, marks))
            gap = (after, marks) if after else None
    return [line if any(map(_shows, line)) else [] for line in lines]


def trim(text: str) -> tuple[str, str, str]:
    """Leading space, the text itself, and trailing space."""
    core = text.strip(" \n\t")
    if core and core.isprintable() and "  " not in core:  # the usual text
        return " " if text[0] != core[0] else "", core, " " if text[-1] != core[-1] else ""
    core = text.strip().replace("\n", " ").replace("\t", " ")
    if not core.isprintable():
        text = without_unwanted(text)
        core = _LOOSE_SPACE.sub(" ", text.strip())
    if not core:
        return _gap(text), "", ""
    if "  " in core:
        core = " ".join(filter(None, core.split(" ")))
    before = _gap(text[: text.index(core[0])]) if text[0] != core[0] else ""
    after = _gap(text[text.rindex(core[-1]) + 1 :]) if text[-1] != core[-1] else ""
    return before, core, after


def _gap(space: str) -> str:
    if space.startswith((" ", "\n")):
        return " "
    space = without_unwanted(space)
    return " " if _LOOSE_SPACE.match(space) else space


def _shows(run: Run) -> bool:
    content = run[0]
    return is_visible(content) if isinstance(content, str) else content is not None


def join_lines(lines: list[list[Run]], separator: str | None) -> list[Run]:
    """One run list, with a break (None) or a space between the lines that are not empty."""
    joined: list[Run] = []
    for line in filter(None, lines):
        if joined:
            shared = tuple(m for m in joined[-1][1] if m in line[0][1] and m != CODE)
            joined.append((separator, shared))
        joined += line
    return joined


def nest_if_simple(runs: list[Run]) -> list[Inline | str] | None:
    """A short cut for the usual paragraph: one line of text, with single marks that stand apart.

    It gives what `split_lines` and `nest` would, or None.
    """
    nodes: list[Inline | str] = []
    text, gap, last_mark = "", "", None
    for content, marks in runs:
        if not isinstance(content, str) or len(marks) > 1:
            return None
        before, core, after = trim(content)
        if before:
            gap = " " if gap else before
        if not core:
            continue
        if core[0] in INVISIBLE or (marks and marks[0] == last_mark):
            return None
        if text or nodes:
            text += gap
        if marks:
            nodes += (text, _marked(marks[0], [core])) if text else (_marked(marks[0], [core]),)
            text, last_mark = "", marks[0]
        else:
            text, last_mark = text + core, None
        gap = after
    return [*nodes, text] if text else nodes


def nest(runs: list[Run], outer: Marks = ()) -> list[Inline | str]:
    """Elements for the marks that are not in `outer`, the longest-lasting outermost."""
    if len(runs) == 1 and len(runs[0][1]) == len(outer) and isinstance(runs[0][0], str):
        return [runs[0][0]]
    nodes: list[Inline | str] = []
    text: list[str] = []
    at = 0
    while at < len(runs):
        content, marks = runs[at]
        mark, end = _widest_mark(runs, at, outer) if len(marks) > len(outer) else (None, at + 1)
        if mark is None and isinstance(content, str):
            text.append(content)
        else:
            if text:
                nodes.append("".join(text))
                text = []
            if mark:
                nodes.append(_marked(mark, nest(runs[at:end], (*outer, mark))))
            else:
                nodes.append(_void(content))
        at = end
    return [*nodes, "".join(text)] if text else nodes


def _widest_mark(runs: list[Run], start: int, outer: Marks) -> tuple[Mark | None, int]:
    if not _shows(runs[start]):
        return None, start + 1
    fresh = [mark for mark in runs[start][1] if mark not in outer]
    if len(fresh) == 1:
        return fresh[0], _extent(runs, start, fresh[0], outer)
    # Code can hold no other markup, so it always goes innermost.
    candidates = [mark for mark in fresh if mark != CODE] or fresh
    ends = {mark: _extent(runs, start, mark, outer) for mark in candidates}
    mark = max(ends, key=lambda mark: (ends[mark], -_ORDER.get(mark.tag, 0)))
    return mark, ends[mark]


def _extent(runs: list[Run], start: int, mark: Mark, outer: Marks) -> int:
    end = start + 1
    while end < len(runs) and mark in runs[end][1]:
        if mark == CODE and len(runs[end][1]) > len(outer) + 1:
            break
        end += 1
    if end < len(runs) and mark.tag != "a":
        # Stop short of a link that outlasts the mark, so that the link stays in one piece.
        links = [m for m in runs[end][1] if m.tag == "a" and m not in outer]
        while links and end > start + 1 and links[0] in runs[end - 1][1]:
            end -= 1
    while not _shows(runs[end - 1]):
        end -= 1
    return end


def _marked(mark: Mark, children: list[Inline | str]) -> Inline:
    if mark.tag != "a":
        return Inline(mark.tag, children, {})
    title = tooltip(mark.title) if mark.title and children[0] != mark.title else ""
    return Inline("a", children, {"href": destination(mark.href), "title": title})


def _void(content: Image | str | None) -> Inline:
    if not isinstance(content, Image):
        return Inline("br", [], {})
    alt, title = draft_text(content.alt), tooltip(content.title)
    return Inline("img", [], {"src": destination(content.src), "alt": alt, "title": title})
