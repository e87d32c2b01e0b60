"""The steps of curating: align the extractions, judge each block, and weigh the result."""

from dataclasses import replace

from article_md.body.choose import SHORT_SHARE, choose_body, fields_of
from article_md.body.rules import Page
from article_md.editing.curate.assemble import Assembly, assemble
from article_md.editing.curate.confidence import weigh
from article_md.editing.curate.decide import decide
from article_md.editing.curate.listing import why_not_an_article
from article_md.editing.curate.prepare import prepare
from article_md.editing.curate.reasons import Reason
from article_md.editing.curate.truncation import why_truncated
from article_md.editing.tidy.links import untrack_links
from article_md.model.article import Article
from article_md.model.body import Body
from article_md.model.options import EXTRACTORS, Options


def curate_body(article: Article, page: Page, options: Options) -> Body:
    context = prepare(article, page, options.extractor or article.rules.extractor)
    if context is None:  # there are only pictures, or there is an error to report
        body = choose_body(article, page, options)
        warnings = (*body.warnings, "doubtful_body")
        return replace(body, confidence=0.0, doubts=("it has no text",), warnings=warnings)

    consensus, base = context.consensus, context.consensus.base
    decide(context)
    assembly = assemble(context)
    if assembly is None:  # the starting extraction stands whole
        assembly = Assembly(base.converted)
        for one in context.candidates:
            one.dropped = None if one.source is base else Reason.UNCONFIRMED
    converted, changes, passed_over = assembly
    faults = {"not_an_article": why_not_an_article(context)}
    if not faults["not_an_article"]:  # a listing has pagers and "read more" links of its own
        faults["truncated"] = why_truncated(context)
    confidence = weigh(context, filter(None, faults.values()))

    added = sum(change.added for change in changes)
    tidied = sum(bool(one.warning) for one in context.candidates if one.source is base)
    usable = {one.name for one in (*consensus.members, *consensus.rivals)}
    is_short = len(converted.text) < SHORT_SHARE * max(len(one.text) for one in consensus.members)
    found = {
        "fallback_extractor": article.selected not in usable,
        "curate_extractor": base.name != article.selected,
        "fallback_body": base.field != fields_of(base.name)[0],
        "short_body": is_short and confidence.is_low,
        "curate_blocks_dropped": len(changes) > added + tidied,
        "curate_blocks_added": added > 0,
        "doubtful_body": confidence.is_low,
        **faults,
    }
    body = Body(
        base.name,
        base.field,
        converted,
        [name for name in EXTRACTORS if name in usable],
        (*(code for code, is_found in found.items() if is_found), *converted.warnings),
        blocks_dropped=len(changes) - added,
        blocks_added=added,
        changes=changes,
        passed_over=passed_over,
        confidence=confidence.value,
        doubts=confidence.doubts,
    )
    return untrack_links(body)
