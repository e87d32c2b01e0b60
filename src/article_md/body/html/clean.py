"""Passes over the parsed page that decide what belongs to the article."""

import re

from selectolax.lexbor import LexborNode

from article_md.body.html.code import CODE_TAGS, wrap_styled_code
from article_md.body.html.formulas import spell_formulas
from article_md.body.html.links import adopt_base, limit_links
from article_md.body.html.model import MAX_NUMBER, whole_number
from article_md.body.html.parse import SIMPLIFIED
from article_md.body.html.players import PLAYERS, link_players
from article_md.body.rules import BodyRules
from article_md.model.text import is_visible

_NEVER_SHOWN = (
    *("script", "style", "template", "noscript", "noembed", "noframes", "title", "svg"),
    *("datalist", "input", "select", "textarea"),
)
_MAX_ICON_SIZE = 32
_ICON_NAME = re.compile(r"(?i)(?<![a-z])icons?(?![a-z])")


def clean(body: LexborNode, rules: BodyRules) -> None:
    present = {node.tag for node in body.traverse()}
    if SIMPLIFIED in body.attrs:
        rules.warnings.append("plain_conversion")
    adopt_base(body, rules)
    body.strip_tags([tag for tag in _NEVER_SHOWN if tag in present])
    if "math" in present:
        spell_formulas(body)
    if rules.tidier:
        rules.tidier.edit_html(body, present)
    if "button" in present:
        _keep_only_pictures_of_buttons(body)
    if "a" in present:
        limit_links(body, rules)
    if present.intersection(PLAYERS):
        link_players(body, rules)
    if present.intersection(CODE_TAGS):
        wrap_styled_code(body)
    if "li" in present:
        _nest_sublists(body)
    if "ol" in present:
        _settle_numbers(body, rules)
    if "canvas" in present:
        rules.warnings.append("content_dropped")
        body.strip_tags(["canvas"])
    if "q" in present:
        _spell_out_quotes(body)
    if "h1" in present:
        _drop_title(body, rules)


def _keep_only_pictures_of_buttons(body: LexborNode) -> None:
    inner: set[int] = set()
    for button in body.css("button"):
        if button.mem_id in inner:
            continue
        inner.update(node.mem_id for node in button.css("button"))
        kept: set[int] = set()
        for picture in button.css("picture, img, amp-img"):
            if picture.mem_id not in kept and not _is_icon(picture):
                kept.update(part.mem_id for part in picture.css("*"))
                button.insert_before(picture, move=True)
        button.decompose(recursive=False)


def _is_icon(picture: LexborNode) -> bool:
    if _ICON_NAME.search(picture.attrs.sget("src")):
        return True
    sizes = (whole_number(picture.attrs.sget(side)) for side in ("width", "height"))
    return any(size is not None and 1 < size <= _MAX_ICON_SIZE for size in sizes)


def _nest_sublists(body: LexborNode) -> None:
    """A list placed directly in a list belongs to the item before it, with all in between."""
    parents = (sublist.parent for sublist in body.css(":is(ul, ol) > :is(ul, ol)"))
    for parent in {node.mem_id: node for node in parents if node}.values():
        item = None
        between: list[LexborNode] = []
        for child in list(parent.iter(include_text=True)):
            if child.tag == "li":
                item, between = child, []
                continue
            between.append(child)
            if item and child.tag in ("ul", "ol"):
                item.insert_child(body.parser.create_node("div"))
                if holder := item.last_child:
                    for node in between:
                        holder.insert_child(node, move=True)
                between = []


def _settle_numbers(body: LexborNode, rules: BodyRules) -> None:
    """Spell list numbers plainly. Markdown has none below zero or of ten digits, so those go."""
    for node in body.css("ol[start], ol > li[value]"):
        name = "start" if node.tag == "ol" else "value"
        number = whole_number(node.attrs.sget(name))
        if number is None:
            continue
        if 0 <= number <= MAX_NUMBER:
            node.attrs[name] = str(number)
        else:
            del node.attrs[name]
            rules.warnings.append("content_dropped")


def _spell_out_quotes(body: LexborNode) -> None:
    for quote in body.css("q"):
        quote.insert_before('"')
        quote.insert_after('"')


def _drop_title(body: LexborNode, rules: BodyRules) -> None:
    blank: set[int] = set()
    for heading in body.css("h1"):
        if heading.mem_id in blank:
            continue
        if is_visible(text := heading.text()):
            if rules.is_title(text):
                _keep_only_images(heading)
            return
        blank.update(inner.mem_id for inner in heading.css("h1"))


def _keep_only_images(heading: LexborNode) -> None:
    remains = heading.parser.create_node("p")
    for image in heading.css("img"):
        remains.insert_child(image)
    heading.replace_with(remains)
