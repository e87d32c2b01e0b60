"""Tracking parameters in the links of finished Markdown."""

import re
from dataclasses import replace

from article_md.body.selfcheck import shown_text
from article_md.gfm.edits import Edit, apply_edits, events
from article_md.gfm.escape import destination
from article_md.model.body import Body
from article_md.model.tracking import without_tracking

_QUERY = re.compile(r"\?[^\s)>]++")


def untrack_links(body: Body) -> Body:
    markdown = _untracked(body.converted.markdown)
    if markdown == body.converted.markdown:
        return body
    converted = replace(body.converted, markdown=markdown, text=shown_text(markdown))
    return replace(body, converted=converted, warnings=(*body.warnings, "tidy_link_tracking"))


def _untracked(markdown: str) -> str:
    """A label that spells the address changes with it. Code and plain text stay as written."""
    if all(without_tracking(query) == query for query in _QUERY.findall(markdown)):
        return markdown
    data = markdown.encode()
    edits: list[Edit] = []
    for event, span in events(data):
        tag = event.get("Start") if isinstance(event, dict) else None
        if not isinstance(tag, dict) or "Link" not in tag:
            continue
        address = tag["Link"]["dest_url"]
        clean = without_tracking(address)
        if clean != address and address.lower().startswith("http"):
            link = data[span["start"] : span["end"]].decode()
            if address in link:
                link = link.replace(address, clean)
            else:
                link = link.replace(destination(address), destination(clean))
            edits.append((span["start"], span["end"], link.encode()))
    return apply_edits(data, edits).decode()
