"""What a run may replace or delete. Every write and every deletion, in every mode, asks here.

| At a document's name stands     | A run may replace it         | and delete it         |
|---------------------------------|------------------------------|-----------------------|
| nothing, or an empty file       | yes                          | yes                   |
| the document that we wrote      | unless text would be lost    | yes                   |
| that document, edited           | no                           | only for a takedown   |
| a file that we do not know      | if it is of the same address | never                 |

`--overwrite` lifts all of it.
"""

from hashlib import sha256
from typing import Literal, NamedTuple

from article_md.archive.signature import is_same_text, signature_of
from article_md.document.layout import is_document_of
from article_md.model.document import Document
from article_md.model.errors import ArticleError
from article_md.model.text import count_words

State = Literal["absent", "ours", "edited", "unknown"]

_FEWEST_WORDS_LOST = 50


class KnownDocument(NamedTuple):
    """The catalog's columns for the document that we last wrote at a name."""

    output_sha256: str
    source_sha256: str | None
    title: str | None
    article_id: str | None
    address_id: str | None
    word_count: int | None
    body_start: int | None
    body_bytes: int | None


def state_of(content: bytes, our_sha256: str | None) -> State:
    """What stands at a document's name, given the digest of what we wrote there."""
    if not content.strip():
        return "absent"
    if not our_sha256:
        return "unknown"
    return "ours" if sha256(content).hexdigest() == our_sha256 else "edited"


def may_delete(state: State, reason: str, overwrite: bool) -> bool:
    if state == "edited":
        return overwrite or reason == "excluded"
    return state != "unknown"


def may_replace(
    content: bytes,
    known: KnownDocument | None,
    document: Document,
    input_sha256: str,
    overwrite: bool = False,
) -> bool:
    """Whether the document may take the place of this content. False leaves an edit standing.

    Raises:
        ArticleError: It may not, and the entry fails.
    """
    state = state_of(content, known.output_sha256 if known else None)
    data = document.markdown.encode()
    if overwrite or state == "absent" or content == data:
        return True
    if known is None:
        old = content.decode(errors="replace")
        if not is_document_of(old, document):
            raise ArticleError("output_taken", "holds something other than this article")
        _check_size(count_words(old), count_words(document.markdown))
        return True
    if input_sha256 == known.source_sha256 or sha256(data).hexdigest() == known.output_sha256:
        return state == "ours"  # at most the options have changed
    if state == "edited":
        raise ArticleError("output_edited", "was edited by hand, and its input has changed since")
    if _is_another_article(content, known, document):
        raise ArticleError("output_taken", "holds another article")
    _check_size(known.word_count or 0, document.body.converted.word_count)
    return True


def has_shrunk(words_before: int, words_now: int) -> bool:
    """Whether a crawl gives much less than another, as behind a paywall."""
    return words_now < words_before / 2 and words_before - words_now >= _FEWEST_WORDS_LOST


def body_in(content: bytes, start: int | None, size: int | None) -> str:
    """The body of an unedited document, or all of it if a template hides where the body is."""
    if start is not None and size is not None:
        content = content[start : start + size]
    return content.decode(errors="replace")


def _check_size(words_before: int, words_now: int) -> None:
    if has_shrunk(words_before, words_now):
        cause = f"has {words_before:,} words, and its input now gives {words_now:,}"
        raise ArticleError("shrunk_recrawl", cause)


def _is_another_article(content: bytes, known: KnownDocument, document: Document) -> bool:
    ids = {known.article_id, known.address_id}
    if not any(ids) or ids & {document.article_id, document.address_id}:
        return False
    old = signature_of(body_in(content, known.body_start, known.body_bytes))
    new = signature_of(document.body.converted.markdown)
    return not is_same_text(old, new, known.title == document.metadata.title)
