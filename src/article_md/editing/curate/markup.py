"""What the page's own tags and class names say, where an extractor has kept them."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from article_md.body.rules import BodyRules
from article_md.editing.curate.witness import Witness, fingerprint
from article_md.editing.tidy import Tidier

_CAPTION = re.compile(r"caption|credit|legend|bildunterschrift|didascalia")
_FURNITURE = re.compile(
    r"related|relacionad|newsletter|subscri|promo|share|sharing|comment(?!ary)|cookie|consent"
    r"|breadcrumb|byline|author-?(?:bio|box|info|desc)|disclaimer|donat|signup|advert"
)
_FURNITURE_TAGS = ("nav", "footer", "form")
_MARKED = "figcaption,nav,footer,form,[class]"
_LONGEST_PART = 1000  # characters; anything longer may hold the article itself
_MOST_PARTS = 200  # reading nested ones is not linear
_MOST_READ = 50_000  # bytes of the page's text


class Markup:
    """The text that a page marks as captions, and as things around the article.

    A conversion that uses `tidier` fills it in, so that the page is parsed only once.
    """

    def __init__(self) -> None:
        self._parts: dict[str, Witness] = {}
        self._whole = b""

    def tidier(self, rules: BodyRules) -> Tidier:
        return Tidier(rules, self._read)

    def _read(self, body: LexborNode) -> None:
        roles = ((node, _role(node.tag, node.attrs.sget("class"))) for node in body.css(_MARKED))
        marked = [(node, role) for node, role in roles if role][:_MOST_PARTS]
        texts: dict[str, str] = {}
        for node, role in marked:
            if len(text := node.text()) < _LONGEST_PART:
                texts[role] = texts.get(role, "") + text
        self._parts = {role: Witness(fingerprint(text)) for role, text in texts.items()}
        self._whole = fingerprint(body.text()[:_MOST_READ]) if texts else b""

    def is_caption(self, key: bytes) -> bool:
        return self._is_only_in("caption", key)

    def is_furniture(self, key: bytes) -> bool:
        return self._is_only_in("furniture", key)

    def _is_only_in(self, role: str, key: bytes) -> bool:
        """Whether the text stands only in these elements. A caption may quote the article."""
        parts = self._parts.get(role)
        if not (parts and len(key) <= 2 * len(parts.key) and parts.has(key)):
            return False
        return self._whole.count(key) <= parts.key.count(key)


@lru_cache(maxsize=512)  # a page uses the same few classes throughout
def _role(tag: str | None, classes: str) -> str | None:
    names = classes.lower()
    if tag == "figcaption" or (_CAPTION.search(names) and tag != "figure"):
        return "caption"
    if tag in _FURNITURE_TAGS or _FURNITURE.search(names):
        return "furniture"
    return None
