"""The HTML route: parse, normalise the tree, convert with markdownify, and check the result."""

from article_md.body.html.check import formatting_changes
from article_md.body.html.clean import clean
from article_md.body.html.convert import to_markdown
from article_md.body.html.parse import BOUNDARY, elements_of, parse, visible_text
from article_md.body.html.read import read_blocks
from article_md.body.html.tree import build_tree
from article_md.body.rules import BodyRules
from article_md.body.selfcheck import read, retention, same_words, shown_text
from article_md.gfm.autolinks import fence_addresses, has_address
from article_md.gfm.escape import paragraph
from article_md.gfm.render import render
from article_md.model.body import Converted
from article_md.model.text import one_line, without_unwanted


def convert_html(html: str, rules: BodyRules) -> Converted:
    body = parse(html)
    if body is None:
        return rules.result("", "", 1.0)
    clean(body, rules)
    markdown = to_markdown(build_tree(read_blocks(body, rules)))

    elements = elements_of(body)
    text = without_unwanted(visible_text(body, elements))
    if has_address(text):
        markdown = fence_addresses(markdown)
    blocks, reading = text.split(BOUNDARY), read(markdown, render(markdown))
    if same_words(blocks, reading.text):
        rules.warnings += formatting_changes(body, elements, reading, rules)
        return rules.result(markdown, reading.text, 1.0)

    rules.warnings.append("plain_conversion")
    rules.images_dropped += len(rules.images)
    rules.images.clear()
    markdown = fence_addresses("\n\n".join(map(paragraph, filter(None, map(one_line, blocks)))))
    shown = shown_text(markdown)
    return rules.result(markdown, shown, retention(text.split(), shown.split()))
