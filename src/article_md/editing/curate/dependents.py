"""What stands or falls with its neighbours: headings, pictures, captions and rules."""

import re
from itertools import takewhile

from article_md.editing.blocks import pictures_of
from article_md.editing.curate.align import LINE, Candidate
from article_md.editing.curate.context import Context
from article_md.editing.curate.markup import Markup
from article_md.editing.curate.pictures import is_crop_of, is_file, is_icon, picture_key
from article_md.editing.curate.reasons import Reason
from article_md.editing.curate.wording import has_credit

_LONGEST_CAPTION = 300  # of those that the page does not mark; in bytes of letters
_LONGEST_HEADING = 150  # a longer one is a paragraph in large type
_NO_SUBHEADING = 0.2  # the chance under which a heading is a kicker, or the title of a box
_STRAY_MARKS = set(".,:;/|•·")
_CAPTIONED = ("table", "code", "quote")  # these have captions too, above or below


def mark_captions(candidates: list[Candidate], markup: Markup) -> None:
    """Find the captions: by the page's markup, by a credit, or as the lone line under a picture."""
    for place, one in enumerate(candidates):
        if not one.key or one.block.kind in ("table", "code"):
            continue
        one.is_caption = markup.is_caption(one.key)
        if one.is_caption or one.block.kind != "paragraph" or one.size > _LONGEST_CAPTION:
            continue
        if one.lacking or not one.is_prose:
            one.is_caption = has_credit(one.block.text)
        if one.is_lone and place and candidates[place - 1].block.kind == "picture":
            goes_on = any(b.is_prose and b.is_lone for b in candidates[place + 1 : place + 2])
            one.is_caption |= not (goes_on or one.link_share > 0.6 or one.key.isdigit())
    sizes = [one.size for one in candidates if one.is_caption]
    if 2 * sum(sizes) > sum(one.size for one in candidates):  # a slide show, whose text they are
        for one in candidates:
            one.is_caption = False


def is_heading(one: Candidate) -> bool:
    return one.block.kind == "heading" and one.size < _LONGEST_HEADING


def _kept(context: Context) -> list[Candidate]:
    return [one for one in context.candidates if not one.dropped]


def drop_headings(context: Context) -> None:
    """Drop a disputed heading whose text has gone, or which is unlikely to be a subheading."""
    for one in reversed(context.texts):
        below = context.below(one)
        if not (is_heading(one) and one.lacking) or one.dropped:
            continue
        is_amid = context.first < one.place < context.last
        after = below and context.below(below)
        is_emptied = not after or is_heading(after) or one.chance < 0.6 or not is_amid
        if not below or (below.dropped and is_emptied):
            one.dropped = Reason.HEADING
        elif one.chance < _NO_SUBHEADING and one.place < context.first:
            one.dropped = Reason.BEFORE
        elif one.chance < _NO_SUBHEADING and not (below.lacking and below.is_settled):
            one.dropped = Reason.HEADING


def spare_pictures(context: Context) -> None:
    """A picture in one paragraph with a header or a stray line does not go with it."""
    candidates = []
    for one in context.candidates:
        candidates.append(one)
        if one.block.pictures and one.dropped in (Reason.HEADER, Reason.BEFORE, Reason.ASIDE):
            blocks = pictures_of(one.block) if one.link_share < 0.6 else []
            candidates += [
                Candidate(block, one.source, b"", 0, 0, False, (), 0) for block in blocks
            ]
    context.candidates = candidates


