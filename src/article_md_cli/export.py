"""`article-md export`: the live documents as one table."""

import json
import signal
import sys
from argparse import Namespace
from collections import Counter

from tqdm import tqdm

from article_md import storage
from article_md.archive.history import History
from article_md.archive.store import ReportStore
from article_md.model.errors import RunError
from article_md.model.text import printable
from article_md.storage.streaming import writing
from article_md.views.export.formats import WRITERS, Batches
from article_md.views.export.records import Export
from article_md_cli.settings import read_settings


def main(arguments: Namespace) -> int:
    report_dir = read_settings(arguments).values["report_dir"]
    for address in (report_dir, arguments.to):
        storage.check_address(address)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no temporary file stays
    target = storage.place(arguments.to)
    [write] = [write for ending, write in WRITERS.items() if target.lower().endswith(ending)]
    history = History(ReportStore(storage.place(report_dir)), _warn)
    history.find(None)  # it raises if there is no report
    if arguments.since == "":  # as from a script's unset variable
        raise RunError("--since is empty. Give a run's id, or leave it out to export everything.")
    export = Export(history, arguments.since, arguments.ready_only)
    counts = Counter[bool]()  # by `deleted`
    try:
        with writing(target) as file:
            write(_counted(export, counts), file)
    except OSError as error:
        raise RunError(f"Cannot write {target}: {storage.reason(error)}.") from None

    if arguments.json:
        totals = {"live": counts[False], "deleted": counts[True], "left_out": export.left_out}
        print(json.dumps(totals | {"cursor": export.cursor}))
        return 0
    deleted = f", {counts[True]:,} deleted" if arguments.since else ""
    left_out = f", {export.left_out:,} left out" if export.left_out else ""
    print(f"Documents in {printable(arguments.to)}: {counts[False]:,} live{deleted}{left_out}")
    print(f"For what changes from here on, add: --since {export.cursor}")
    return 0


def _warn(text: str) -> None:
    tqdm.write(f"article-md: Warning: {printable(text)}.", sys.stderr)


def _counted(export: Export, counts: Counter[bool]) -> Batches:
    with tqdm(total=export.count(), unit=" documents", leave=False, disable=None) as bar:
        for records in export.batches():
            counts.update(record["deleted"] for record in records)
            bar.update(counts[False] - bar.n)
            yield records
