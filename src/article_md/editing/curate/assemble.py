"""Making one body of the blocks that were kept, and an account of the changes."""

from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from article_md.editing.blocks import Block, split_blocks, with_blocks
from article_md.editing.curate.align import Candidate
from article_md.editing.curate.context import Context
from article_md.editing.curate.reasons import Reason
from article_md.editing.curate.witness import fingerprint
from article_md.model.body import BlockChange, Converted


class Assembly(NamedTuple):
    """The curated body. `passed_over` has the other extractions' blocks that were not added."""

    converted: Converted
    changes: tuple[BlockChange, ...] = ()
    passed_over: tuple[BlockChange, ...] = ()


def assemble(context: Context) -> Assembly | None:
    """Join the kept blocks. None if no text is left, or if they read differently together."""
    base = context.consensus.base
    blocks: list[Block] = []
    changes: list[BlockChange] = []
    passed_over: list[BlockChange] = []
    sources = [base.converted]
    shown = {
        address
        for one in context.candidates
        if not one.dropped and (one.source is base or not one.source.is_markdown)
        for address in one.block.pictures
    }
    for (source, dropped), group in groupby(context.candidates, lambda c: (c.source, c.dropped)):
        run = list(group)
        new = [one.block for one in run]
        if dropped:
            (changes if source is base else passed_over).extend(
                BlockChange(False, source.name, block.label, dropped, len(blocks)) for block in new
            )
            continue
        if source is not base:
            sources.append(source.convert(new, shown) if source.is_markdown else source.converted)
            new = split_blocks(sources[-1].markdown) if source.is_markdown else new
            by_key = {one.key: one for one in run}
            changes += [
                BlockChange(True, source.name, block.label, _why_added(block, by_key), position)
                for position, block in enumerate(new, len(blocks))
            ]
        blocks += new

    if not changes:
        return Assembly(base.converted, (), tuple(passed_over))
    converted, is_same = with_blocks(base.converted, blocks)
    if not is_same or not any(block.text for block in blocks):
        return None
    own = [one for one in context.candidates if one.source is base]
    own_pictures = sum(len(one.block.pictures) for one in own if not one.dropped)
    warnings = [warning for source in (converted, *sources) for warning in source.warnings]
    converted = replace(
        converted,
        text_retention=min(source.text_retention for source in sources),
        images_dropped=base.converted.images_dropped + base.converted.images_kept - own_pictures,
        warnings=tuple(dict.fromkeys([*warnings, *(one.warning for one in own if one.warning)])),
    )
    return Assembly(converted, tuple(changes), tuple(passed_over))


def _why_added(block: Block, candidates: dict[bytes, Candidate]) -> str:
    one = candidates.get(fingerprint(block.text))  # converting may have changed it
    if block.kind == "picture" or (one and one.is_caption):
        return Reason.PICTURE
    return Reason.CONFIRMED if one and one.votes else Reason.CONTINUES
