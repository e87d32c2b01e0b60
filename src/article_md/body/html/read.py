"""Reading the parsed page into blocks and runs.

This pushes inline marks inside blocks, un-nests equal marks, and drops the wrappers that
Markdown has no form for. It never recurses, because pages may be thousands of elements deep.
"""

from selectolax.lexbor import LexborNode

from article_md.body.html.code import CODE_TAGS, Languages
from article_md.body.html.guard import MAX_DEPTH, too_deep
from article_md.body.html.images import image_source
from article_md.body.html.model import CODE, Block, Image, Mark, Marks, Run
from article_md.body.html.parse import source_size
from article_md.body.html.tags import BLOCKS, HEADINGS
from article_md.body.rules import BodyRules
from article_md.model.errors import ArticleError
from article_md.model.text import one_line

_MARKS = {
    tag: Mark(name)
    for name, tags in {
        "strong": ("strong", "b"),
        "em": ("em", "i"),
        "del": ("del", "s", "strike"),
        "code": CODE_TAGS,
        "u": ("u",),
        "sub": ("sub",),
        "sup": ("sup",),
    }.items()
    for tag in tags
}
_STRUCTURE = HEADINGS | {
    *("blockquote", "hr", "li", "ol", "pre", "ul"),
    *("caption", "table", "td", "th", "thead", "tr"),
}
# Deeper levels join this one. Each level indents every line, and no reader could follow more.
_MAX_NESTING = 10
_SPARE_INDENTS = 100_000
_INDENTS_PER_BYTE = 2
# Tables and ordinary lists that write out their end tags stay within this at any size.
_SPARE_ELEMENTS = 60_000
_BYTES_PER_ELEMENT = len("<td></td>")


def read_blocks(body: LexborNode, rules: BodyRules) -> list[Block]:
    return _Reader(rules, source_size(body)).read(body)


class _Reader:
    def __init__(self, rules: BodyRules, size: int) -> None:
        self.rules = rules
        self.indents_left = _SPARE_INDENTS + _INDENTS_PER_BYTE * size
        self.elements_left = max(_SPARE_ELEMENTS, size // _BYTES_PER_ELEMENT)
        self.languages = Languages()
        self.open = [Block("body")]
        self.nesting = dict.fromkeys(_STRUCTURE, 0)
        self.runs: list[Run] = []

    def read(self, body: LexborNode) -> list[Block]:
        # Each entry is an open element: its next sibling, the marks outside it, whether
        # it ends a paragraph, and whether it opened a Block.
        stack: list[tuple[LexborNode | None, Marks, bool, bool]] = []
        marks: Marks = ()
        node = body.first_child
        while node is not None or stack:
            if node is None:
                node, marks, is_block, has_block = stack.pop()
                if is_block and self.runs:
                    self._end_paragraph()
                if has_block:
                    self.nesting[self.open.pop().tag] -= 1
                continue
            if (text := node.text_content) is not None:
                if self.runs or not text.isspace() or self.open[-1].tag == "pre":
                    self.runs.append((text, marks))
            elif (tag := node.tag or "") == "br":
                self.runs.append((None, marks))
            elif tag == "img":
                self._add_image(node, marks)
            elif node.is_element_node:
                if len(stack) >= MAX_DEPTH:
                    raise too_deep()
                if tag in BLOCKS:
                    if self.runs:
                        self._end_paragraph()
                    stack.append((node.next, marks, True, tag in _STRUCTURE and self._open(node)))
                else:
                    stack.append((node.next, marks, False, False))
                    if tag == "a":
                        marks = self._with_link(node, marks)
                    elif (mark := _MARKS.get(tag)) and mark not in marks:
                        marks = (*marks, mark)
                    elif tag == "amp-img":
                        self._add_image(node, marks)
                node = node.first_child
                continue
            node = node.next
        if self.runs:
            self._end_paragraph()
        return self.open[0].children

    def _open(self, node: LexborNode) -> bool:
        tag = node.tag or ""
        if self.nesting["pre"] or self.nesting[tag] >= _MAX_NESTING:
            return False
        # Each item of a reversed list becomes a list of its own.
        if not self._affords(2 if "reversed" in self.open[-1].attributes else 1):
            return False
        block = Block(
            tag, {"language": self.languages.of(node)} if tag == "pre" else node.attributes, [], []
        )
        self.open[-1].children.append(block)
        self.open.append(block)
        self.nesting[tag] += 1
        return True

    def _end_paragraph(self) -> None:
        runs, self.runs = self.runs, []
        block = self.open[-1]
        if block.tag == "pre":
            self._count_indents(_add_code_lines(block, runs))
        else:
            # Marks from outside the paragraph are written again in each one.
            if runs[0][1] and not self._affords(len(runs[0][1])):
                runs = [(content, ()) for content, _ in runs]
            block.children.append(Block("p", {}, [], runs))
            if len(self.open) > 3:
                self._count_indents(2 + sum(content is None for content, _ in runs))

    def _affords(self, elements: int) -> bool:
        """Whether the page may have more elements. After that, the rest is plain paragraphs."""
        if 0 <= self.elements_left < elements:
            self.rules.warnings.append("plain_conversion")
        self.elements_left -= elements
        return self.elements_left >= 0

    def _count_indents(self, lines: int) -> None:
        """Markdown indents each line once for every quote and list around it."""
        self.indents_left -= lines * sum(self.nesting[tag] for tag in ("blockquote", "li"))
        if self.indents_left < 0:
            raise ArticleError("too_large", "The HTML has too many lines in nested lists or quotes")

    def _add_image(self, node: LexborNode, marks: Marks) -> None:
        if address := self.rules.keep_image(image_source(node)):
            alt, title = one_line(node.attrs.sget("alt")), one_line(node.attrs.sget("title"))
            image = Image(address, alt, "" if title == alt else title)
            self.runs.append((image, tuple(mark for mark in marks if mark != CODE)))

    def _with_link(self, node: LexborNode, marks: Marks) -> Marks:
        attributes = node.attributes
        target = self.rules.link(attributes.get("href") or "")
        if not target:
            return marks
        title = attributes.get("title")
        link = Mark("a", target, one_line(title) if title else "")
        return (*[mark for mark in marks if mark.tag != "a"], link) if marks else (link,)


def _add_code_lines(pre: Block, runs: list[Run]) -> int:
    """Returns the number of lines added."""
    pieces = ("\n" if content is None else content for content, _ in runs)
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    pre.runs.append((text.removesuffix("\n"), ()))
    pre.runs += [run for run in runs if isinstance(run[0], Image)]
    return text.count("\n") + 1
