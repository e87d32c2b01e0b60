"""Building the tidy tree that markdownify converts."""

from functools import partial
from itertools import groupby

from article_md.body.html.inline import join_lines, nest, nest_if_simple, split_lines
from article_md.body.html.lists import LISTS, add_list, append_block, gather_stray_items
from article_md.body.html.model import Block, Image, Run
from article_md.body.html.soup import Element, Inline
from article_md.body.html.tables import Padding, square_up
from article_md.body.html.tags import HEADINGS
from article_md.model.text import is_visible, normalise_lines, without_unwanted


def build_tree(blocks: list[Block]) -> Element:
    return Element("[document]", _build(blocks, Padding()))


def _build(blocks: list[Block], padding: Padding) -> list[Element]:
    elements: list[Element] = []
    _add_all(blocks, elements, padding)
    return elements


def _add_all(blocks: list[Block], siblings: list[Element], padding: Padding) -> None:
    for block in gather_stray_items(blocks):
        if block.tag == "p":
            siblings += _paragraphs(block.runs)
        elif block.tag in HEADINGS:
            if nodes := _one_line(block):
                siblings.append(Element(block.tag, [Inline("phrase", nodes, {})]))
        elif block.tag in LISTS:
            add_list(block, siblings, partial(_build, padding=padding))
        elif block.tag == "blockquote":
            if content := _build(block.children, padding):
                siblings.append(Element("blockquote", content))
        elif block.tag == "pre":
            siblings += _code_block(block)
        elif block.tag == "hr":
            _add_rule(siblings)
        elif block.tag == "table":
            _add_table(block, siblings, padding)
        else:
            _add_all(block.children, siblings, padding)


def _paragraphs(runs: list[Run]) -> list[Element]:
    """Two breaks in a row start a new paragraph."""
    if (nodes := nest_if_simple(runs)) is not None:
        return [Element("p", nodes)] if nodes else []
    return [
        Element("p", nest(join_lines(list(lines), None)))
        for has_content, lines in groupby(split_lines(runs), bool)
        if has_content
    ]


def _one_line(heading: Block) -> list[Inline | str]:
    parts = heading.children
    if len(parts) == 1 and parts[0].tag == "p" and (nodes := nest_if_simple(parts[0].runs)):
        return nodes
    return nest(join_lines(split_lines(heading.flattened()), " "))


def _code_block(block: Block) -> list[Element]:
    text = "\n".join(content for content, _ in block.runs if isinstance(content, str))
    text = normalise_lines(without_unwanted(text))
    images = _paragraphs([run for run in block.runs if isinstance(run[0], Image)])
    if not is_visible(text):
        return images
    return [Element("pre", [text], language=block.attributes["language"]), *images]


def _add_rule(siblings: list[Element]) -> None:
    """Add a rule, unless it would part nothing. `- ---` would not even be a list item."""
    if siblings and siblings[-1].name != "hr":
        siblings.append(Element("hr"))


def _add_table(table: Block, siblings: list[Element], padding: Padding) -> None:
    for part in square_up(table, padding):
        if isinstance(part, Block):
            _add_all([part], siblings, padding)
        else:
            append_block(siblings, part)
