"""Whether the same letters are bold, italic and linked to the same places."""

import html
from collections.abc import Callable
from urllib.parse import unquote

from article_md.body.outline.spans import Gaps, Span, is_own_address

_EMPHASIS = {"strong": "bold", "b": "bold", "em": "italic", "i": "italic"}

# From where, to where, and the kind of emphasis or the target of the link.
_Run = tuple[int, int, str]
Resolve = Callable[[str], str | None]


def same_emphasis(source: list[Span], shown: list[Span]) -> bool:
    before, after = _emphasis(source), _emphasis(shown)
    return before == after or all(
        _merged([run for run in before if run[2] == kind])
        == _merged([run for run in after if run[2] == kind])
        for kind in ("bold", "italic")
    )


def same_links(source: list[Span], shown: list[Span], resolve: Resolve) -> bool:
    """`resolve` gives the target that a source link should have, or None if it becomes text."""
    links, shown_links = _hrefs(source), _hrefs(shown)
    kept = {href for href in shown_links.values() if href.startswith(("https://", "http://"))}
    # Most links come through to the letter, which is far quicker to see.
    if (
        _runs(links) == _runs(shown_links)
        and kept.issuperset(links.values())
        and not _has_image(source)
    ):
        return True
    targets = _targets(links, lambda href: href if href in kept else resolve(href))
    shown_targets = _targets(shown_links, str)
    before, after = _runs(targets), _runs(shown_targets)
    if before != after:
        linked = Gaps(run[:2] for run in before)
        after = [
            (link.start, link.end, target)
            for link, target in shown_targets.items()
            if linked.touch(link.start, link.end) or not _was_bare(link)
        ]
        if _merged(before) != _merged(after):
            return False
    images = _image_links(source, targets)
    return not images or all(
        images.get(address, target) == target
        for address, target in _image_links(shown, shown_targets).items()
    )


def _emphasis(spans: list[Span]) -> list[_Run]:
    return [(span.start, span.end, _EMPHASIS[span.tag]) for span in spans if span.tag in _EMPHASIS]


def _was_bare(link: Span) -> bool:
    return is_own_address(html.escape(link.attributes.get("href") or ""), link.opening_text)


def _hrefs(spans: list[Span]) -> dict[Span, str]:
    return {span: span.attributes.get("href") or "" for span in spans if span.tag == "a"}


def _runs(links: dict[Span, str]) -> list[_Run]:
    return [(link.start, link.end, target) for link, target in links.items()]


def _has_image(spans: list[Span]) -> bool:
    return "img" in [span.tag for span in spans]


def _targets(hrefs: dict[Span, str], resolve: Resolve) -> dict[Span, str]:
    """The live links. Writer and renderer may both percent-encode a target."""
    return {link: unquote(target) for link, href in hrefs.items() if (target := resolve(href))}


def _image_links(spans: list[Span], targets: dict[Span, str]) -> dict[str, str]:
    """Where each image leads, if anywhere. Only the first use of an address is shown."""
    if not _has_image(spans):
        return {}
    leads: dict[Span | None, str] = {None: ""}
    images: dict[str, str] = {}
    for span in spans:
        leads[span] = targets.get(span) or leads[span.parent]
        if span.tag == "img":
            images.setdefault(unquote(span.attributes.get("src") or ""), leads[span])
    return images


def _merged(nested: list[_Run]) -> list[_Run]:
    """Runs that do not overlap: the innermost wins, and equal neighbours are one."""
    runs: list[_Run] = []
    around: list[_Run] = []
    at = 0

    def extend(end: int, value: str) -> None:
        nonlocal at
        if end > at:
            start = runs.pop()[0] if runs and runs[-1][1:] == (at, value) else at
            runs.append((start, end, value))
            at = end

    for run in nested:
        while around and around[-1][1] <= run[0]:
            extend(*around.pop()[1:])
        if around:
            extend(run[0], around[-1][2])
        at = run[0]
        around.append(run)
    while around:
        extend(*around.pop()[1:])
    return runs
