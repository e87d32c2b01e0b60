"""Peak memory of `suggest-rules` on a huge archive, and on one a tenth of its size.

The articles are made up, and each ends in an appeal. A few thousand are converted, and the catalog
gets their entries over and over as other articles, so that each is still read, parsed and checked.
Nine in ten are of one host, and the rest are of hosts with a hundred each.
"""

import argparse
import tomllib
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from article_md.archive.rows import Row
from common import ARTICLE_MD, run_command, scratch, timed
from enlarging import enlarge
from memory import watch
from support.articles import article, prose, save
from support.servers import clean_env

CONVERTED = 2003  # a prime, so that the small hosts get different articles
APPEAL = "Support our newsroom today."


def make_archive(folder: Path, documents: int, paragraphs: int) -> None:
    for number in range(CONVERTED):
        texts = [*(prose(f"{number}.{n}") for n in range(paragraphs)), APPEAL]
        data = article("".join(f"<p>{text}</p>" for text in texts), title=prose(number, 6))
        save(folder / f"in/{number}.json", data)
    timed(*run_command(folder / "in", folder, "--no-prefect"))
    enlarge(folder, partial(as_other_articles, max(documents - CONVERTED, 0)))


def as_other_articles(count: int, entries: list[Row]) -> Iterator[Row]:
    for number, entry in enumerate(islice(cycle(entries), count)):
        host = entry["host"] if number % 10 else f"site{number // 1000}.example"
        copy = {"input_name": f"more/{number}.json", "article_id": f"{number:032x}"}
        yield entry | copy | {"host": host}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=1_000_000)
    parser.add_argument("--paragraphs", type=int, default=12)
    options = parser.parse_args()
    for count in (options.files // 10, options.files):
        with scratch() as folder:
            make_archive(folder, count, options.paragraphs)
            command = [ARTICLE_MD, "suggest-rules", folder / "reports", "--to", folder / "rules"]
            cost = watch(command, clean_env())
            tables = tomllib.loads((folder / "rules").read_text("utf-8")).values()
            found = sum(table["drop"] == [APPEAL] for table in tables)
            print(f"{count:,} documents: {cost}; the appeal on {found:,} sites", flush=True)


if __name__ == "__main__":
    main()
