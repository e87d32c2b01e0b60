"""Signs that a curated body is not the whole of the right article."""

from article_md.editing.curate.blocks import Block
from article_md.editing.curate.topic import Topic
from article_md.editing.curate.wording import mentions_paywall

_TEASER = 1000  # bytes of letters, or about 200 words
_STUB = 150
_LONGEST_NOTICE = 400


def find_doubt(kept: list[Block], dropped: list[Block], topic: Topic) -> str | None:
    texts = [block for block in kept if block.key]
    text = "\n".join(block.text for block in texts)
    size = sum(block.size for block in texts)
    if not texts or topic.is_notice(text):
        return "it reads like a paywall or consent notice"
    if topic.is_missing_from(text):
        return "it has almost none of the headline's words"
    if size < _TEASER:
        if text.rstrip("])").endswith(("…", "...")):
            return "it is short, and breaks off"
        notices = (block for block in (texts[-1], *dropped) if block.size < _LONGEST_NOTICE)
        if any(mentions_paywall(block.text) for block in notices):
            return "it is short, and the page asks for a subscription"
    if size < _STUB:
        return "it is hardly more than a sentence"
    return None
