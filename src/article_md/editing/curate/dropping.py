"""Evidence that a block is not the article's. A word from a list is never enough."""

import re

from article_md.editing.curate import phrases, wording
from article_md.editing.curate.align import LINE, Candidate
from article_md.editing.curate.context import Context
from article_md.editing.curate.keeping import is_linked_sentence
from article_md.editing.curate.pictures import is_file
from article_md.editing.curate.reasons import Reason
from article_md.editing.curate.topic import share_in, stems
from article_md.editing.curate.witness import Witness, fingerprint
from article_md.editing.folding import letters, plain_words
from article_md.editing.metadata.credits import subject_of_biography
from article_md.editing.tidy.header import adds_day, names_author
from article_md.editing.tidy.lines import is_meant_twice

_NOTICE = 400  # sizes are in bytes of letters
_REFRAIN = 200
_COPY = 800  # so much text again, within a few blocks, is a second copy of the article
_READ = 600  # characters
_BUTTON_WORDS = 5
_MOST = 500  # blocks that are searched for a repeat
_ENDINGS = (Reason.COMMENTS, Reason.NEXT_STORY, Reason.PAST_END)
_PLACEHOLDER = re.compile(r"\{\{.*\}\}|\[[a-zA-Z]+(?:_\w+| [\w -]*=.*)\]")
_TRAIL = re.compile(r"[^/>›»]++(?:[/>›»]\s[^/>›»]++){2,}")
_CONTACT = re.compile(r"(?<!\S)\S*(?:@\w|\b(?:twitter|facebook|instagram)\.com/|\bt\.me/)\S*")
_COPYRIGHT = re.compile(r"(?i)\W*(?:copyright\W*\d{4}|(?:copyright )?[©ⓒ])")


def is_past_end(one: Candidate, context: Context) -> bool:
    """Nothing of the article follows its comments, or a story that was loaded under it."""
    return one.place > 0 and context.texts[one.place - 1].dropped in _ENDINGS


def opens_comments(one: Candidate, context: Context) -> bool:
    """The title of the comments or tags, after the article. A link only leads there."""
    if one.place <= context.last or one.size > LINE or one.block.links:
        return False
    below = context.below(one)
    if below and not below.lacking and below.votes:  # a section that happens to be called so
        return False
    return wording.is_phrase(wording.label_of(one.block.text) or one.block.words, phrases.CLOSERS)


def opens_next_story(one: Candidate, context: Context) -> bool:
    """A headline after the article's text, with a byline of its own."""
    is_after, is_h1 = one.place > context.last, one.block.tag == "h1"
    if one.block.kind != "heading" or one.place <= context.first or not (is_after or is_h1):
        return False
    below = context.texts[one.place + 1 : one.place + 3]
    return any(other.size < LINE and wording.credits_someone(other.block) for other in below)


def is_pointer(one: Candidate, context: Context) -> bool:
    """A label such as "Read also", alone or before a headline. One word may be a speaker."""
    block = one.block
    if one.size > _NOTICE:
        return False
    if (label := wording.label_of(block.text)) and wording.is_phrase(label, phrases.POINTERS):
        signs = (len(label) > 1) + bool(one.lacking) + (not wording.ends_sentence(block.text))
        is_title = block.kind == "heading" and label == block.words
        return is_title or one.link_share > 0.5 or signs > 1
    if one.size > LINE or not wording.is_pointer(block.words, is_title=block.kind == "heading"):
        return False
    below = context.below(one)
    if len(block.words) > 1 and wording.is_phrase(block.words, phrases.POINTERS):
        return True
    return not below or not below.is_prose or below.is_lone or below.block.kind == "list"


def is_teaser(one: Candidate, context: Context) -> bool:
    """Headlines under a pointer, or a bare line under other junk. Sentences have a full stop."""
    above, block = context.above(one), one.block
    if not above or above.dropped not in (Reason.POINTER, Reason.LINKS, Reason.APPEAL):
        return False
    if block.kind not in ("paragraph", "list") or block.text.endswith((".", ":", "。", "”", '"')):
        return False
    if above.dropped == Reason.POINTER and above.size < LINE and not above.block.links:
        return bool(one.lacking or block.links) or (one.place >= context.last and not one.is_prose)
    is_bare = block.kind == "paragraph" and not block.markdown.startswith("**")
    return bool(one.lacking) and one.size < LINE and is_bare


