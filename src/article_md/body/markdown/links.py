"""The image and link rules, applied where the parser finds an image or a link."""

import html
import re
from collections.abc import Iterator

import pyromark

from article_md.body.markdown.budget import TooCostlyError
from article_md.body.markdown.source import TEXT_BLOCKS, Node, Source
from article_md.body.rules import BodyRules
from article_md.gfm.edits import Edit
from article_md.gfm.escape import block_start_offset, destination, paragraph, tooltip
from article_md.model.addresses import web_address
from article_md.model.text import is_visible

_WRAPPERS = ("Link", "Emphasis", "Strong", "Strikethrough")
_BRACKET = re.compile(rb"[\[\]]")
_TARGET = re.compile(rb"\]\((?:<[^<>]{1,2000}>|[^\s()]+)\)")
_SPLIT_LINK = re.compile(rb"\[(?:[^\[\]\n]|!\[[^\[\]]*\])*+(?:\n|\]\(<)")
_LINE_ENDS = re.compile(rb"[ \t]*\n\s*")
_SPACES = re.compile(rb"[ \t]*")
_IMAGE_SOURCE = re.compile(r'<img src="([^"]*)"')
_DOUBTFUL_LINK = re.compile(r'<a href="(?!https?://\w[^>]*+>(?:<em>|<strong>|[^<\w])*+(?:\w|<img))')
_PARENTHESIS_IN_ADDRESS = re.compile(rb"\](?=[(:]\s*[^\s()]{0,2000}+\()")
_MAX_LABEL = 2000
_STEPS_PER_LINK = 5
# The parsers stop resolving references that add up to this, or to the text's size if larger.
_MAX_EXPANSION = 100_000


def rejoin_broken_links(source: Source) -> Source:
    """A line end or blank line that trafilatura left inside a link stops it being one."""
    if not _SPLIT_LINK.search(source.data):
        return source
    edits, opener = [], None
    for _, bracket in source.literal(_BRACKET):
        if bracket[0] == b"[":
            opener = bracket.start()
            continue
        target = _TARGET.match(source.data, bracket.start())
        if target and opener is not None and bracket.start() - opener < _MAX_LABEL:
            link = source.data[opener : target.end()]
            if b"```" not in link:
                edits.append((opener, target.end(), _LINE_ENDS.sub(b" ", link)))
        opener = None
    return source.edited(edits)


def apply_link_rules(source: Source, rules: BodyRules) -> Source:
    if b"]" not in source.data and b"<" not in source.data:
        return source
    images = _IMAGE_SOURCE.findall(source.page)
    if _follows_the_rules(source, images) and not _need_tidying(images, rules):
        rules.images.update(images)
        return source
    source.budget.spend(_STEPS_PER_LINK * len(source.find("Link", "Image")))
    editor = _Editor(source, rules)
    for image in source.find("Image"):
        if not image.is_in("Image"):
            editor.visit_image(image)
    for link in source.find("Link"):
        editor.visit_link(link)
    removals = [editor.removal(node) for node in editor.gone if node.parent not in editor.gone]
    # Every link is inline now.
    definitions = [(start, end, b"") for start, end, is_used in _definitions(source) if is_used]
    return source.edited([*removals, *editor.edits, *definitions])


def _need_tidying(images: list[str], rules: BodyRules) -> bool:
    if not images or not rules.tidier:
        return False
    return not rules.tidier.pictures.all_stay(list(map(html.unescape, images)))


def _follows_the_rules(source: Source, images: list[str]) -> bool:
    """Whether the rendering already shows that nothing needs an edit."""
    return (
        not source.has(b"]:")
        and not source.has(b"](<")
        and len(set(filter(web_address, images))) == len(images)
        and not _DOUBTFUL_LINK.search(source.page)
    )


def unused_definitions_to_text(source: Source) -> Source:
    """A link definition that no link uses is text that would not show."""
    return source.edited(
        edit
        for start, end, is_used in _definitions(source)
        if not is_used
        for edit in ((start, start, b"\\"), (end, end, b"\n"))
    )


def near_links_to_text(source: Source) -> Source:
    """An address with an unclosed parenthesis is text to our parsers, but a link to GitHub's."""
    if not _PARENTHESIS_IN_ADDRESS.search(source.data):
        return source
    brackets = source.literal(_PARENTHESIS_IN_ADDRESS)
    return source.edited((bracket.end(), bracket.end(), b"\\") for _, bracket in brackets)


