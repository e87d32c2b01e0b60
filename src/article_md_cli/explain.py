"""`convert --explain`: where each field and the body came from."""

from collections.abc import Iterator

from article_md.metadata.priority import RULES
from article_md.model.article import Article
from article_md.model.body import BlockChange
from article_md.model.metadata import Resolution
from article_md.model.text import one_line, printable
from article_md.stages import Document

_ROUTES = {
    "markdown": "Markdown, kept as it is but for repairs",
    "article_html": "HTML, through markdownify",
    "cleaned_html": "HTML, through markdownify",
}
_VALUE_WIDTH = 90


def explain_fields(resolution: Resolution, document: Document | None) -> str:
    """Each field's value and source, and why others lost. `document` is None if the body failed."""
    metadata, losers = resolution.metadata, resolution.losers
    if document and metadata.subtitle and "tidy_subtitle_repeat" in document.warnings:
        losers = [*losers, ("subtitle", metadata.sources["subtitle"], "repeats the body's opening")]
    metadata = document.metadata if document else metadata
    lines = []
    for name in sorted(RULES, key=lambda name: name != "title"):
        value = getattr(metadata, name) or "(none)"
        text = ", ".join(value) if isinstance(value, list) else value
        lines.append(f"{name}: {_shortened(text)}")
        lines += [f"  lost  {source}: {why}" for of, source, why in losers if of == name]
        if winner := metadata.sources.get(name):
            lines.append(f"  won   {winner}")
    return "\n".join(map(printable, lines))


def explain_body(article: Article, document: Document) -> str:
    body, converted = document.body, document.body.converted
    lines = [f"body: {_ROUTES.get(body.field, 'plain text, escaped')}"]
    if body.extractor != article.selected:
        why = "no usable body" if "fallback_extractor" in body.warnings else "less favoured"
        lines.append(f"  lost  {article.selected}: {why}")
    if "fallback_body" in body.warnings:
        lines.append(f"  lost  {body.extractor}'s primary field: no visible text")
    return "\n".join(
        [
            *lines,
            f"  won   {body.extractor}.{body.field}",
            *map(_explain_change, body.changes),
            *_explain_curation(article, document),
            f"  {converted.word_count} words, {converted.text_retention:.1%} of the source's; "
            f"images: {converted.images_kept} kept, {converted.images_dropped} dropped",
            *(
                printable(f"step {name}: changed {', '.join(changed) or 'nothing'}")
                for name, changed in document.steps
            ),
            f"warnings: {', '.join(document.warnings) or 'none'}",
        ]
    )


def _explain_curation(article: Article, document: Document) -> Iterator[str]:
    if document.body.confidence is None:
        return
    from article_md.editing.curate.left_out import left_out

    if not document.steps:  # or it would show what they removed
        yield from (_explain_change(change, "left out") for change in left_out(article, document))
    yield f"  confidence {document.body.confidence:.2f}"
    yield from (f"  doubt {doubt}" for doubt in document.body.doubts)


def _explain_change(change: BlockChange, verb: str = "dropped") -> str:
    verb = "added" if change.added else verb
    text = printable(_shortened(one_line(change.text)))
    return f"  {verb} from {change.extractor}, {change.reason}:\n        {text}"


def _shortened(text: str) -> str:
    return text if len(text) <= _VALUE_WIDTH else text[:_VALUE_WIDTH] + "…"
