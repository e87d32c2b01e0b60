"""What the commands that only read an archive have in common."""

import sys
from argparse import Namespace

from tqdm import tqdm

from article_md import storage
from article_md.archive.history import History, Warn
from article_md.archive.store import ReportStore
from article_md.model.text import printable
from article_md_cli.settings import read_settings


def warn(text: str) -> None:
    tqdm.write(f"article-md: Warning: {printable(text)}.", sys.stderr)


def read_history(arguments: Namespace, *targets: str | None, warn: Warn = warn) -> History:
    """The runs in the command's report folder. `targets` are the files that it is to write."""
    report_dir = read_settings(arguments).values["report_dir"]
    for address in filter(None, (report_dir, *targets)):
        storage.check_address(address)
    history = History(ReportStore(storage.place(report_dir)), warn)
    history.find(None)  # it raises if there is no report
    return history
