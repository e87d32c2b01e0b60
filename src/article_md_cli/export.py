"""`article-md export`: the live documents as one table."""

import json
import signal
from argparse import Namespace
from collections import Counter

from tqdm import tqdm

from article_md import storage
from article_md.model.errors import RunError
from article_md.model.text import printable
from article_md.storage.streaming import writing
from article_md.views.export.formats import WRITERS, Batches
from article_md.views.export.records import Export
from article_md_cli.reading import open_for_reading


def main(arguments: Namespace) -> int:
    archive = open_for_reading(arguments, arguments.to)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no temporary file stays
    target = storage.place(arguments.to)
    [write] = [write for ending, write in WRITERS.items() if target.lower().endswith(ending)]
    if arguments.since == "":  # as from a script's unset variable
        raise RunError("--since is empty. Give a run's id, or leave it out to export everything.")
    export = Export(archive, arguments.since, arguments.ready_only, arguments.by_article)
    counts = Counter[bool]()  # by `deleted`
    with storage.trying_to(f"write {target}"), writing(target) as file:
        write(_counted(export, counts), file)

    if arguments.json:
        totals = {"live": counts[False], "deleted": counts[True], "left_out": export.left_out}
        print(json.dumps(totals | {"cursor": export.cursor}))
        return 0
    deleted = f", {counts[True]:,} deleted" if arguments.since else ""
    left_out = f", {export.left_out:,} left out" if export.left_out else ""
    print(f"Documents in {printable(arguments.to)}: {counts[False]:,} live{deleted}{left_out}")
    print(f"For what changes from here on, add: --since {export.cursor}")
    return 0


def _counted(export: Export, counts: Counter[bool]) -> Batches:
    with tqdm(total=export.count(), unit=" documents", leave=False, disable=None) as bar:
        for records in export.batches():
            counts.update(record["deleted"] for record in records)
            bar.update(counts[False] - bar.n)
            yield records
