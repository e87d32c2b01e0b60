"""What the page's own tags and class names say, where an extractor has kept them."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from article_md.body.html.parse import parse, parse_affordable
from article_md.editing.curate.witness import Witness, fingerprint
from article_md.model.errors import ArticleError

_CAPTION = re.compile(r"caption|credit|legend|bildunterschrift|didascalia")
_FURNITURE = re.compile(
    r"related|relacionad|newsletter|subscri|promo|share|sharing|comment(?!ary)|cookie|consent"
    r"|breadcrumb|byline|author-?(?:bio|box|info|desc)|disclaimer|donat|signup|advert"
)
_FURNITURE_TAGS = ("nav", "footer", "form")
_MARKED = "figcaption,nav,footer,form,[class]"
_MARKING_TAG = re.compile(r"<(?:figcaption|nav|footer|form)")
_CLASS = re.compile(r"""class=["']?([^"'<>]*)""")
_LONGEST_PART = 1000  # characters; anything longer may hold the article itself
_MOST_PARTS = 200  # reading nested ones is not linear


class Markup:
    """The text that a page marks as captions, and as things around the article.

    A page that a conversion has found affordable is spared a second look by the parser's guard.
    """

    def __init__(self, html: str, is_affordable: bool) -> None:
        captions: list[str] = []
        furniture: list[str] = []
        body = _parsed(html, is_affordable) if _may_have_marks(html) else None
        nodes = body.css(_MARKED) if body else []
        marked = [
            (node, role) for node in nodes if (role := _role(node.tag, node.attrs.sget("class")))
        ]
        found = []
        for node, role in marked[:_MOST_PARTS]:
            if len(text := node.text()) < _LONGEST_PART:
                (captions if role == "caption" else furniture).append(text)
                found.append(node)
        for node in reversed(found):
            node.decompose()
        self._captions = Witness(fingerprint("".join(captions)))
        self._furniture = Witness(fingerprint("".join(furniture)))
        self._rest = Witness(fingerprint(body.text()) if body and found else b"")

    def is_caption(self, key: bytes) -> bool:
        return self._is_only_in(self._captions, key)

    def is_furniture(self, key: bytes) -> bool:
        return self._is_only_in(self._furniture, key)

    def _is_only_in(self, parts: Witness, key: bytes) -> bool:
        """A caption may quote the article, which stays the article."""
        return len(key) <= 2 * len(parts.key) and parts.has(key) and not self._rest.has(key)


def _may_have_marks(html: str) -> bool:
    """A quick look, which saves parsing many pages."""
    if _MARKING_TAG.search(html):
        return True
    names = " ".join(set(_CLASS.findall(html))).lower()
    return bool(_CAPTION.search(names) or _FURNITURE.search(names))


def _parsed(html: str, is_affordable: bool) -> LexborNode | None:
    try:
        return parse_affordable(html) if is_affordable else parse(html)
    except ArticleError:
        return None


@lru_cache(maxsize=128)  # a page uses the same few classes throughout
def _role(tag: str | None, classes: str) -> str | None:
    names = classes.lower()
    if tag == "figcaption" or (_CAPTION.search(names) and tag != "figure"):
        return "caption"
    if tag in _FURNITURE_TAGS or _FURNITURE.search(names):
        return "furniture"
    return None
