"""What links resolve against, and how often their addresses may be written out."""

from selectolax.lexbor import LexborNode

from article_md.addresses import web_address
from article_md.body.html.parse import source_size
from article_md.body.html.tags import BLOCKS
from article_md.body.rules import Rules

_SPARE_CHARACTERS = 100_000
_MAX_GROWTH = 6


def adopt_base(body: LexborNode, rules: Rules) -> None:
    """The first `<base>` with an address counts, if that leads to a web page."""
    for base in body.parser.tags("base"):
        if "href" in base.attrs:
            rules.base = web_address(rules.link(base.attrs.sget("href")) or "")
            return


def limit_links(body: LexborNode, rules: Rules) -> None:
    """Turn links into text once their addresses come to many times the size of the page.

    Markdown repeats a link's address in each block that it covers, and the base in each link.
    """
    budget = _SPARE_CHARACTERS + _MAX_GROWTH * source_size(body)
    base_size = len(rules.base or rules.page.url)
    for link in body.css("a[href]"):
        attributes = link.attrs
        href = attributes.sget("href")
        size = len(href) + len(attributes.sget("title"))
        if not href.startswith(("https://", "http://")):
            size += base_size
        if budget >= 0:
            budget -= size * _pieces(link)
        if budget < 0:
            del attributes["href"]
    if budget < 0:
        rules.warnings.append("plain_conversion")


def _pieces(link: LexborNode) -> int:
    """About how many Markdown links it becomes."""
    child = link.first_child
    if child is None or (child.is_text_node and child.next is None):
        return 1
    return 1 + sum(node.tag in BLOCKS or node.tag == "br" for node in link.traverse())
