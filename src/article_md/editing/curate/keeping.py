"""Evidence that a block is the article's."""

import re
from unicodedata import normalize

from article_md.editing.curate import wording
from article_md.editing.curate.align import LINE, Candidate
from article_md.editing.curate.context import Context
from article_md.editing.curate.reasons import Reason
from article_md.editing.curate.topic import share_in, stems

_NOTE_MARK = re.compile(r"[\[(^]{0,2}([1-9]\d?\b|[*†‡¹²³⁴⁵⁶⁷⁸⁹])")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_CAPITALISED = re.compile(r"[^\W\d_a-z]\w{3,}")
_QUOTES = tuple("\"'“„«‘—–")
_FAR_SHORTER = 0.6
_FIGURES = b"0123456789"


def is_running_text(one: Candidate, context: Context) -> bool:
    """Agreed prose well inside the article, with nothing odd about it. Most blocks end here."""
    if one.lacking or not one.is_prose or context.is_at_edge(one) or context.is_repeat(one):
        return False
    if context.texts[one.place - 1].dropped:
        return False
    return one.size > 4 * LINE or not (one.block.links or wording.is_call(one.block.text))


def is_note(one: Candidate, context: Context) -> bool:
    """A correction, an update or an editor's note."""
    return one.is_prose and wording.opens_note(one.block)


def is_footnote(one: Candidate, context: Context) -> bool:
    """Text after the article that opens with a mark which the article has."""
    if one.place <= context.last:
        return False
    text = one.block.markdown if one.block.tag == "ol" else one.block.text
    if one.block.tag == "ul" and one.link_share < 0.6:  # without numbers, it needs a mark an item
        text = f"{one.block.page.count('<li')} {text}"
    if not (start := _NOTE_MARK.match(text)):
        return False
    sign = normalize("NFKC", start[1])
    if not sign.isdecimal():  # in Markdown, an asterisk may be emphasis
        return re.search(rf"[\w.,]{re.escape(sign)}", context.agreed_text) is not None
    use = rf"(?:\[\^?|\(|<sup>){sign}[\\\])<]|[^\W\d]{{4}}\.{sign}\s|{sign.translate(_RAISED)}"
    return re.search(use, context.core_markdown) is not None


def is_agreed(one: Candidate, context: Context) -> bool:
    """Every extraction of the story has it. With only one, that holds for its core.

    The core goes on through the plain sentences, however short, that follow it.
    """
    if one.lacking:
        return False
    if one.votes > 0 or context.first <= one.place <= context.last:
        return True
    above = context.above(one)
    follows_on = one.place > context.last and above and above.is_settled and not above.dropped
    is_sentence = one.block.kind == "paragraph" and wording.ends_sentence(one.block.text)
    return bool(follows_on) and is_sentence and _is_plain(one, context)


def is_linked_sentence(one: Candidate, context: Context) -> bool:
    """A whole sentence that is a link, if it is amid the text or another extraction has it."""
    is_amid = context.first < one.place < context.last
    if one.block.kind != "paragraph" or one.link_share <= 0.6 or (one.is_lone and not is_amid):
        return False
    beside = (context.above(one), context.below(one))
    is_only_links = one.size * (1 - one.link_share) < LINE / 2
    if is_only_links and not is_amid and any(b and b.link_share > 0.6 for b in beside):
        return False  # a row of headlines
    return one.size > LINE / 2 and one.block.text.rstrip('”"»').endswith((".", "。"))


def is_structure(one: Candidate, context: Context) -> bool:
    """Extractors often miss a table, code or a list amid the text, or what it leads up to."""
    kind = one.block.kind
    if kind not in ("table", "code", "list", "quote") or one.link_share > 0.6:
        return False
    if context.is_introduced(one) and not context.texts[one.place - 1].is_lone:
        return True
    is_plain = kind != "quote" and not context.markup.is_furniture(one.key)
    is_amid = context.confirmed[0] < one.place < context.confirmed[-1]
    return is_plain and is_amid and context.texts[one.place - 1].dropped in (None, Reason.LINKS)


def is_in_series(one: Candidate, context: Context) -> bool:
    """A line like others that head the article's paragraphs, such as a live blog's times."""
    below = context.below(one)
    if one.size > LINE / 3 or not below or not below.is_prose or one.place > context.last:
        return False
    shape = one.key.translate(None, _FIGURES)
    alike = {
        other.key
        for other in context.texts[one.place : one.place + 20]
        if other.size == one.size and other.key.translate(None, _FIGURES) == shape
    }
    return len(alike) > 2


def carries_on(one: Candidate, context: Context) -> bool:
    """A paragraph beside the agreed text that quotes someone, or has its people or its words."""
    text = one.block.text
    is_quotation = text.startswith(_QUOTES)
    if one.block.kind != "paragraph" or not wording.ends_sentence(text):
        return False
    if not context.first - 2 <= one.place <= context.last + 2 or "trafilatura" in one.lacking:
        return False
    between = (
        context.texts[one.place + 1 : context.first] + context.texts[context.last + 1 : one.place]
    )
    if any(other.dropped or not other.is_prose for other in between):
        return False
    if not (_is_plain(one, context) and (one.is_prose or is_quotation)):
        return False
    names = (name for name in _CAPITALISED.findall(text) if name[0].isupper())
    # A name is not written in lower case, as the first word of a sentence elsewhere is.
    agreed = context.agreed_text
    has_name = any(name in agreed and name.lower() not in agreed for name in names if len(name) > 4)
    return has_name or is_quotation or share_in(context.lower_text, stems(text)) >= 0.4


def outlasts_others(one: Candidate, context: Context) -> bool:
    """Prose that goes on from the text where the extractions that lack it stopped, far too soon."""
    above = context.above(one)
    if not (above and above.is_settled and above.is_prose and not above.dropped):
        return False
    if not one.is_prose or one.block.kind != "paragraph" or not _is_plain(one, context):
        return False
    lacking = (other for other in context.consensus.members if other.name in one.lacking)
    return all(other.size < _FAR_SHORTER * one.source.size for other in lacking)


def _is_plain(one: Candidate, context: Context) -> bool:
    """Whether nothing in it hints at a teaser or at the site's own business."""
    if one.link_share > 0.2 or one.block.text.endswith(("…", "...", "]")):
        return False
    return not (context.names_site(one) or wording.cues(one.block.words))
