"""What a run may replace. Every write, in every mode, asks here, and deletions use its states.

| At a document's name stands           | A run may replace it         | and delete it       |
|---------------------------------------|------------------------------|---------------------|
| nothing, or an empty file             | yes                          | yes                 |
| what we wrote there, now or earlier   | by the rule for a later crawl| yes                 |
| our document, edited                  | no                           | only for a takedown |
| a file that we do not know            | if it is of the same address | only for a takedown |

`--overwrite` lets an entry that would fail go ahead. What it replaces is kept as a version.
"""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from typing import Literal, NamedTuple

from article_md.archive.crawls import Article, as_decided, crawl_of, fate_of, is_much_shorter
from article_md.archive.rows import Row
from article_md.archive.signature import is_same_text, signature_of
from article_md.document.layout import is_document_of
from article_md.model.document import Document
from article_md.model.errors import DISMISSED, ArticleError
from article_md.model.rules import Rules
from article_md.model.text import count_words

State = Literal["absent", "current", "earlier", "edited", "unknown"]
# With the last three, what stands at the name is kept as a version, for that reason.
Action = Literal["leave_edit", "write", "replaced", "taken_over", "overwritten"]


class KnownDocument(NamedTuple):
    """The catalog's columns for the document that we last wrote at a name."""

    input_name: str
    output_sha256: str
    source_sha256: str | None
    source_rules: str | None
    title: str | None
    article_id: str | None
    address_id: str | None
    word_count: int | None
    body_start: int | None
    body_bytes: int | None
    page_id: str | None
    version: str | None
    warnings: list[str] | None
    basis: str | None
    fullest_words: int | None
    is_chosen: bool | None
    crawled_at: datetime | None
    last_crawled_at: datetime | None
    last_modified_at: datetime | None


class Occupant(NamedTuple):
    """What stands at a document's name, and what the archive has written there."""

    content: bytes
    known: KnownDocument | None = None
    earlier: Collection[str] = ()

    @property
    def state(self) -> State:
        return state_of(self.content, self.known and self.known.output_sha256, self.earlier)


def with_our_line_ends(content: bytes) -> bytes:
    return (
        content.replace(b"\r\n", b"\n") if b"\r" in content else content
    )  # one byte is found quicker


def digest_of(content: bytes) -> str:
    """A document's digest, line ends aside, since a checkout may change those."""
    return sha256(with_our_line_ends(content)).hexdigest()


def state_of(content: bytes, current: str | None, earlier: Collection[str] = ()) -> State:
    """What stands at a document's name, given the digests of what we have written there."""
    if not content.strip():
        return "absent"
    digest = digest_of(content)
    if digest == current:
        return "current"
    if digest in earlier:
        return "earlier"
    return "edited" if current else "unknown"


def action_for(
    occupant: Occupant, document: Document, row: Row, rules: Rules, overwrite: bool
) -> Action:
    """What to do with a new document. `row` has the report's columns for it and its input.

    Raises:
        ArticleError: It may not take the occupant's place, and the entry fails.
    """
    if document.version in rules.dismissed:
        raise ArticleError(DISMISSED, f"does not take the dismissed version {document.version}")
    try:
        return _careful_action(occupant, document, row, rules)
    except ArticleError:
        if overwrite:
            return "overwritten"
        raise


def _careful_action(occupant: Occupant, document: Document, row: Row, rules: Rules) -> Action:
    content, known, state = occupant.content, occupant.known, occupant.state
    if state == "absent":
        return "write"
    new_digest = digest_of(document.markdown.encode())
    if digest_of(content) == new_digest:
        return "write"
    if known is None:
        return "replaced" if state == "earlier" else _action_on_unknown(content, document)
    has_same_input = row["input_sha256"] == known.source_sha256
    is_as_before = new_digest == known.output_sha256
    if state == "edited":
        if is_as_before or (has_same_input and row.get("site_rules") == known.source_rules):
            return "leave_edit"
        other_verdict = replace(document, approved=not document.approved)
        if digest_of(other_verdict.markdown.encode()) == known.output_sha256:
            return "leave_edit"
        cause = f"was edited by hand, and its {'rules have' if has_same_input else 'input has'}"
        raise ArticleError("output_edited", f"{cause} changed since")
    if has_same_input or is_as_before:
        return "write" if state == "current" else "replaced"
    if _is_another_article(occupant, known, document):
        raise ArticleError("output_taken", "holds another article")
    _check_later_crawl(known, row, rules)
    return "replaced"


def _action_on_unknown(content: bytes, document: Document) -> Action:
    old = with_our_line_ends(content).decode(errors="replace")
    if not is_document_of(old, document):
        raise ArticleError("output_taken", "holds something other than this article")
    # Other options may have made it, so only the loss of half of it counts.
    before, now = count_words(old), count_words(document.markdown)
    if 2 * now < before and is_much_shorter(now, before):
        raise _shrunk(before, now)
    return "taken_over"


def _check_later_crawl(known: KnownDocument, row: Row, rules: Rules) -> None:
    """Raises ArticleError if the rule holds the crawl back. The run's end then adds any warning."""
    live, new = crawl_of(known._asdict()), crawl_of(row | {"last_modified_at": row["modified_at"]})
    live, new = as_decided(live, rules), as_decided(new, rules)
    if live.is_dismissed:
        return
    if new.order < live.order:  # it has arrived late, so the live one is the later crawl
        if fate_of(live, Article(new), True, lambda *_: True) == "live":
            raise ArticleError(
                "older_recrawl", f"is of a later crawl, of {live.order[0]:%F %R} UTC"
            )
        return
    article = Article(live, (known.fullest_words or 0) if known.basis == row["basis"] else 0)
    fate = fate_of(new, article, True, lambda *_: True)
    if fate == "doubtful":
        raise ArticleError("doubtful_recrawl", "is sound, and its input now gives a doubtful body")
    if fate == "cut":
        raise _shrunk(article.fullest, new.words)


def _shrunk(words_before: int, words_now: int) -> ArticleError:
    cause = f"has had {words_before:,} words, and its input now gives {words_now:,}"
    return ArticleError("shrunk_recrawl", cause)


def body_in(content: bytes, start: int | None, size: int | None) -> str:
    """The body of an unedited document, or all of it if a template hides where the body is."""
    if start is not None and size is not None:
        content = with_our_line_ends(content)[start : start + size]
    return content.decode(errors="replace")


def _is_another_article(occupant: Occupant, known: KnownDocument, document: Document) -> bool:
    ids = {known.article_id, known.page_id, known.address_id}
    if not any(ids) or ids & {document.article_id, document.address_id}:
        return False
    start = known.body_start if occupant.state == "current" else None
    old = signature_of(body_in(occupant.content, start, known.body_bytes))
    new = signature_of(document.body.converted.markdown)
    return not is_same_text(old, new, known.title == document.metadata.title)
