"""`article-md history`: an article's versions, and the words that changed between them."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from datetime import datetime

from article_md.archive.rows import Row
from article_md.model.errors import RunError
from article_md.model.text import printable
from article_md.views.changes import changed_words
from article_md.views.history import versions_of
from article_md_cli.reading import open_for_reading

_STANDING = {
    "live": "live",
    "withdrawn": "on disk for its edit, but not exported",
    "replaced": "replaced by a later crawl",
    "superseded": "superseded by another crawl",
    "held_back": "held back",
    "overwritten": "replaced with --overwrite",
    "taken_over": "found in the folder, and replaced",
}


def main(arguments: Namespace) -> int:
    versions = versions_of(open_for_reading(arguments), arguments.address)
    if arguments.show is not None:
        sys.stdout.buffer.write(_chosen(versions, arguments.show)["markdown"].encode())
    elif arguments.json:
        print(json.dumps(list(map(_record, versions)), default=datetime.isoformat))
    else:
        print("\n".join(map(printable, _lines(versions))))
    return 0


def _chosen(versions: list[Row], start: str) -> Row:
    found = [row for row in versions if start and (row["version"] or "").startswith(start.lower())]
    if len(found) != 1:
        names = ", ".join(str(row["version"]) for row in versions)
        raise RunError(f"--show {start} is not one of this article's versions: {names}.")
    return found[0]


def _record(version: Row) -> Row:
    names = ("version", "crawled_at", "title", "markdown", "article_id", "output_name", "reason")
    return {name: version[name] for name in names} | {"live": version["reason"] == "live"}


def _lines(versions: list[Row]) -> Iterator[str]:
    address = next((row["original_url"] for row in reversed(versions) if row["original_url"]), "")
    yield f"{address} (article {versions[-1]['article_id']})"
    for before, row in zip([None, *versions], versions, strict=False):
        crawled = (
            f"crawled {row['crawled_at']:%Y-%m-%d %H:%M} UTC" if row["crawled_at"] else "undated"
        )
        standing = _STANDING[row["reason"]] + (", edited by hand" if row.get("is_edited") else "")
        yield ""
        yield f"{row['version']}  {crawled}  {standing}"
        yield f"  {row['title'] or '(no title)'}  [{row['output_name']}]"
        if before:
            if None not in (bases := {before["basis"], row["basis"]}) and len(bases) > 1:
                yield "  Made with other options or rules, which may explain some of these changes:"
            yield from (
                f"    {line}" for line in changed_words(before["markdown"], row["markdown"])
            )
