"""Running a user's own step on a document, and checking what it gives back."""

from copy import deepcopy
from dataclasses import asdict, replace
from datetime import datetime

import msgspec

from article_md.gfm.render import render, text_of
from article_md.model.document import Document, Layout, on_one_line
from article_md.model.draft import Draft, Step, short_name
from article_md.model.errors import ArticleError
from article_md.model.text import count_words, is_visible, normalise_lines
from article_md.options.steps import fault_in, function_of


def after_step(document: Document, step: Step) -> Document:
    before = _draft_of(document)
    try:
        given = deepcopy(before)
        result = function_of(step)(given)
    except (Exception, SystemExit) as error:
        raise _failed(step, f"raised {fault_in(step.path, error)}") from None
    try:
        after = _checked(given if result is None else result, before)
    except (ValueError, TypeError, msgspec.ValidationError) as error:
        raise _failed(step, f"gave a draft that cannot be used: {error}") from None
    body = replace(document.body, changes=(), passed_over=())  # the step has not seen their text
    if after.body != before.body:
        page = render(after.body)
        text = text_of(page)
        converted = replace(
            body.converted,
            markdown=after.body,
            text=text,
            word_count=count_words(text),
            images_kept=page.count("<img "),
        )
        body = replace(body, converted=converted)
    changed = [name for name, value in _parts(after).items() if value != _parts(before)[name]]
    sources = {name: by for name, by in before.metadata.sources.items() if name not in changed}
    sources |= {name: "step" for name in changed if getattr(after.metadata, name, None)}
    document = replace(
        document,
        metadata=replace(after.metadata, sources=sources),
        body=body,
        fields=after.fields,
        steps=(*document.steps, (short_name(step.name), changed)),
    )
    return replace(document, layout=Layout(document.layout.lay_out, document.content))


def _draft_of(document: Document) -> Draft:
    body = document.body.converted.markdown
    return Draft(metadata=document.metadata, body=body, fields=document.fields)


def _parts(draft: Draft) -> dict[str, object]:
    return vars(draft.metadata) | {"body": draft.body, "fields": draft.fields}


def _checked(result: object, before: Draft) -> Draft:
    if not isinstance(result, Draft):
        raise ValueError(f"return a Draft or nothing, not a {type(result).__name__}")
    # The way through JSON checks each type, and that all text can be stored.
    draft = msgspec.json.decode(msgspec.json.encode(asdict(result)), type=Draft)
    metadata = draft.metadata = on_one_line(draft.metadata)
    if draft.body != before.body:
        draft.body = normalise_lines(draft.body).strip("\n")
    if not is_visible(metadata.title) or not is_visible(draft.body):
        raise ValueError("it has no title or no body")
    if metadata.original_url != before.metadata.original_url:
        raise ValueError("original_url may not change, since ids and rules depend on it")
    if metadata.publish_date:
        datetime.fromisoformat(metadata.publish_date)
    return draft


def _failed(step: Step, cause: str) -> ArticleError:
    return ArticleError("step_failed", f"The step {short_name(step.name)} {cause}")
