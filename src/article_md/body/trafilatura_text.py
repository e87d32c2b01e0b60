"""trafilatura's `text`, which is plain or Markdown according to how the crawler called it."""

import re

from article_md.body.front_matter import without_front_matter
from article_md.body.markdown import convert_markdown
from article_md.body.plain import convert_marked_text
from article_md.body.rules import BodyRules
from article_md.model.body import Converted

_LINK_OR_PICTURE = re.compile(r"(?<=[^\[\]])\]\(https?://[^\s()]++\)|!\[\]\(https?://")
_HEADING_OR_BOLD = re.compile(r"(?:\A|\n\n)#{1,6} [^\n]++\n\n|(?<![\w*])\*\*\w[^*\n]*+\*\*(?!\*)")
# A line end with no blank line beside it, other than between two list items or table rows.
_LONE_LINE_END = re.compile(r"^(?!- .*\n- |\|.*\n\|).+\n(?=.)", re.MULTILINE)
_TWO_LINES_OF_PROSE = re.compile(r"[.!?] ?\n\w")


def convert_trafilatura_text(source: str, rules: BodyRules) -> Converted:
    text = without_front_matter(source)
    # Only its Markdown puts a blank line between paragraphs. Plain text has them in code alone.
    is_spaced = text.count("\n\n") > len(_TWO_LINES_OF_PROSE.findall(text))
    has_links = _LINK_OR_PICTURE.search(text)
    if is_spaced and (has_links or _HEADING_OR_BOLD.search(text)):
        return convert_markdown(text, rules)
    if has_links:
        return convert_markdown(_LONE_LINE_END.sub("\\g<0>\n", text), rules)
    return convert_marked_text(text, rules)
