"""Which files of a folder are articles."""

from array import array
from collections.abc import Iterator

from article_md.inputs.naming import name_key
from article_md.model.packing import PACKED_ARTICLE, unpacked_name
from article_md.model.saved_pages import PAGE_ENDING

_BATCH_ENDINGS = (".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz")


def articles_among(files: Iterator[str], batches: list[str], pages: list[str]) -> Iterator[str]:
    """Each `.json`, and each `.json.gz` with no such twin.

    Batches are added to `batches`, and saved pages to `pages`, but for one beside its own article.
    """
    plain = array("q")  # hashes, as a million paths would take 140 MB
    waiting: list[str] = []  # a twin in another letter case may come much later
    for path in files:
        name = path.lower()
        if pages and unpacked_name(path) == PAGE_ENDING.sub(".json", pages[-1]):
            pages.pop()
        if name.endswith(".json"):
            plain.append(hash(name_key(path)))
            if waiting:
                waiting.append(path)
            else:
                yield path
        elif name.endswith(PACKED_ARTICLE):
            waiting.append(path)
        elif name.endswith(_BATCH_ENDINGS):
            batches.append(path)
        elif PAGE_ENDING.search(name):
            pages.append(path)
    twins = set(plain) if waiting else set()
    for path in waiting:
        unpacked = unpacked_name(path)
        if unpacked == path or hash(name_key(unpacked)) not in twins:
            yield path
