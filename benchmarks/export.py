"""Peak memory of `export`, on a huge archive and on one a tenth of its size.

A thousand files are converted. The catalog then gets their entries over and over, under the names
of links to their folder, so that every record is still read, checked and rendered.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from article_md.archive.rows import Row
from common import ARTICLE_MD, arguments, by_size, run_command, scratch, timed, workload
from enlarging import enlarge
from memory import watch
from support.servers import clean_env

CONVERTED = 1000  # one folder of a workload
PATHS = ("input_name", "input_path", "output_name", "output_path")


def linked(folder: Path, copies: int, entries: list[Row]) -> Iterator[Row]:
    for number in range(1, copies):
        name = f"{number:04d}"
        (folder / "markdown" / name).symlink_to("0000")
        yield from (moved(entry, name) for entry in entries)


def moved(entry: Row, folder_name: str) -> Row:
    paths = (column for column in PATHS if entry[column])
    return entry | {column: entry[column].replace("0000/", f"{folder_name}/") for column in paths}


def main() -> None:
    options = arguments(__doc__, files=1_000_000)
    for count in (options.files // 10, options.files):
        with scratch() as folder:
            source = workload(by_size(options.articles), CONVERTED, folder / "in")
            timed(*run_command(source, folder, "--no-prefect", "--max-failure-rate", 1))
            enlarge(folder, partial(linked, folder, count // CONVERTED))
            for name in ("all.parquet", "all.jsonl.gz"):
                command = [ARTICLE_MD, "export", folder / "reports", "--to", folder / name]
                print(f"{count:,} files to {name}: {watch(command, clean_env())}", flush=True)


if __name__ == "__main__":
    main()