def is_links(one: Candidate, context: Context) -> bool:
    """Links to the site's other pages, unless others have them as a part of the text."""
    block, above, below = one.block, context.above(one), context.below(one)
    most_linked = 0.6 if block.kind == "list" or one.place > context.last else 0.8
    if one.link_share <= most_linked or block.kind == "table":
        return False
    is_subheading = block.kind == "heading" and above and below and below.is_prose
    is_text = not one.is_lone and (is_subheading or context.is_introduced(one))
    if is_text or is_linked_sentence(one, context):
        return False
    own_page = f"{context.page.url}#"
    is_own = any(is_file(address) or address.startswith(own_page) for address, _ in block.links)
    return context.links_on_site(one) and not is_own


def is_appeal(one: Candidate, context: Context) -> bool:
    """The page speaks to the reader about itself. If everyone has it, that takes three signs."""
    block = one.block
    if one.size > _NOTICE * (1 + one.is_lone) or block.kind in ("quote", "table", "code"):
        return False
    cues = wording.cues(block.words) - context.topic.words
    if not one.is_prose:
        cues |= phrases.APPEAL_WORDS.intersection(block.words)
    is_paywall = wording.is_paywall_line(block)
    if not (cues or is_paywall) or wording.has_speech(block.text):
        return False
    addresses_reader = not phrases.READER_WORDS.isdisjoint(block.words)
    if not one.lacking:
        has_more = addresses_reader or len(cues) > 1 or block.links or context.names_site(one)
        asks = bool(has_more) and block.kind != "heading" and wording.asks(block.text)
        return asks or (is_paywall and context.is_at_edge(one))
    if one.place < context.first and not phrases.CONSENT_WORDS.isdisjoint(cues):
        return True
    is_outside = not context.first <= one.place <= context.last
    is_dense = len(cues) > one.size // 150 and addresses_reader and one.is_prose
    return is_paywall or (is_dense and (is_outside or len(cues) > 2)) or wording.asks(block.text)


def adds_to_header(one: Candidate, context: Context) -> bool:
    """The opening byline or dateline stays when the header lacks what it says."""
    if one.place > context.first + 2 or one.size > LINE or one.source is not context.consensus.base:
        return False
    if wording.credits_someone(one.block):
        return not names_author(one.block.text, context.page)
    return wording.gives_date(one.block, False) and adds_day(one.block.text, context.page)


def is_header(one: Candidate, context: Context) -> bool:
    """The headline with a label, a byline or a date, above the text or under its standfirst."""
    if one.place > context.first + 2 or one.is_prose:
        return False
    key = letters(one.block.text)
    titles = map(letters, context.page.titles)
    if one.place < context.first and any(len(t) > len(key) / 2 and t in key for t in titles):
        return True
    if one.size > LINE:
        return False
    return wording.credits_someone(one.block) or wording.gives_date(one.block, bool(one.lacking))


def is_standfirst(one: Candidate, context: Context) -> bool:
    """The subtitle above a longer text, where one extraction alone has it."""
    is_above = one.place < context.first and 2 * len(one.block.text) < len(context.agreed_text)
    return is_above and one.is_lone and one.key == fingerprint(context.page.subtitle)


def is_feed_footer(one: Candidate, context: Context) -> bool:
    """A closing line that is the headline and a few words, with a link or the site's name."""
    if one.place < max(context.last - 1, 1) or one.size > _NOTICE:
        return False
    rests = [one.size - len(key) for key in map(fingerprint, context.page.titles) if key in one.key]
    if not rests or not 0 < min(rests) < min(LINE + 10, one.size - 10):
        return False
    is_linked = context.links_on_site(one) or context.names_site(one)
    return is_linked or any(each in " ".join(one.block.words) for each in phrases.FEED_FOOTERS)


def is_repeat(one: Candidate, context: Context) -> bool:
    """Text again. What is short, and repeated by others too, is a refrain or an answer."""
    if not context.is_repeat(one) or one.block.kind in ("code", "table"):
        return False
    above, following = context.texts[one.place - 1], context.texts[one.place : one.place + 6]
    if (
        above.dropped == Reason.REPEAT
        or sum(b.size for b in following if context.is_repeat(b)) > _COPY
    ):
        return True
    if one.block.kind != "paragraph" or is_meant_twice(one.block, above.block):
        return False
    if one.size > (LINE / 2 if above.key == one.key else _REFRAIN):
        return True
    others = [other for other in context.consensus.members if other is not one.source]
    return one.size > LINE and not any(other.witness.repeats(one.key) for other in others)


