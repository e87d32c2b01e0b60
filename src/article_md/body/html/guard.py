"""Looking at HTML before it is parsed, for the shapes that an HTML5 parser multiplies.

The parser copies each open formatting element into every block, compares each attribute with
all before it, and walks its whole stack for most tags. It cannot be stopped once it has begun.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from article_md.body.html.open_tags import OpenTags
from article_md.body.html.tags import FORMATTING
from article_md.model.errors import ArticleError

MAX_DEPTH = 2000
_MAX_ATTRIBUTES = 200
_MAX_ROOT_TAGS = 10  # each further <html> or <body> adds its attributes to the first
_SPARE_COPIES = 50_000
_SPARE_DEEP_STEPS = 30_000_000
_SMALL_PAGE = 64_000
_SMALL_PAGE_TAGS = 6000
_NOTHING = "</>"  # the parser skips it, and it keeps its neighbours from forming a tag

_SPACE = r"\t\n\f\r "
_ATTRIBUTE = (
    rf"[{_SPACE}/]*+[^{_SPACE}/>][^{_SPACE}/>=]*+"
    rf"""(?:[{_SPACE}]*+=[{_SPACE}]*+(?:"[^"]*+"?|'[^']*+'?|[^{_SPACE}>]*+))?+"""
)
_ATTRIBUTES = re.compile(_ATTRIBUTE)
_TOKEN = re.compile(
    rf"<(?:(/?)([a-zA-Z][^{_SPACE}/>]*+)((?:{_ATTRIBUTE})*+)([{_SPACE}/]*+)>?"
    r"|!--(?:-?>|.*?(?:--!?>|\Z))|[!?/][^>]*+)",
    re.DOTALL,
)
_RAW_TEXT_ENDS = {
    tag: re.compile(rf"</{tag}[{_SPACE}/>]|\Z", re.IGNORECASE)
    for tag in ("iframe", "noembed", "noframes", "script", "style", "textarea", "title", "xmp")
}
_NAMES = "|".join(sorted(FORMATTING))
_INITIALS = "".join(sorted({name[0] for name in FORMATTING}))  # rules most tags out quickly
_REST_AND_TEXT = r"""(?:[^<>"']++|"[^<>"]*+")*+>[^<]*+"""
# A formatting tag whose end tag does not follow within a few inline tags.
_LONG_LIVED = re.compile(
    rf"<(?=[{_INITIALS}])({_NAMES})(?=[{_SPACE}/>])(?!{_REST_AND_TEXT}"
    rf"(?:<(?!\1\b)/?(?:span|img|br|strong|em|b|i|u|a)\b{_REST_AND_TEXT}){{0,6}}?</\1>)"
    rf"(?:{_ATTRIBUTE})*+",
    re.IGNORECASE | re.ASCII,
)

Span = tuple[int, int]


def too_deep() -> ArticleError:
    return ArticleError("too_deep", f"The HTML is nested more than {MAX_DEPTH:,} elements deep")


def affordable(html: str) -> str:
    """The HTML itself, or else the same text without the markup that would multiply."""
    if _is_harmless(html):
        return html
    formatting = _Formatting()
    cuts = list(_scan(html, formatting))
    cuts += formatting.costliest(_SPARE_COPIES + len(html) // 4)
    kept: list[str] = []
    at = 0
    for start, end in sorted(cuts, key=lambda span: (span[0], -span[1])):
        if start >= at:
            kept += (html[at:start], _NOTHING if html[start] == "<" else " ")
            at = end
    return "".join((*kept, html[at:]))


def _is_harmless(html: str) -> bool:
    """A quick look that spares the usual article the scan."""
    tags = html.count("<")
    if len(html) > _SMALL_PAGE or tags > _SMALL_PAGE_TAGS:
        return False
    return tags * sum(_weight(tag[0]) for tag in _LONG_LIVED.finditer(html)) <= _SPARE_COPIES


def _weight(tag: str) -> int:
    """What one copy of an element costs, in nodes."""
    return len(_ATTRIBUTES.findall(tag)) + len(tag) // 100


@dataclass(slots=True)
class _Opened:
    """A formatting element, which may be copied at each tag from `first` to `last`."""

    span: Span
    markup: str
    weight: int
    first: int
    last: int | None = None


class _Formatting:
    """The most copies that the parser could make of the formatting elements seen so far."""

    def __init__(self) -> None:
        self._all: list[_Opened] = []
        self._open = defaultdict[str, list[_Opened]](list)
        self._alike = Counter[str]()
        self._tags = self._weight = self._copies = 0

    def count_tag(self) -> None:
        self._tags += 1
        self._copies += self._weight

    def start(self, tag: str, token: re.Match[str]) -> None:
        opened = _Opened(token.span(), token[0], _weight(token[0]), self._tags)
        self._all.append(opened)
        self._open[tag].append(opened)
        self._alike[opened.markup] += 1
        if self._alike[opened.markup] <= 3:  # the parser remembers three of a kind
            self._weight += opened.weight

    def end(self, tag: str) -> None:
        if self._open[tag]:
            opened = self._open[tag].pop()
            opened.last = self._tags
            if self._alike[opened.markup] <= 3:
                self._weight -= opened.weight
            self._alike[opened.markup] -= 1

    def costliest(self, budget: int) -> Iterator[Span]:
        """The start tags that must go for the rest to fit the budget."""
        if self._copies <= budget:
            return
        for opened in sorted(self._all, key=self._cost):
            budget -= self._cost(opened)
            if budget < 0:
                yield opened.span

    def _cost(self, opened: _Opened) -> int:
        last = self._tags if opened.last is None else opened.last - 1
        return opened.weight * (last - opened.first)


def _scan(html: str, formatting: _Formatting) -> Iterator[Span]:
    """Follow the tags, and yield surplus attributes. The exact depth is judged after parsing."""
    open_tags = OpenTags()
    at = deep_steps = root_tags = 0
    while token := _TOKEN.search(html, at):
        at = token.end()
        if not token[2]:
            continue
        tag = token[2].lower()
        formatting.count_tag()
        if len(open_tags.stack) > MAX_DEPTH:
            deep_steps += len(open_tags.stack)
            if deep_steps > _SPARE_DEEP_STEPS:
                raise too_deep()
        if token[1]:
            if open_tags.end(tag) and tag in FORMATTING:
                formatting.end(tag)
            continue
        if tag in ("html", "body"):
            root_tags += 1
        if tag in ("html", "body") and root_tags > _MAX_ROOT_TAGS and token[3]:
            yield token.span(3)
        elif len(token[3]) > 2 * _MAX_ATTRIBUTES:
            surplus = islice(_ATTRIBUTES.finditer(html, *token.span(3)), _MAX_ATTRIBUTES, None)
            if first := next(surplus, None):
                yield first.start(), token.end(3)
        if tag == "a" and open_tags.end(tag):
            formatting.end(tag)
        if tag in FORMATTING:
            formatting.start(tag, token)
        if tag in _RAW_TEXT_ENDS and not open_tags.is_foreign():
            at = next(_RAW_TEXT_ENDS[tag].finditer(html, at)).start()
        open_tags.start(tag, self_closing=token[4].endswith("/"))