def drop_stray_pictures(context: Context) -> None:
    """Drop icons, the thumbnails of teasers, and pictures amid what was dropped."""
    candidates, texts = context.candidates, iter(context.texts)
    above, below = None, next(texts, None)
    for place, one in enumerate(candidates):
        if one is below:
            above, below = one, next(texts, None)
        if one.block.kind != "picture":
            continue
        has_caption = any(other.is_caption for other in candidates[place + 1 : place + 2])
        is_portrait = any(_is_portrait(one, name) for name in context.page.authors)
        is_banner = not all(is_file(address) for address, _ in one.block.links)
        # A gallery's counters and buttons say nothing against its pictures.
        is_gallery = above and (above.dropped == Reason.CONTROL or above.key[:1].isdigit())
        is_under_junk = above and above.dropped and above.place > context.first and not is_gallery
        if is_under_junk and (not below or below.dropped):
            one.dropped = Reason.STRAY_PICTURE
        elif has_caption:
            continue
        elif is_portrait or all(map(is_icon, one.block.pictures)):
            one.dropped = Reason.ICON
        elif (below.dropped == Reason.LINKS and below.is_lone) if below else is_banner:
            one.dropped = Reason.STRAY_PICTURE


def _is_portrait(one: Candidate, name: str) -> bool:
    """Whether its description is the name, with at most two words before it."""
    return re.search(rf'alt="(?:\w+ ){{0,2}}{re.escape(name)}"', one.block.page) is not None


def drop_menu_pictures(context: Context) -> None:
    """Drop a row of pictures above the text, if the starting extraction lacks it."""
    opening = takewhile(lambda one: not one.key, _kept(context))
    row = [one for one in opening if one.source is not context.consensus.base]
    if sum(len(one.block.pictures) for one in row) > 2:
        for one in row:
            one.dropped = Reason.ICON


def drop_repeated_pictures(context: Context) -> None:
    """Drop pictures that come again. The first is often the top image in another size."""
    top_image = context.page.top_image or ""
    shown, is_opening = {picture_key(top_image)}, True
    for one in _kept(context):
        pictures = one.block.pictures
        keys = set(map(picture_key, pictures))
        if one.block.kind == "picture":
            is_top = len(shown) == 1 and all(is_crop_of(p, top_image, is_opening) for p in pictures)
            if is_top or keys <= shown:
                one.dropped = Reason.REPEAT
        is_opening = is_opening and not (one.is_prose and one.size > 200 and not one.is_caption)
        shown |= keys


def drop_stray_captions(context: Context) -> None:
    kept = _kept(context)
    shown: set[bytes] | None = None  # the captions of the picture above, if there is one
    for place, one in enumerate(kept):
        if one.block.pictures or not one.is_caption:
            shown = set() if one.block.pictures else None
        elif shown is not None:
            one.dropped = Reason.REPEAT if one.key in shown else None
            shown.add(one.key)
        elif not any(b.block.kind in _CAPTIONED for b in kept[max(place - 1, 0) : place + 2]):
            one.dropped = Reason.CAPTION


def _is_rule(one: Candidate) -> bool:
    """Whether it is a horizontal rule, or a line of underscores or dashes."""
    return not (one.block.text.strip("_-–— ") or one.block.pictures)


def _leads_in(one: Candidate) -> bool:
    """Whether it is a disputed label, such as "Previous article:"."""
    return one.block.text.endswith(":") and bool(one.lacking) and one.size < LINE / 2


def drop_loose_ends(context: Context) -> None:
    """Drop stray marks, rules that no longer part two things, and a heading at the end."""
    for one in context.candidates:
        if one.block.kind == "paragraph" and one.block.markdown.strip() in _STRAY_MARKS:
            one.dropped = Reason.RULE
    kept = _kept(context)
    while kept and (_is_rule(kept[-1]) or is_heading(kept[-1]) or _leads_in(kept[-1])):
        last = kept.pop()
        last.dropped = Reason.RULE if _is_rule(last) else Reason.HEADING
    for above, one in zip([None, *kept], kept, strict=False):
        if _is_rule(one) and (above is None or _is_rule(above)):
            one.dropped = Reason.RULE


# In this order, since each reads the drops before it.
STEPS = [
    drop_headings,
    spare_pictures,
    drop_stray_pictures,
    drop_menu_pictures,
    drop_repeated_pictures,
    drop_stray_captions,
    drop_loose_ends,
]
