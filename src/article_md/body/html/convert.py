"""markdownify, with the rules that a tidy tree alone does not make faithful."""

import re
from typing import Any

from bs4.element import Tag
from markdownify import ATX, MarkdownConverter

from article_md.body.html.soup import HOLD_BLOCKS, Inline
from article_md.gfm.draft import MARK_SLOTS, draft_text
from article_md.gfm.escape import finish_cell, finish_heading, finish_paragraph

_BACKTICKS = re.compile(r"`{3,}")
_LINE_START = re.compile(r"\n(?=.)")
_STOCK: Any = MarkdownConverter  # its type stub leaves out the methods for subclasses


class _Converter(MarkdownConverter):
    def process_tag(self, node: Tag, parent_tags: set[str]) -> str:
        """Apply the rules to inline content directly.

        The general walk spends most of its time on whitespace, which is normalised already.
        """
        name = node.name
        contents: list[Any] = node.contents
        if name == "p":
            return self.convert_p(node, self._draft(contents, parent_tags), parent_tags)
        if name == "[document]":
            blocks = [self.process_tag(block, parent_tags).strip("\n") for block in contents]
            return "\n\n".join(blocks)
        if name in HOLD_BLOCKS:
            return str(_STOCK.process_tag(self, node, parent_tags))
        inside = parent_tags | {name} if name == "td" else parent_tags
        text = self._draft(contents, inside, is_code=name == "pre")
        return str(_STOCK.get_conv_fn_cached(self, name)(node, text, parent_tags))

    def _draft(
        self, nodes: list[Inline | str], parent_tags: set[str], is_code: bool = False
    ) -> str:
        text = ""
        for node in nodes:
            if isinstance(node, str):
                text += node if is_code else draft_text(node)
            else:
                inner = self._draft(node.contents, parent_tags, node.name == "code")
                text += _STOCK.get_conv_fn_cached(self, node.name)(node, inner, parent_tags)
        return text

    def convert_p(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        end = "\n" if "tight" in el.attrs else "\n\n"
        return f"\n\n{finish_paragraph(text)}{end}"

    def convert_phrase(self, el: Inline, text: str, parent_tags: set[str]) -> str:
        """The whole content of a cell or a heading."""
        return finish_cell(text) if "td" in parent_tags else finish_heading(text)

    def convert_strong(self, el: Inline, text: str, parent_tags: set[str]) -> str:
        opener, closer = MARK_SLOTS[el.name]
        return opener + text + closer

    convert_em = convert_del = convert_strong

    def convert_u(self, el: Inline, text: str, parent_tags: set[str]) -> str:
        return f"<u>{text}</u>"

    def convert_img(self, el: Inline, text: str, parent_tags: set[str]) -> str:
        image = str(_STOCK.convert_img(self, el, text, parent_tags))
        # To GitHub, `![^` is an exclamation mark and a footnote.
        return "![\\" + image[2:] if image.startswith("![^") else image

    def convert_br(self, el: Inline, text: str, parent_tags: set[str]) -> str:
        return "<br>" if "td" in parent_tags else "  \n"

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        code = "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")
        fence = max(_BACKTICKS.findall(code), key=len, default="``") + "`"
        return f"\n\n{fence}{el['language']}\n{code}\n{fence}\n\n"

    def convert_ul(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n{text}\n"

    convert_ol = convert_ul

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        marker = f"{el['marker']} "
        return marker + _LINE_START.sub("\n" + " " * len(marker), text.strip("\n")) + "\n"

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"|{text}\n" + (f"|{' --- |' * len(el.contents)}\n" if el["is_header"] else "")


_CONVERTER = _Converter(heading_style=ATX, sub_symbol="<sub>", sup_symbol="<sup>")


def to_markdown(tree: Tag) -> str:
    return str(_CONVERTER.convert_soup(tree))
