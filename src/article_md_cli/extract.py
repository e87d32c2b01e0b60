"""`article-md extract`: saved pages and WARC files into one file per article."""

import signal
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from typing import Any

from tqdm import tqdm

from article_md import storage
from article_md.engine.process import usable_cores
from article_md.extract.found import Bad, Page, PassedOver
from article_md.inputs.split.dating import BatchDate
from article_md.inputs.split.output import Output
from article_md.model.errors import needing_extra
from article_md.model.text import printable
from article_md_cli.split import articles_folder

with needing_extra("extract", "pages"):
    from article_md.extract.article import AlreadyThere, Extracted
    from article_md.extract.files import list_files, read_file
    from article_md.extract.pool import extract_all

    # Only the workers import these, which takes seconds.
    if not all(map(find_spec, ("trafilatura", "newspaper", "readability", "lxml_html_clean"))):
        raise ImportError

_BAR = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}, {desc}"


def main(arguments: Namespace) -> int:
    folder = articles_folder(arguments)
    for address in (*arguments.pages, folder):
        storage.check_address(address)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that finished pages are written
    tally = _Tally(Output(storage.place(folder)))
    files = [path for given in arguments.pages for path in tally.files_of(storage.place(given))]
    workers, timeout = arguments.workers or usable_cores(), arguments.page_timeout
    with tqdm(total=len(files), bar_format=_BAR, leave=False, disable=None, miniters=0) as bar:
        outcomes = extract_all(tally.pages_of(files, bar), tally.output.folder, workers, timeout)
        try:
            with closing(outcomes):
                for number, outcome in enumerate(outcomes, 1):
                    tally.add(outcome)
                    bar.set_description_str(f"{number:,} pages", refresh=False)
        finally:
            tally.output.flush()
    print(*map(printable, tally.summary(folder)), sep="\n")
    return 1 if tally.bad else 0


class _Tally:
    """Counts what was found and what came of it, and names each fault at once."""

    def __init__(self, output: Output) -> None:
        self.output = output
        self.bad = self._present = 0
        self._passed_over: Counter[str] = Counter()
        self._failures: Counter[str] = Counter()
        self._first_failure: dict[str, str] = {}

    def files_of(self, address: str) -> list[str]:
        unreadable: list[str] = []
        with storage.trying_to(f"list {address}"):
            files = list_files(address, self._passed_over, unreadable)
        for folder in unreadable:
            self.add(Bad(folder, "Cannot read this folder"))
        if not files:
            self.add(Bad(address, "There is no HTML or WARC file in this folder"))
        return files

    def pages_of(self, files: list[str], bar: "tqdm[Any]") -> Iterator[Page]:
        def show(number: int, share: float) -> None:
            bar.update(max(number + share - bar.n, 0))

        for number, address in enumerate(files):
            for found in read_file(address, partial(show, number)):
                if isinstance(found, Page):
                    yield found
                else:
                    self.add(found)

    def add(self, outcome: Extracted | AlreadyThere | PassedOver | Bad) -> None:
        match outcome:
            case PassedOver(kind):
                self._passed_over[kind] += 1
            case AlreadyThere():
                self._present += 1
            case Bad(place, cause):
                self.bad += 1
                _say(place, cause)
            case Extracted(place, record, crawled_at, has_address, errors):
                self.output.add(record, BatchDate(crawled_at, crawled_at), 0)
                if not has_address:
                    _say(place, f"It does not give its address. Set crawled_url in {record.name}")
                for extractor, error in errors.items():
                    self._failures[extractor] += 1
                    self._first_failure.setdefault(extractor, f"{place}: {error}")

    def summary(self, folder: str) -> Iterator[str]:
        written, present = self.output.written, self.output.present + self._present
        counts = f"{written:,} written, {present:,} already there, {self.bad:,} bad"
        yield f"Articles in {folder}: {counts}"
        if kinds := self._passed_over.most_common():
            yield f"Passed over: {', '.join(f'{kind} ({count:,})' for kind, count in kinds)}"
        for extractor, count in self._failures.items():
            pages = f"{count:,} page{'s' * (count != 1)}"
            yield f"{extractor} failed on {pages}, such as {self._first_failure[extractor]}"


def _say(place: str, message: str) -> None:
    tqdm.write(printable(f"article-md: {place}: {message}."), sys.stderr)
