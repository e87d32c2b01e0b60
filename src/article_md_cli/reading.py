"""What the commands that only read an archive have in common."""

import sys
from argparse import Namespace

from tqdm import tqdm

from article_md import storage
from article_md.archive.marker import read_marker
from article_md.archive.reading import ReadArchive, read_archive
from article_md.archive.records import knows
from article_md.archive.store import Warn
from article_md.model.text import printable
from article_md_cli.settings import read_settings


def warn(text: str) -> None:
    tqdm.write(f"article-md: Warning: {printable(text)}.", sys.stderr)


def open_for_reading(arguments: Namespace, *targets: str | None, warn: Warn = warn) -> ReadArchive:
    """The command's archive. `targets` are the files that it is to write."""
    values = read_settings(arguments).values
    for address in filter(None, (values["report_dir"], values["output_dir"], *targets)):
        storage.check_address(address)
    report_dir, output_dir = (
        storage.place(values["report_dir"]),
        storage.place(values["output_dir"]),
    )
    run = getattr(arguments, "run", None)
    if "output_dir" not in arguments:
        return read_archive(report_dir, None, warn, output_dir if arguments.config else None, run)
    if "report_dir" not in arguments and (marker := read_marker(output_dir)):
        places = (report_dir, *marker.report_dirs(output_dir))
        report_dir = next((each for each in places if knows(each, marker.archive_id)), report_dir)
    return read_archive(report_dir, output_dir, warn)
