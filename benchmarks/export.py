"""Peak memory of `export`, on a huge archive and on one a tenth of its size.

A thousand files are converted. The catalog then gets their rows over and over, under the names of
links to their folder, so that every record is still read, checked and rendered.
"""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.history import History
from article_md.archive.replay import current_catalogs
from article_md.archive.schema import with_column
from article_md.archive.store import ReportStore
from common import ARTICLE_MD, arguments, by_size, run_command, scratch, timed, workload
from memory import watch
from support.servers import clean_env

CONVERTED = 1000  # one folder of a workload


def enlarge(folder: Path, copies: int) -> None:
    history = History(ReportStore(str(folder / "reports")), print)
    [run], [catalog] = history.runs(), current_catalogs(history)
    rows = pa.concat_tables(history.rows(run))
    catalog.allow_writing(True)
    for number in range(1, copies):
        name = f"{number:04d}"
        (folder / "markdown" / name).symlink_to("0000")
        copy = rows
        for column in ("input_path", "output_path"):
            paths = pc.replace_substring(rows[column], "/0000/", f"/{name}/")
            copy = with_column(copy, column, paths)
        catalog.add(copy, run)
    catalog.commit()


def main() -> None:
    options = arguments(__doc__, files=1_000_000)
    for count in (options.files // 10, options.files):
        with scratch() as folder:
            source = workload(by_size(options.articles), CONVERTED, folder / "in")
            timed(*run_command(source, folder, "--no-prefect", "--max-failure-rate", 1))
            enlarge(folder, count // CONVERTED)
            for name in ("all.parquet", "all.jsonl.gz"):
                command = [ARTICLE_MD, "export", folder / "reports", "--to", folder / name]
                print(f"{count:,} files to {name}: {watch(command, clean_env())}", flush=True)


if __name__ == "__main__":
    main()
