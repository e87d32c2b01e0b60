"""The self-check of a body that was Markdown already.

Emphasis, links and nesting are compared with the unedited source's rendering, outside the blocks
that call for a repair. List numbers and cells are compared with what was written, because a
parser changes the first and drops the second.
"""

import re
from collections import Counter
from itertools import accumulate
from typing import AnyStr

from article_md.body.markdown.source import Source
from article_md.body.markdown.words import markdown_retention, shown_cells, written_cells
from article_md.body.outline.inline import same_emphasis, same_links
from article_md.body.outline.lists import items, same_lists
from article_md.body.outline.spans import CUT, Gaps, Span, letters_between_cuts, rendered_spans
from article_md.body.rules import BodyRules
from article_md.body.selfcheck import read
from article_md.gfm.render import text_of
from article_md.model.body import Converted

_RAW_HTML = re.compile(
    r"<(?<!\]\(<)(?<!\]: <)(?![\w+.-]++[:@]|/?(?:su[bp]|u|strong|em|del)>|br ?/?>)"
)
_BLOCK_EDGE = re.compile(r"<(?:/?(?:p|li|[uo]l|h\d|t[dh]|blockquote)\b[^>]*|/pre)>")
_PART_EDGE = re.compile(r"\n(?=<(?:p>|h\d|[uo]l))")
_NEEDS_REPAIR = re.compile(r"[*|]|<pre>")
_CODE = re.compile(r"<pre><code[^>]*>([^<]*)")
_FENCED = re.compile(r"(?ms)^[ \t>]*+(?:[-+*] +|\d+[.)] +)?(```|~~~).*?(?:\1|\Z)")
_NUMBER = re.compile(r"\n([ \t>]*+(?:[-+*] ++)?)(\d{1,9})[.)][ \t]++(?=\S)")
_SHOWN_NUMBER = re.compile(r"\n[ \t>]*+(?:[-+*] ++)?(\d{1,9})[.)](?!\S)")


def checked(source: Source, title: str, result: str, page: str, rules: BodyRules) -> Converted:
    """The result, with a warning for each way in which its `page` differs from the source."""
    markdown, reading = source.text, read(result + "\n", page)
    outside_code = _without_fenced_code(markdown)
    original = page if markdown.lstrip("\n").rstrip() == result else _unedited_page(source)
    before, after = _edited_spans(original, page)
    changes = {
        "list_changed": not _has_its_lists(outside_code, original, page, before, after),
        "table_changed": "|" in outside_code and not _has_its_cells(outside_code, original, page),
        "link_changed": reading.differs_on_github or not same_links(before, after, rules.link),
        "emphasis_changed": not same_emphasis(before, after),
    }
    rules.warnings += [warning for warning, found in changes.items() if found]
    return rules.result(result, reading.text, markdown_retention(markdown, title + reading.text))


def _unedited_page(source: Source) -> str:
    if b"<" not in source.data or not _RAW_HTML.search(source.text):
        return source.page
    return Source(_RAW_HTML.sub("&lt;", source.text).encode()).page


def _edited_spans(original: str, page: str) -> tuple[list[Span], list[Span]]:
    """The formatting of the parts that differ between two renderings."""
    if original == page:
        return [], []
    old, new = _parts(original), _parts(page)
    edited = _unmatched(old, new)
    original, page = ("\n".join(part for part in parts if part in edited) for parts in (old, new))
    before, after = rendered_spans(original), rendered_spans(page)
    if before or after:
        repaired, rewritten = _unlike_blocks(original, page)
        repaired.close(before)
        rewritten.close(after)
    return before, after


def _parts(page: str) -> list[str]:
    """Paragraphs, headings and whole lists, each with any other block that follows it."""
    pieces = _PART_EDGE.split(page.rstrip())
    if "<li>" not in page:
        return pieces
    parts: list[list[str]] = []
    depth = 0
    for piece in pieces:
        if depth <= 0:
            parts.append([])
        parts[-1].append(piece)
        depth += piece.startswith(("<ul", "<ol"))
        if depth:
            depth -= piece.count("</ul>") + piece.count("</ol>")
    return list(map("\n".join, parts))


def _unmatched(old: list[AnyStr], new: list[AnyStr]) -> set[AnyStr]:
    return {text for text, _ in Counter(old).items() ^ Counter(new).items()}


def _has_its_lists(
    markdown: str, original: str, page: str, before: list[Span], after: list[Span]
) -> bool:
    if "<li>" not in original and "<li>" not in page:
        return True
    numbers = _written_numbers(markdown)
    if numbers and not numbers <= _shown_numbers(page):
        return False
    # A list that would be renumbered becomes text, which ends its nesting too.
    return same_lists(before, after) or not numbers <= _shown_numbers(original)


def _has_its_cells(markdown: str, original: str, page: str) -> bool:
    # Without outer pipes, a first column cannot be told from prose that follows a table.
    cells = written_cells(markdown) or Counter(
        {cell: count for cell, count in shown_cells(original).items() if cell[0]}
    )
    missing = cells and cells - shown_cells(page)
    return not missing or missing <= written_cells(text_of("\n".join(_CODE.findall(page))))


def _without_fenced_code(markdown: str) -> str:
    return _FENCED.sub("", markdown) if "`" in markdown or "~" in markdown else markdown


def _written_numbers(markdown: str) -> Counter[int]:
    """The numbers that open lines. One that repeats the last only asks for the next."""
    numbers = Counter[int]()
    open_items: list[tuple[int, str]] = []  # the column of each one's text, and its number
    for margin, number in _NUMBER.findall("\n" + markdown):
        column, last = len(margin.expandtabs(4)), None
        while open_items and column < open_items[-1][0]:
            last = open_items.pop()[1]
        if last != number:
            numbers[int(number)] += 1
        open_items.append((column + len(f"{number}. "), number))
    return numbers


def _shown_numbers(page: str) -> Counter[int]:
    spans = rendered_spans("".join(part for part in _parts(page) if "<ol" in part))
    numbers = Counter(item.number for item in items(spans) if item.number is not None)
    return numbers + Counter(int(number) for number in _SHOWN_NUMBER.findall("\n" + text_of(page)))


def _unlike_blocks(original: str, page: str) -> tuple[Gaps, Gaps]:
    """In each rendering, the blocks that need a repair or whose text the other lacks."""
    blocks = _blocks(original)
    before, after = _letters(blocks), _letters(_blocks(page))
    unlike = _unmatched(before, after)
    if "*" in original or "|" in original or "<pre>" in original:
        pairs = zip(before, blocks, strict=True)
        unlike.update(text for text, block in pairs if _NEEDS_REPAIR.search(block))

    def gaps(texts: list[bytes]) -> Gaps:
        ends = zip(texts, accumulate(map(len, texts)), strict=True)
        return Gaps((end - len(text), end) for text, end in ends if text and text in unlike)

    return gaps(before), gaps(after)


def _blocks(page: str) -> list[str]:
    """The text between the edges of blocks. Code keeps the `<pre>` that tells it apart."""
    return _BLOCK_EDGE.split(page.replace("<pre>", "</pre><pre>"))


def _letters(blocks: list[str]) -> list[bytes]:
    return letters_between_cuts(text_of(CUT.join(blocks)))
