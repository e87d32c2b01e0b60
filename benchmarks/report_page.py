"""Time, page size and peak memory of `article-md report --html` on a small and a huge archive.

The rows of one real run over the articles are repeated under new paths and titles of `--letters`
letters. They make two more nights, and on each a different twentieth of the files fails.
"""

import random
import subprocess
import time
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.history import History
from article_md.archive.rows import STATUSES, RunRow
from article_md.archive.schema import SCHEMAS, columns_of, conformed, table_of
from article_md.archive.store import encoded
from common import ARTICLE_MD, arguments, cpu_of_children, run_command, scratch, timed
from enlarging import catalog_in

PART_ROWS = 10_000
NIGHTS = 2
SITES = 3_000


def multiplied(real: pa.Table, lines: range, run: RunRow, letters: int) -> pa.Table:
    draw = random.Random(lines.start)
    names = [draw.randbytes(letters // 4).hex() for _ in lines]  # these compress badly
    is_failing = pa.array([line % 20 == run["sequence"] for line in lines])
    rows = real.take([line % len(real) for line in lines])
    columns = columns_of(rows) | {
        "run_id": run["run_id"],
        "manifest_line": list(lines),
        "input_path": [f"{run['input_root']}/{name}/{name}.json" for name in names],
        "input_name": [f"{name}/{name}.json" for name in names],
        "output_name": pc.if_else(
            is_failing, None, pa.array(f"{name}/{name}.md" for name in names)
        ),
        "title": [f"{name[::-1]} {name}" for name in names],
        "host": [f"news{draw.randrange(SITES)}.example" for _ in lines],
        "status": pc.if_else(is_failing, "rejected", "converted"),
        "output_sha256": pc.if_else(is_failing, None, rows["output_sha256"]),
        "error_code": pc.if_else(is_failing, "empty_body", None),
        "error_message": pc.if_else(is_failing, "The selected extractor has no body.", None),
    }
    return conformed(columns, SCHEMAS["files"], len(lines))


def as_entries(rows: pa.Table, run: RunRow) -> pa.Table:
    is_failing = pc.equal(rows["status"], "rejected")
    own = {name: run[name] for name in ("archive_id", "input_root")}
    own |= dict.fromkeys(("first_seen_at", "changed_at", "document_changed_at"), run["started_at"])
    own |= dict.fromkeys(("first_seen_sequence", "document_sequence"), run["sequence"])
    own["failing_since"] = pc.if_else(is_failing, run["started_at"], None)
    return conformed(columns_of(rows) | own, SCHEMAS["catalog"], len(rows))


def add_nights(catalog: Catalog, files: int, letters: int) -> None:
    store, head = catalog.store, catalog.head
    history = History(store, print)
    model = history.find(None)
    rows = pa.concat_tables(history.rows(model)).filter(pc.field("status") == "converted")
    for night in range(1, NIGHTS + 1):
        times = {name: model[name] + timedelta(night) for name in ("started_at", "finished_at")}
        run_id = f"{times['started_at']:%Y%m%dT%H%M%S}Z"
        head.sequence = head.runs[run_id] = catalog.sequence = model["sequence"] + night
        run = model | times | {"run_id": run_id, "sequence": head.sequence, "files": files}
        stem, counts = f"run_date={times['started_at']:%Y-%m-%d}/{run_id}", Counter()
        for start in range(0, files, PART_ROWS):
            part = multiplied(rows, range(start, min(start + PART_ROWS, files)), run, letters)
            counts.update(part["status"].to_pylist())
            store.save(f"files/{stem}-{start:09d}.parquet", encoded(part))
            if night == NIGHTS:
                catalog.apply(catalog.inputs, as_entries(part, run))
        run |= {status: counts[status] for status in STATUSES} | {"errors": {}, "warnings": {}}
        store.save(f"runs/{stem}.parquet", encoded(table_of([run], SCHEMAS["runs"])))


def measure(reports: Path) -> tuple[float, float, float, float]:
    """Seconds, seconds of CPU, the page's kB and the peak in MB."""
    page, started, peak = reports / "page.html", time.perf_counter(), 0
    command = [ARTICLE_MD, "report", reports, "--html", page]
    cpu_before = cpu_of_children()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, psutil.Process(child.pid).memory_info().rss)
            time.sleep(0.01)
    cpu = cpu_of_children() - cpu_before
    if child.returncode:
        raise SystemExit("report failed")
    return time.perf_counter() - started, cpu, page.stat().st_size / 1e3, peak / 1e6


def main() -> None:
    options = arguments(__doc__, small=10_000, large=1_000_000, letters=200)
    with scratch() as top:
        results = []
        for rows in (options.small, options.large):
            folder = top / str(rows)
            timed(*run_command(options.articles, folder, "--no-prefect", "--max-failure-rate", 1))
            with catalog_in(folder) as catalog:
                add_nights(catalog, rows, options.letters)
            results.append(measure(folder / "reports"))
            line = "{:,} files: {:.1f} s, {:.1f} s of CPU, {:.0f} kB, {:.0f} MB"
            print(line.format(rows, *results[-1]))
        ratios = [large / small for small, large in zip(*results, strict=True)]
        print("ratios: time {:.1f}, CPU {:.1f}, page size {:.1f}, memory {:.1f}".format(*ratios))


if __name__ == "__main__":
    main()
