"""What a run may replace. Every write, in every mode, asks here, and deletions use its states.

| At a document's name stands           | A run may replace it         | and delete it       |
|---------------------------------------|------------------------------|---------------------|
| nothing, or an empty file             | yes                          | yes                 |
| what we wrote there, now or earlier   | unless text would be lost    | yes                 |
| our document, edited                  | no                           | only for a takedown |
| a file that we do not know            | if it is of the same address | only for a takedown |

`--overwrite` lets an entry that would fail go ahead. What it replaces is kept as a version.
"""

from collections.abc import Collection
from hashlib import sha256
from typing import Literal, NamedTuple

from article_md.archive.signature import is_same_text, signature_of
from article_md.document.layout import is_document_of
from article_md.model.document import Document
from article_md.model.errors import ArticleError
from article_md.model.text import count_words

State = Literal["absent", "current", "earlier", "edited", "unknown"]
# With the last three, what stands at the name is kept as a version, for that reason.
Action = Literal["leave_edit", "write", "replaced", "taken_over", "overwritten"]

_FEWEST_WORDS_LOST = 50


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


class Occupant(NamedTuple):
    """What stands at a document's name, and what the archive has written there."""

    content: bytes
    known: KnownDocument | None = None
    earlier: Collection[str] = ()

    @property
    def state(self) -> State:
        return state_of(self.content, self.known and self.known.output_sha256, self.earlier)


def with_our_line_ends(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")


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
    occupant: Occupant, document: Document, source: tuple[str, str | None], overwrite: bool
) -> Action:
    """What to do with a new document. `source` has the digests of its input and of its rules.

    Raises:
        ArticleError: It may not take the occupant's place, and the entry fails.
    """
    try:
        return _careful_action(occupant, document, *source)
    except ArticleError:
        if overwrite:
            return "overwritten"
        raise


def _careful_action(
    occupant: Occupant, document: Document, input_sha256: str, rules: str | None
) -> Action:
    content, known, state = occupant.content, occupant.known, occupant.state
    new_digest = digest_of(document.markdown.encode())
    if state == "absent" or digest_of(content) == new_digest:
        return "write"
    if known is None:
        if state == "earlier":
            return "replaced"
        old = with_our_line_ends(content).decode(errors="replace")
        if not is_document_of(old, document):
            raise ArticleError("output_taken", "holds something other than this article")
        _check_size(count_words(old), count_words(document.markdown))
        return "taken_over"
    has_same_input = input_sha256 == known.source_sha256
    is_as_before = new_digest == known.output_sha256
    if state == "edited":
        if is_as_before or (has_same_input and rules == known.source_rules):
            return "leave_edit"
        cause = f"was edited by hand, and its {'rules have' if has_same_input else 'input has'}"
        raise ArticleError("output_edited", f"{cause} changed since")
    if has_same_input or is_as_before:
        return "write" if state == "current" else "replaced"
    if _is_another_article(occupant, known, document):
        raise ArticleError("output_taken", "holds another article")
    _check_size(known.word_count or 0, document.body.converted.word_count)
    return "replaced"


def has_shrunk(words_before: int, words_now: int) -> bool:
    """Whether a crawl gives much less than another, as behind a paywall."""
    return words_now < words_before / 2 and words_before - words_now >= _FEWEST_WORDS_LOST


def body_in(content: bytes, start: int | None, size: int | None) -> str:
    """The body of an unedited document, or all of it if a template hides where the body is."""
    if start is not None and size is not None:
        content = with_our_line_ends(content)[start : start + size]
    return content.decode(errors="replace")


def _check_size(words_before: int, words_now: int) -> None:
    if has_shrunk(words_before, words_now):
        cause = f"has {words_before:,} words, and its input now gives {words_now:,}"
        raise ArticleError("shrunk_recrawl", cause)


def _is_another_article(occupant: Occupant, known: KnownDocument, document: Document) -> bool:
    ids = {known.article_id, known.address_id}
    if not any(ids) or ids & {document.article_id, document.address_id}:
        return False
    start = known.body_start if occupant.state == "current" else None
    old = signature_of(body_in(occupant.content, start, known.body_bytes))
    new = signature_of(document.body.converted.markdown)
    return not is_same_text(old, new, known.title == document.metadata.title)