class _Editor:
    def __init__(self, source: Source, rules: BodyRules) -> None:
        self.source = source
        self.rules = rules
        self.edits: list[Edit] = []
        self.gone: set[Node] = set()
        self.unchecked: dict[Node, list[Node]] = {}
        self.resolved = 0  # each relative link copies the page's address

    def visit_image(self, image: Node) -> None:
        if address := self.rules.keep_image(image.detail["dest_url"]):
            self._point_at(image, address)
        else:
            self._remove(image)

    def visit_link(self, link: Node) -> None:
        kind, written = link.detail["link_type"], link.detail["dest_url"]
        if link in self.gone or kind == "Email":
            return
        target = self.rules.link(written)
        self.resolved += len(target or "")
        self.source.budget.check_size(self.resolved)
        if kind == "Autolink":
            if not target:
                self.edits.append((link.start, link.end, paragraph(written).encode()))
        elif self._is_empty(link):
            self._remove(link)
        elif target:
            self._point_at(link, target)
        else:
            self.edits += [self._cut(link, link.start + 1), (self._label_end(link), link.end, b"")]

    def removal(self, node: Node) -> Edit:
        if any(map(_is_space, node.descendants("Image"))) and node.kind != "Image":
            return node.start, node.end, b" "
        data, end = self.source.data, node.end
        before, after = data[node.start - 1 : node.start], data[end : end + 2]
        if before == b" " and after.startswith(b" ") and after != b"  ":
            end += 1  # one of the two spaces around it goes too
        return self._cut(node, end)

    def _remove(self, node: Node) -> None:
        """Remove the node, and any link or emphasis that this leaves empty."""
        self.gone.add(node)
        for holder in node.ancestors():
            if holder.kind not in _WRAPPERS or not self._is_empty(holder):
                break
            self.gone.add(holder)

    def _is_empty(self, node: Node) -> bool:
        # Asked after each removal, so children that were found blank are not looked at again.
        if node not in self.unchecked:
            self.unchecked[node] = node.children[::-1]
        children = self.unchecked[node]
        while children and (children[-1] in self.gone or _is_space(children[-1])):
            children.pop()
        return not children

    def _cut(self, node: Node, end: int) -> Edit:
        """Cut the node's start. What moves up to the start of a line must not open a block."""
        data, holder = self.source.data, node.parent
        opens_block = holder and holder.kind in TEXT_BLOCKS and holder.children[0] is node
        if not opens_block and data[node.start - 1 : node.start] != b"\n":
            return node.start, end, b""
        spaces = _SPACES.match(data, end)
        end = spaces.end() if spaces else end
        offset = block_start_offset(data[end : end + 20].decode(errors="ignore"))
        if offset is None:
            return node.start, end, b""
        return node.start, end + offset, data[end : end + offset] + b"\\"

    def _label_end(self, node: Node) -> int:
        return self.source.data.index(b"]", node.children[-1].end if node.children else node.start)

    def _point_at(self, node: Node, address: str) -> None:
        if node.detail["link_type"] == "Inline" and address == node.detail["dest_url"]:
            return
        title = tooltip(" ".join(node.detail["title"].split())).replace('"', '\\"')
        target = destination(address) + (f' "{title}"' if title else "")
        tail = f"]({target.replace('|', '%7C')})"
        self.edits.append((self._label_end(node), node.end, tail.encode()))


def _is_space(node: Node) -> bool:
    is_break = node.kind in ("SoftBreak", "HardBreak")
    return is_break or (node.kind == "Text" and not is_visible(node.detail))


def _definitions(source: Source) -> Iterator[tuple[int, int, bool]]:
    """Where each link definition starts and ends, and whether a link uses it."""
    if not source.has(b"]:"):
        return
    references = [node.detail for node in source.find("Link", "Image") if node.detail["id"]]
    expansion = sum(len((link["dest_url"] + link["title"]).encode()) for link in references)
    if expansion >= max(len(source.data), _MAX_EXPANSION):
        raise TooCostlyError
    used = {link["id"].casefold() for link in references}
    for label, definition in pyromark.reference_definitions(source.text).items():
        yield definition["span"]["start"], definition["span"]["end"], label.casefold() in used
