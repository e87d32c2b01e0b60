"""Embedded players, which become links to what they play."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from article_md.body.rules import BodyRules
from article_md.model.addresses import web_address

# These name a video by its id on some service, so they seldom hold an address.
_AMP_SERVICES = (
    *("3q-player", "brid-player", "brightcove", "dailymotion", "ima-video", "jwplayer"),
    *("kaltura-player", "ooyala-player", "soundcloud", "vimeo", "wistia-player", "youtube"),
)
PLAYERS = (
    *("iframe", "embed", "video", "audio", "object"),
    *(f"amp-{name}" for name in ("iframe", "video", "video-iframe", "audio", *_AMP_SERVICES)),
)
_LAZY_SOURCE = re.compile(r"(?!.*(?:poster|thumb|image|img)).+src(?:-.*)?|data-(?:url|original)")


def link_players(body: LexborNode, rules: BodyRules) -> None:
    linked = {rules.link(link.attrs.sget("href")) for link in body.css("a")}
    replaced: set[int] = set()
    for player in body.css(",".join(PLAYERS)):
        if player.mem_id in replaced:
            continue
        parts = player.css("*")
        replaced.update(part.mem_id for part in parts)
        address = next(filter(None, (_address(source, rules) for source in _sources(parts))), None)
        if not address:
            rules.warnings.append("content_dropped")
        elif address not in linked:
            linked.add(address)
            player.insert_before(_paragraph_linking(address, body))
        player.decompose(recursive=False)


def _sources(parts: list[LexborNode]) -> Iterator[str]:
    """What may be the player's address, the likeliest first."""
    holders = [part.attributes for part in parts if part.tag in (*PLAYERS, "source")]
    # Beside data-src, any src is a stand-in.
    for name in ("data-src", "data-lazy-src", "src", "data"):
        yield from (holder.get(name) or "" for holder in holders)
    for holder in holders:
        yield from (
            value or "" for name, value in holder.items() if _LAZY_SOURCE.fullmatch(name[:60])
        )


def _address(source: str, rules: BodyRules) -> str | None:
    address = rules.link(source) if source.startswith("//") else source
    return web_address(address or "")


def _paragraph_linking(address: str, body: LexborNode) -> LexborNode:
    link, paragraph = body.parser.create_node("a"), body.parser.create_node("p")
    link.attrs["href"] = address
    link.insert_child(address)
    paragraph.insert_child(link)
    return paragraph
