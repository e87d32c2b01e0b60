"""The plain-text route: text that reads as it was written."""

import re

from article_md.body.rules import Converted, Rules
from article_md.body.selfcheck import retention, shown_text
from article_md.gfm.autolinks import fence_addresses
from article_md.gfm.escape import paragraph
from article_md.text import is_visible, normalise_lines, one_line

_BLANK_LINES = re.compile(r"\n{2,}")
_BULLET = "- "


def convert_text(text: str, rules: Rules, *, keep_bullets: bool = False) -> Converted:
    lines = [one_line(line) for line in normalise_lines(text).splitlines()]
    tidy = "\n".join(line if is_visible(line) else "" for line in lines).strip("\n")
    groups = _BLANK_LINES.split(tidy) if "\n\n" in tidy else tidy.splitlines()

    blocks: list[str] = []
    source: list[str] = []
    after_item = False
    for is_item, content in _blocks(groups, keep_bullets):
        markdown = paragraph(content.replace("\n", "  \n"))
        if is_item:
            markdown = _BULLET + markdown
        blocks += ["\n" if is_item and after_item else "\n\n", markdown]
        source += content.split()
        after_item = is_item
    markdown = fence_addresses("".join(blocks[1:]))
    shown = shown_text(markdown)
    return rules.result(markdown, shown, retention(source, shown.split()))


def _blocks(groups: list[str], keep_bullets: bool) -> list[tuple[bool, str]]:
    """Each paragraph or list item, as (is it an item, its lines)."""
    blocks: list[tuple[bool, list[str]]] = []
    for group in groups:
        for number, line in enumerate(group.split("\n")):
            if keep_bullets and line.startswith(_BULLET):
                blocks.append((True, [line.removeprefix(_BULLET)]))
            elif number == 0 or blocks[-1][0]:
                blocks.append((False, [line]))
            else:
                blocks[-1][1].append(line)
    return [(is_item, "\n".join(lines)) for is_item, lines in blocks]