def is_foreign_list(one: Candidate, context: Context) -> bool:
    """A disputed list of headlines: with thumbnails, or beside the article and unlike it."""
    block, above = one.block, context.above(one)
    if block.kind != "list" or not one.lacking or context.is_introduced(one):
        return False
    has_sentences = ".\n" in block.text
    has_thumbnails = block.tag == "ul" and block.pictures
    if one.is_lone and has_thumbnails and not (has_sentences or block.text.endswith(".")):
        return True
    cohesion = share_in(context.lower_text, stems(block.text[:_READ]))
    if not one.is_lone or context.confirmed[0] < one.place < context.confirmed[-1]:
        return False
    is_part = above and above.is_lone and (above.is_prose or above.block.kind == "heading")
    return cohesion < 0.5 and not (above and is_part and not above.dropped)


def is_control(one: Candidate, context: Context) -> bool:
    """A trail of sections, a template's placeholder, or a label unlike the text below."""
    block = one.block
    if one.size > LINE or block.kind != "paragraph" or block.pictures or "`" in block.markdown:
        return False
    if one.place < min(context.first, 4) and block.markdown.istitle() and block.markdown.isalpha():
        return share_in(context.lower_text, stems(block.text)) == 0
    shape = _TRAIL if context.links_on_site(one) else _PLACEHOLDER
    return shape.fullmatch(block.text) is not None


def is_sign_off(one: Candidate, context: Context) -> bool:
    """A closing line of rights, of the writer's addresses, or of the header's author again."""
    block = one.block
    if one.place < max(context.last - 1, 1) or one.size > 3 * LINE or block.kind != "paragraph":
        return False
    clauses = (each for each in map(plain_words, block.text.split(".")) if each.count(" ") < 4)
    if _COPYRIGHT.match(block.text) or any(p in each for each in clauses for p in phrases.RIGHTS):
        return share_in(context.lower_text.replace(block.text.lower(), ""), stems(block.text)) < 0.5
    rest, addresses = _CONTACT.subn("", block.text)
    is_author = letters(rest) in map(letters, context.page.authors)
    is_signature = is_author or (addresses > 0 and len(letters(rest)) < LINE / 3)
    return is_signature and one.place > context.last and not context.is_introduced(one)


def is_button(one: Candidate, context: Context) -> bool:
    """A few words that are all a link, such as "See the price". Some extraction must lack it."""
    block = one.block
    if block.kind != "paragraph" or one.link_share < 0.9 or not one.lacking or block.pictures:
        return False
    if not 1 < len(block.words) <= _BUTTON_WORDS or any(map(str.isdigit, block.text)):
        return False
    above = context.above(one)
    if "//" in block.text or context.is_introduced(one) or (above and above.block.kind == "quote"):
        return False  # it is a source
    return one.chance < 0.5 or sum(other.key == one.key for other in context.texts[:_MOST]) > 1


def is_biography(one: Candidate, context: Context) -> bool:
    """A closing paragraph that presents the header's author."""
    if one.place < max(context.last - 2, 2) or one.block.kind != "paragraph":
        return False
    name = subject_of_biography(one.block.text)
    return name is not None and names_author(name, context.page)


def is_pull_quote(one: Candidate, context: Context) -> bool:
    """A quotation that stands apart, though a paragraph nearby has its words."""
    is_quote = one.block.kind == "quote"
    is_apart = is_quote or (one.block.kind == "paragraph" and one.block.text[0] in '“„«"')
    if not is_apart or one.size < LINE * 2 / 3 or context.is_introduced(one):
        return False
    near = context.texts[max(one.place - 20, 0) : one.place + 20]
    prose = (b for b in near if b.block.kind == "paragraph" and not b.dropped)
    longer = b"".join(b.key for b in prose if is_quote or b.size > one.size)
    return Witness(longer.lower()).share_of(one.key.lower()) == 1


def is_doubled(one: Candidate, context: Context) -> bool:
    """Either half of an entry that comes twice in a row, such as a live blog's time and text."""
    if not context.is_repeat(one) or context.texts[one.place - 2].dropped:
        return False
    rows = (context.texts[start : start + 4] for start in (one.place - 3, one.place - 2))
    fours = (row for row in rows if len(row) == 4)
    return any((a.key, b.key) == (c.key, d.key) and b.is_prose > a.is_prose for a, b, c, d in fours)
