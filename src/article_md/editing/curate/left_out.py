"""Every block of any extraction that a curated body lacks, for `convert --explain`."""

from collections.abc import Iterator

from article_md.body.choose import try_convert
from article_md.body.rules import Page
from article_md.editing.blocks import split_blocks
from article_md.editing.curate.pictures import picture_key
from article_md.editing.curate.reasons import Reason
from article_md.editing.curate.witness import PROBE, Witness, fingerprint, fingerprints
from article_md.model.article import Article
from article_md.model.body import BlockChange
from article_md.model.document import Document
from article_md.model.options import EXTRACTORS


def left_out(article: Article, document: Document) -> Iterator[BlockChange]:
    """The extractions' blocks that are not in the body or its `changes`. It converts all three."""
    body, metadata = document.body, document.metadata
    dropped = [change.text for change in body.changes if not change.added]
    lines = "\n".join([body.converted.text, *dropped]).split("\n")
    named, known = set(fingerprints([*lines, *dropped])), Witness(fingerprint("".join(lines)))
    shown = [
        address for block in split_blocks(body.converted.markdown) for address in block.pictures
    ]
    pictures = set(map(picture_key, [*shown, *dropped, metadata.top_image or ""]))
    reasons = {fingerprint(change.text): change.reason for change in body.passed_over}
    for name in EXTRACTORS:
        found = try_convert(article, name, Page(metadata.original_url, (metadata.title,)))
        for block in split_blocks(found[1].markdown) if found else ():
            key = fingerprint(block.label)
            if block.kind == "picture":
                is_there = pictures.issuperset(map(picture_key, block.pictures))
            else:
                is_there = not key or (len(key) >= PROBE and known.share_of(key) == 1)
            if not is_there and key not in named:
                named.add(key)
                reason = Reason.TIDIED if name == body.extractor else Reason.UNCONFIRMED
                yield BlockChange(False, name, block.label, reasons.get(key, reason), 0)
