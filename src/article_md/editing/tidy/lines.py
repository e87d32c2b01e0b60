"""Whole blocks that an editor would strike: repeats, and the page's furniture."""

from article_md.body.rules import Rules
from article_md.editing import words
from article_md.editing.folding import plain_words
from article_md.editing.tidy.blocks import GAP, LINK, PICTURE, Block, split_blocks
from article_md.editing.tidy.header import is_byline
from article_md.model.addresses import host_of
from article_md.model.text import count_words

# In characters of text.
_OPENING = 400
_MAX_LABEL = 80
_MARKUP_ALLOWANCE = 15
# In words. A shorter text can come twice by design: a section's name, an answer, a refrain.
_DISTINCT_TITLE = 5
_DISTINCT_PARAGRAPH = 12
_DISTINCT_NEIGHBOUR = 6
_QUOTED = tuple("\"'“‘„«»—–-`")


def strike_lines(markdown: str, rules: Rules) -> str:
    """The Markdown without such blocks, unless no text would be left."""
    editor = _Editor(split_blocks(markdown), rules)
    editor.strike_all()
    kept = editor.kept
    if not editor.warnings or not any(block.words for block in kept):
        return markdown
    rules.warnings += editor.warnings
    return GAP.join(block.markdown for block in kept)


class _Editor:
    def __init__(self, blocks: list[Block], rules: Rules) -> None:
        self.rules = rules
        self.pending = blocks[::-1]
        self.kept: list[Block] = []
        self.warnings: list[str] = []
        self.seen: set[str] = set()
        self.characters = 0  # counted as far as the end of the opening
        self.titles = {plain_words(title) for title in rules.page.titles} - {""}
        self.longest_title = max(map(len, rules.page.titles), default=0) + _MARKUP_ALLOWANCE
        self.longest_line = max(self.longest_title, _MAX_LABEL)
        self.last_warning: str | None = None

    def strike_all(self) -> None:
        while self.pending:
            block = self.pending.pop()
            self.last_warning = warning = self._warning(block)
            if warning is None:
                self._keep(block)
                continue
            self.warnings.append(warning)
            if pictures := [picture[0] for picture in PICTURE.finditer(block.markdown)]:
                self._keep(Block(" ".join(pictures)))

    def _keep(self, block: Block) -> None:
        self.kept.append(block)
        self.seen.add(block.markdown)
        if self.characters < _OPENING:
            self.characters += len(block.text if "](" in block.markdown else block.markdown)

    def _warning(self, block: Block) -> str | None:
        """The warning that names why the block goes, if it does."""
        if block.markdown not in self.seen and block.outruns(self.longest_line):
            return None  # as most blocks are, and seen without reading them
        if block.kind == "other" or self._is_a_wedge():
            return None
        if block.kind != "list" and self._is_headline(block):
            return "tidy_title_heading"
        if block.has_picture:
            return None
        if self._is_repeat(block):
            return "tidy_repeat"
        if self._is_related(block):
            return "tidy_related_link"
        is_speech = block.kind != "list" and block.text.startswith(_QUOTED)
        if is_speech or len(block.text) > _MAX_LABEL:
            return None
        if self._is_label(block):
            return "tidy_label"
        return "tidy_byline" if self._is_byline(block) else None

    def _is_a_wedge(self) -> bool:
        """Whether the blocks on either side would join, or change meaning, without this one."""
        if not self.pending:
            return False
        after = self.pending[-1]
        if after.markdown[:1].isspace():
            return True
        # Two numbered lists would count on as one.
        is_numbered = after.markdown[:1].isdigit() and after.kind == "other"
        return is_numbered and bool(self.kept) and self.kept[-1].kind == "other"

    def _is_headline(self, block: Block) -> bool:
        if len(block.text) > self.longest_title or block.words not in self.titles:
            return False
        if count_words(block.words) >= _DISTINCT_TITLE:
            return True
        return self.characters < _OPENING and self.rules.is_title(block.text)

    def _is_repeat(self, block: Block) -> bool:
        if block.markdown not in self.seen or block.kind == "list":
            return False
        before, size = self.kept[-1], count_words(block.text)
        if before.markdown == block.markdown and block.kind == "heading":
            return True
        if block.kind == "heading" or "  \n" in block.markdown or block.text.endswith(":"):
            return False
        if before.markdown == block.markdown:
            is_caption = len(self.kept) > 1 and self.kept[-2].has_picture
            return is_caption or size >= _DISTINCT_NEIGHBOUR
        if not block.is_long and LINK.fullmatch(block.markdown):  # a button that recurs by design
            return False
        # Under another picture or heading, the same words are about something else.
        return size >= _DISTINCT_PARAGRAPH and not before.has_picture and before.kind != "heading"

    def _is_label(self, block: Block) -> bool:
        kind = words.furniture(block.words.rstrip("0123456789 "))
        if kind is None or (self.kept and self.kept[-1].text.endswith(":")):
            return False
        if block.kind == "list":  # a list of networks may be the article's subject
            is_prompt = not words.SHARE.isdisjoint(block.words.split())
            return kind == "share" and (is_prompt or self.last_warning == "tidy_label")
        if block.kind == "heading" and block.text.isalpha():  # one word may name a real section
            return not self.pending or self.pending[-1].kind == "heading"
        return True

    def _is_byline(self, block: Block) -> bool:
        if block.kind != "paragraph" or block.text.endswith(":"):  # as a speaker's turn opens
            return False
        is_signature = not self.pending and block.words.partition(" ")[0] in words.BYLINE
        at_an_end = self.characters < _OPENING or is_signature
        return at_an_end and is_byline(block.text, self.rules.page)

    def _is_related(self, block: Block) -> bool:
        """Whether the block is one "read also" line that stays on the site, or a bare last one.

        A list of links under such a label stays, as it may be the article's references.
        """
        if block.is_long or block.kind == "list":
            return False
        if "](" not in block.markdown:
            return not self.pending and block.words in words.READ_MORE
        label = LINK.sub("", block.markdown)
        if len(label) > _MAX_LABEL or (plain_words(label) or block.words) not in words.READ_MORE:
            return False
        hosts = {host_of(target[1:-1]) for _, target in LINK.findall(block.markdown)}
        return hosts == {host_of(self.rules.page.url)}
