"""What `--tidy` does to a body, judging by one extraction and the metadata alone."""

from selectolax.lexbor import LexborNode

from article_md.body.rules import Rules
from article_md.editing.tidy.html_pictures import tidy_pictures
from article_md.editing.tidy.pictures import Pictures


class Tidier:
    """The edits of one body. The routes call these at the points where each can be made."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.pictures = Pictures(rules)

    def edit_html(self, body: LexborNode) -> None:
        """Edit the parsed page before it is converted, so that the self-check reads the same."""
        tidy_pictures(body, self._rules)
