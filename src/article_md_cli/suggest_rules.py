"""`article-md suggest-rules`: site rules for what each site repeats."""

import sys
from argparse import Namespace

from tqdm import tqdm

from article_md import storage
from article_md.model.errors import RunError
from article_md.views.suggest.index import open_index
from article_md.views.suggest.recurring import MIN_STORIES
from article_md.views.suggest.rules_file import rules_file
from article_md.views.suggest.sites import SiteSuggestions, suggest
from article_md_cli.reading import open_for_reading, warn


def main(arguments: Namespace) -> int:
    archive = open_for_reading(arguments, arguments.to)
    target = storage.place(arguments.to) if arguments.to not in (None, "-") else None
    if target and storage.at(target).is_readable_file(target):
        raise _exists(target)  # before the long part
    with (
        open_index(archive) as index,
        tqdm(total=index.size, unit=" documents", leave=False, disable=None) as bar,
    ):
        sites = list(suggest(index, lambda done: bar.update(done - bar.n)))
    if index.unreadable:
        warn(f"Documents that are missing or cannot be read: {len(index.unreadable):,}")
    data = rules_file(sites).encode()
    if target:
        _create(target, data)
    else:
        sys.stdout.buffer.write(data)  # TOML is UTF-8 in any locale
    print(_summary(sites, index.size), file=sys.stdout if target else sys.stderr)
    return 0


def _create(target: str, data: bytes) -> None:
    with storage.trying_to(f"write {target}"):
        try:
            storage.at(target).create(target, data)
        except FileExistsError:
            raise _exists(target) from None


def _exists(target: str) -> RunError:
    return RunError(f"{target} exists, and is never overwritten. Give --to a new name.")


def _summary(sites: list[SiteSuggestions], documents: int) -> str:
    rules = sum(bool(one.openings) for site in sites for one in site.suggestions)
    summary = (
        f"Documents: {documents:,}. Rules suggested: {rules:,}. Sites with any: {len(sites):,}."
    )
    return summary if sites else f"{summary} A site needs {MIN_STORIES} different stories or more."
