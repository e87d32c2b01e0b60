"""The steps of curating: favour one extraction, add to it, drop from it, and judge the result."""

from dataclasses import replace

from article_md.body.choose import SHORT_SHARE, choose_body, fields_of
from article_md.body.rules import Page
from article_md.editing.curate.add import with_additions
from article_md.editing.curate.assemble import assemble
from article_md.editing.curate.blocks import Block
from article_md.editing.curate.doubt import find_doubt
from article_md.editing.curate.evidence import Evidence
from article_md.editing.curate.extraction import Extraction
from article_md.editing.curate.favour import Agreement, ranked
from article_md.editing.curate.markup import Markup
from article_md.editing.curate.proof import Proof
from article_md.editing.curate.reasons import Add
from article_md.editing.curate.review import review
from article_md.editing.curate.topic import Topic
from article_md.model.article import Article
from article_md.model.body import BlockChange, Body, Converted
from article_md.model.options import EXTRACTORS, Options

_SUMMARIES = ("trafilatura.description", "newspaper4k.meta_description")


def curate_body(article: Article, page: Page, options: Options) -> Body:
    extractions = {str(name): Extraction(article, name, page) for name in EXTRACTORS}
    agreement = Agreement([one for one in extractions.values() if one.size])
    topic = Topic(page.titles, " ".join(map(article.text, _SUMMARIES)))
    candidates = ranked(agreement, topic)
    candidates.sort(key=lambda one: one.name != (options.extractor or article.rules.extractor))
    base = next((one for one in candidates if one.blocks), None)
    if base is None:  # there are only pictures, or there is an error to report
        body = choose_body(article, page, options)
        return replace(body, doubt="it has no text", warnings=(*body.warnings, "doubtful_body"))

    readability = extractions["readability"]
    markup = Markup(readability.source, is_affordable=base is readability and base.is_intact)
    evidence = Evidence(base, agreement.jury(base), markup, topic, page)
    blocks, additions, donors = with_additions(evidence)
    proof = review(blocks, evidence)

    edited = _edited(proof.kept(), base, donors)
    changes = _changes(proof, additions) if edited else []
    doubt = find_doubt(proof.kept(), list(proof.drops), topic)
    added = sum(change.added for change in changes)
    converted = edited or base.converted
    warnings = {
        "fallback_extractor": not extractions[article.selected].size,
        "curate_extractor": base.name != article.selected,
        "fallback_body": base.field != fields_of(base.name)[0],
        "short_body": _is_short(proof.kept() if edited else base.blocks, evidence),
        "curate_blocks_dropped": len(changes) > added,
        "curate_blocks_added": added > 0,
        "doubtful_body": doubt is not None,
    }
    return Body(
        base.name,
        base.field,
        converted,
        [one.name for one in agreement.extractions],
        (*(code for code, found in warnings.items() if found), *converted.warnings),
        blocks_dropped=len(changes) - added,
        blocks_added=added,
        changes=tuple(changes),
        doubt=doubt,
    )


def _edited(kept: list[Block], base: Extraction, donors: list[Extraction]) -> Converted | None:
    """The kept blocks as a body, or None where the starting extraction stands as it is."""
    if kept == base.blocks or not any(block.key for block in kept):
        return None
    used = {block.extractor for block in kept}
    return assemble(kept, base, [donor for donor in donors if donor.name in used])


def _is_short(blocks: list[Block], evidence: Evidence) -> bool:
    """Only the extractions of the same story are a measure."""
    longest = max((one.size for one in evidence.jury), default=0)
    return sum(block.size for block in blocks) < SHORT_SHARE * longest


def _changes(proof: Proof, additions: dict[Block, Add]) -> list[BlockChange]:
    """A candidate that was turned down is no change."""
    changes = []
    position = 0
    for block in proof.blocks:
        added, dropped = additions.get(block), proof.drops.get(block)
        if (reason := added or dropped) and not (added and dropped):
            text = block.text or " ".join(block.pictures) or block.markdown
            is_added = added is not None
            changes.append(BlockChange(is_added, block.extractor, text, reason.value, position))
        position += not dropped
    return changes
