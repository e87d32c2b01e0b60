"""What only HTML says of a picture: its declared size, and the addresses that a script loads."""

import re

from selectolax.lexbor import LexborNode

from article_md.body.html.images import image_source
from article_md.body.rules import BodyRules
from article_md.editing.tidy.nodes import style_of
from article_md.editing.tidy.pictures import Pictures
from article_md.model.addresses import web_address

_EMOJI = re.compile(r"[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff\u200d\ufe0f]+")
_NO_SIZE = ("0", "1", "0px", "1px")


def tidy_pictures(body: LexborNode, rules: BodyRules, pictures: Pictures) -> None:
    for image in body.css("img, amp-img"):
        if _EMOJI.fullmatch(sign := image.attrs.sget("alt")):
            image.replace_with(sign)
            rules.warnings.append("tidy_emoji")
            continue
        written = image.attrs.sget("src")
        source = image_source(image)
        if source == written or not web_address(source):
            source = _resolve(image, source, rules, pictures)
        # A stand-in is often one pixel large, and the picture that replaces it is not.
        if source == written and _is_pixel(image):
            image.attrs["src"] = ""  # so that it is counted as dropped
            rules.warnings.append("tidy_tracking_pixel")


def _resolve(image: LexborNode, source: str, rules: BodyRules, pictures: Pictures) -> str:
    """Make a relative address the image's `src`, if it is better than the `source` found."""
    relative = image_source(
        image, lambda address: web_address(address) or pictures.resolved(address)
    )
    if relative == source or not (address := pictures.resolved(relative)):
        return source
    image.attrs["src"] = address
    rules.warnings.append("tidy_image_address")
    return address


def _is_pixel(image: LexborNode) -> bool:
    style = style_of(image)
    sides = [style.get(side) or image.attrs.sget(side).strip() for side in ("width", "height")]
    # Some frameworks declare no size for a real picture, which then has a text or other sizes.
    if image.attrs.sget("srcset") or (image.attrs.sget("alt") and sides == ["0", "0"]):
        return False
    return any(sides) and all(side in _NO_SIZE for side in sides if side)
