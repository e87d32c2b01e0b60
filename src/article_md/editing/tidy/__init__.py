"""What `--tidy` does to a body, judging by one extraction and the metadata alone.

These edits come before a route converts, and those of `lines` after it has checked itself,
so the self-check cannot take one for a fault.
"""

from collections.abc import Callable

from selectolax.lexbor import LexborNode

from article_md.body.rules import BodyRules
from article_md.editing.tidy.code import drop_line_numbers
from article_md.editing.tidy.glued import bracket_readings, part_credits, part_times
from article_md.editing.tidy.hidden import drop_hidden
from article_md.editing.tidy.html_pictures import tidy_pictures
from article_md.editing.tidy.nodes import remove
from article_md.editing.tidy.pictures import Pictures
from article_md.editing.tidy.styles import apply_styles


class Tidier:
    """The edits of one body. The routes call these at the points where each can be made."""

    def __init__(self, rules: BodyRules, read: Callable[[LexborNode], None] | None = None) -> None:
        self._read = read  # is shown the page before any edit
        self._rules = rules
        self.pictures = Pictures(rules)

    def edit_html(self, body: LexborNode, tags: set[str | None]) -> None:
        """Edit the parsed page, which has these `tags`, before it is converted."""
        if self._read:
            self._read(body)
        warnings = self._rules.warnings
        if drop_hidden(body):
            warnings.append("tidy_hidden_text")
        for link in body.css(":is(h2, h3, h4, h5, h6) a[href*='#']") if "a" in tags else ():
            if link.text().strip() in ("¶", "#", "§", "🔗"):
                remove(link)
                warnings.append("tidy_label")
        if tags & {"pre", "code", "td"} and drop_line_numbers(body):
            warnings.append("tidy_line_numbers")
        if "rt" in tags and bracket_readings(body):
            warnings.append("tidy_ruby")
        if part_credits(body):
            warnings.append("tidy_caption_credit")
        if "time" in tags and part_times(body):
            warnings.append("tidy_glued_time")
        if apply_styles(body):
            warnings.append("tidy_styles")
        if tags & {"img", "amp-img"}:
            tidy_pictures(body, self._rules, self.pictures)
