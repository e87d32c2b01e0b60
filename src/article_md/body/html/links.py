"""What links resolve against, and how often their addresses may be written out."""

from selectolax.lexbor import LexborNode

from article_md.body.html.code import CODE_TAGS
from article_md.body.html.parse import source_size
from article_md.body.html.players import PLAYERS
from article_md.body.html.tags import BLOCKS
from article_md.body.rules import BodyRules
from article_md.model.addresses import encode, is_followable, link_target, web_address

_SPARE_CHARACTERS = 100_000
_MAX_GROWTH = 6
_STARTS_A_PIECE = {"a", "br", "img", "amp-img", *BLOCKS, *CODE_TAGS, *PLAYERS}


def adopt_base(body: LexborNode, rules: BodyRules) -> None:
    """The first `<base>` with an address counts, if that leads to a web page."""
    for base in body.parser.tags("base"):
        if "href" in base.attrs:
            rules.base = web_address(link_target(base.attrs.sget("href"), rules.page.url) or "")
            return


def limit_links(body: LexborNode, rules: BodyRules) -> None:
    """Turn links into text once their addresses come to many times the size of the page.

    Markdown repeats a link's address in each block that it covers, and the base in each link.
    """
    budget = _SPARE_CHARACTERS + _MAX_GROWTH * source_size(body)
    for link in body.parser.tags("a"):
        attributes = link.attributes
        if "href" not in attributes:
            continue
        if budget >= 0:
            size = _address_size(attributes["href"] or "", rules)
            budget -= _cost(link, size + len(attributes.get("title") or ""))
        if budget < 0:
            del link.attrs["href"]
    if budget < 0:
        rules.warnings.append("plain_conversion")


def _address_size(href: str, rules: BodyRules) -> int:
    if rules.link(href) == href:
        return len(href)
    href = encode(href)
    return len(href) if is_followable(href) else len(href) + len(rules.base or rules.page.url)


def _cost(link: LexborNode, size: int) -> int:
    """About how many characters the link becomes, if its address and title have this size."""
    child = link.first_child
    if child is None or (child.is_text_node and child.next is None):
        return size
    return sum(size if node.tag in _STARTS_A_PIECE else 1 for node in link.traverse())
