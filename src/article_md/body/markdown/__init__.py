"""The Markdown route: trafilatura's own Markdown, edited only where a parser finds a fault."""

from article_md.body.front_matter import without_front_matter
from article_md.body.markdown.budget import TooCostlyError
from article_md.body.markdown.check import checked
from article_md.body.markdown.emphasis import escape_masks, repair_emphasis
from article_md.body.markdown.footnotes import footnotes_to_text
from article_md.body.markdown.headings import drop_title, without_plain_title
from article_md.body.markdown.indents import unindent_prose
from article_md.body.markdown.links import (
    apply_link_rules,
    near_links_to_text,
    rejoin_broken_links,
    unused_definitions_to_text,
)
from article_md.body.markdown.numbers import keep_numbers
from article_md.body.markdown.raw_html import is_harmless, raw_html_to_text, task_boxes_to_text
from article_md.body.markdown.source import Source
from article_md.body.markdown.spacing import drop_empty_blocks, tidy_spacing, trim_idle_spacing
from article_md.body.markdown.tables import repair_tables
from article_md.body.plain import convert_text
from article_md.body.rules import BodyRules
from article_md.gfm.autolinks import fence_addresses
from article_md.model.body import Converted

_REPAIRS = (
    unindent_prose,
    unused_definitions_to_text,
    raw_html_to_text,
    unindent_prose,  # what was inside an HTML block is Markdown now
    footnotes_to_text,  # again, for what was indented or in HTML
    rejoin_broken_links,
    repair_tables,
)


def convert_markdown(markdown: str, rules: BodyRules) -> Converted:
    text = without_front_matter(markdown)
    try:
        converted = _convert(text, rules)
    except TooCostlyError:
        converted = None
    return converted or convert_text(text, BodyRules(rules.page, warnings=["plain_conversion"]))


def _convert(text: str, rules: BodyRules) -> Converted | None:
    """The repaired body, or None if it cannot be made harmless."""
    text = text.rstrip() + "\n"  # as it will end in the document, which can matter to a parser
    rest = without_plain_title(text, rules)
    data = trim_idle_spacing((rest or text).encode())
    # Masks and footnotes are text from the start, so that the self-check reads them as such.
    source = unedited = escape_masks(footnotes_to_text(Source(data)))
    for repair in _REPAIRS:
        source = repair(source)
    if source is not unedited:
        source = escape_masks(source)
    source, title = drop_title(repair_emphasis(source), rules, h1_gone=rest is not None)
    source = keep_numbers(unindent_prose(apply_link_rules(source, rules)))
    source = footnotes_to_text(task_boxes_to_text(source))
    source = tidy_spacing(drop_empty_blocks(source))
    # An edit can move a tag to where it is live.
    if b"<" in source.data and not is_harmless(source.page):
        source = raw_html_to_text(source)
    source = near_links_to_text(source)
    if (fenced := fence_addresses(source.text)) != source.text:
        source = source.replaced(fenced.encode())
    if not is_harmless(source.page):
        return None
    return checked(unedited, title, source.text.lstrip("\n").rstrip(), source.page, rules)
