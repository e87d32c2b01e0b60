"""The `drop` rule: paragraphs that go, known by their opening words."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from article_md.body.choose import BlockChange, Body
from article_md.body.selfcheck import shown_text
from article_md.gfm.edits import apply_edits, events
from article_md.model.errors import ArticleError
from article_md.model.text import count_words, is_visible, title_key

_LINE_ENDS = re.compile(rb"\n*")


@dataclass
class _Block:
    start: int
    end: int
    text: str = ""
    pictures: int = 0
    paragraphs: int = 0


def drop_paragraphs(body: Body, openings: tuple[str, ...]) -> Body:
    data = body.converted.markdown.encode()
    keys = [key for key in map(title_key, openings) if key]
    dropped = [block for block in _paragraphs(data) if _opens_with(block.text, keys)]
    if not dropped:
        return body

    edits = [(block.start, _after_gap(data, block.end), b"") for block in dropped]
    markdown = apply_edits(data, edits).decode().rstrip("\n")
    text, pictures = shown_text(markdown), sum(block.pictures for block in dropped)
    converted = replace(
        body.converted,
        markdown=markdown,
        text=text,
        word_count=count_words(text),
        images_kept=body.converted.images_kept - pictures,
        images_dropped=body.converted.images_dropped + pictures,
    )
    if not is_visible(text) and not converted.images_kept:
        raise ArticleError("empty_body", "The site's drop rule removes every paragraph")
    changes = [BlockChange(False, body.extractor, block.text, "a site rule") for block in dropped]
    return replace(
        body,
        converted=converted,
        warnings=(*body.warnings, "site_rule_dropped"),
        blocks_dropped=body.blocks_dropped + len(dropped),
        changes=(*body.changes, *changes),
    )


def _after_gap(data: bytes, end: int) -> int:
    gap = _LINE_ENDS.match(data, end)
    return gap.end() if gap else end


def _paragraphs(data: bytes) -> Iterator[_Block]:
    """The body's own paragraphs, and its quotes of just one."""
    block, depth, in_pictures = _Block(0, 0), 0, 0
    for event, span in events(data):
        if "Start" in event:
            if not depth:
                block = _Block(data.rfind(b"\n", 0, span["start"]) + 1, span["end"])
            depth += 1
            block.paragraphs += event["Start"] == "Paragraph"
            if "Image" in event["Start"]:
                block.pictures += 1
                in_pictures += 1
        elif "End" in event:
            depth -= 1
            in_pictures -= event["End"] == "Image"
            is_prose = event["End"] == "Paragraph" or "BlockQuote" in event["End"]
            if not depth and is_prose and block.paragraphs == 1:
                yield block
        elif event in ("SoftBreak", "HardBreak"):
            block.text += " "
        elif isinstance(event, dict) and not in_pictures:
            block.text += event.get("Text") or event.get("Code") or ""


def _opens_with(text: str, keys: list[str]) -> bool:
    """A key must end where a word does: "Ad" does not open "Adults"."""
    start = text[: 4 * max(map(len, keys), default=0) + 8]
    start_key = title_key(start)
    for key in filter(start_key.startswith, keys):
        end = next(n for n in range(len(start) + 1) if len(title_key(start[:n])) >= len(key))
        if not (_is_in_word(start[end - 1]) and _is_in_word(start[end : end + 1])):
            return True
    return False


def _is_in_word(character: str) -> bool:
    """Scripts with no letter case may have no spaces either, so any letter may end a word."""
    return bool(character) and unicodedata.category(character) in ("Ll", "Lu", "Nd")
