"""The blocks under review, with what is known of each and the drops so far."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from article_md.editing.curate.blocks import Block
from article_md.editing.curate.evidence import LONGEST_CAPTION, Evidence
from article_md.editing.curate.reasons import Drop

_SAMPLE = 10_000


class Proof:
    def __init__(self, blocks: list[Block], evidence: Evidence) -> None:
        self.blocks = blocks
        self.evidence = evidence
        self.drops: dict[Block, Drop] = {}
        self.votes = {block: evidence.votes(block) for block in blocks}
        self.captions = {block for block in blocks if evidence.is_caption(block)}
        self.captions.update(
            block
            for above, block, below in zip(blocks, blocks[1:], [*blocks[2:], None], strict=False)
            if above.kind == "picture"
            and above.extractor == block.extractor
            and self._stands_as_caption(block, below)
        )

    def _stands_as_caption(self, block: Block, below: Block | None) -> bool:
        """An unmarked caption is the one short text there that the other extractors left out."""
        if block.kind != "paragraph" or block.size > LONGEST_CAPTION or block.link_share > 0.6:
            return False
        if block.key.isdigit():  # a count of comments or of slides
            return False
        goes_on = below is not None and below.is_prose and self.is_unconfirmed(below)
        return self.is_unconfirmed(block) and not goes_on

    @cached_property
    def confirmed_text(self) -> str:
        """The start of what several extractions have, in lower case."""
        return " ".join(block.text for block in self.blocks if self.votes[block])[:_SAMPLE].lower()

    def kept(self) -> list[Block]:
        return [block for block in self.blocks if block not in self.drops]

    def drop(self, blocks: Iterable[Block], reason: Drop) -> None:
        for block in blocks:
            self.drops.setdefault(block, reason)

    def is_unanimous(self, block: Block) -> bool:
        """Whether all three extractions have it."""
        return self.votes[block] == 2

    def is_disputed(self, block: Block) -> bool:
        """Whether an extraction of the same story lacks it."""
        return self.votes[block] < len(self.evidence.jury)

    def is_unconfirmed(self, block: Block) -> bool:
        """Whether there are other extractions of the story, and none has it."""
        return self.is_disputed(block) and self.votes[block] == 0

    def is_substance(self, block: Block) -> bool:
        """Whether it stands so far, and is what articles are made of."""
        if block in self.drops or block in self.captions:
            return False
        return block.is_prose or block.kind in ("table", "code")

    def disputed_runs(self) -> Iterator[list[Block]]:
        """The stretches between the paragraphs that every extraction of the story has."""
        run: list[Block] = []
        for block in self.blocks:
            is_agreed = block.key and not self.is_disputed(block) and block not in self.drops
            if is_agreed and block.kind != "heading":
                if run:
                    yield run
                run = []
            else:
                run.append(block)
        if run:
            yield run
