"""What a night costs: a rerun against the first run, and commands beside a year of hourly runs."""

import os
import shutil
import time
from datetime import timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from article_md.archive.schema import SCHEMAS, columns_of, conformed
from article_md.archive.store import encoded
from common import ARTICLE_MD, arguments, run_command, scratch, timed, workload

FLAGS = ("--no-prefect", "--max-failure-rate", 1)
FIRST_FORMAT = Path(__file__).parents[1] / "tests/report/schema-v1"
ROUNDS = 3


def bare_stat(*folders: Path) -> float:
    started = time.perf_counter()
    for top in folders:
        for folder, _, names in os.walk(top):
            for name in names:
                os.stat(f"{folder}/{name}")
    return time.perf_counter() - started


def reruns(articles: list[Path], files: int, folder: Path) -> None:
    source = workload(articles, files, folder / "in")
    command = run_command(source, folder, *FLAGS)
    first = timed(*command)
    times = {"nothing new": min(timed(*command) for _ in range(ROUNDS))}
    times["a bare stat of both trees"] = bare_stat(source, folder / "markdown")
    workload(articles, files // 100, source / "new")
    times["1% new"] = timed(*command)
    print(f"{files:,} files, first run: {first:.1f} s")
    for name, seconds in times.items():
        print(f"  {name}: {seconds:.1f} s, {seconds / first:.3f}", flush=True)


def write_history(reports: Path, runs: int, version: int) -> None:
    """Replace a report of one run by as many hourly copies, each with its own id."""
    real = {name: pq.read_table(reports / name) for name in ("files", "runs")}
    schemas = SCHEMAS
    if version == 1:
        schemas = {name: pq.read_schema(next(FIRST_FORMAT.glob(f"{name}/*/*"))) for name in real}
    shutil.rmtree(reports)
    for number in range(1, runs + 1):
        start = real["runs"]["started_at"][0].as_py() - timedelta(hours=runs - number + 1)
        run_id = f"{start:%Y%m%dT%H%M%S.%f}Z-{number:06x}"
        own = {"run_id": run_id, "sequence": number, "schema_version": version}
        own |= dict.fromkeys(("started_at", "finished_at", "processed_at"), start)
        for name, stem in (("files", f"{run_id}-000000"), ("runs", run_id)):
            rows = conformed(columns_of(real[name]) | own, schemas[name], len(real[name]))
            path = reports / name / f"run_date={start:%Y-%m-%d}" / f"{stem}.parquet"
            path.parent.mkdir(parents=True, exist_ok=True)
            write_part(rows, path, version)


def write_part(rows: pa.Table, path: Path, version: int) -> None:
    if version == 1:
        pq.write_table(rows, path, compression="zstd")
    else:
        path.write_bytes(encoded(rows))


def command_times(source: Path, folder: Path) -> dict[str, float]:
    commands = {
        "run": run_command(source, folder, *FLAGS),
        "--only-failed": run_command(source, folder, *FLAGS, "--only-failed"),
        "report": [ARTICLE_MD, "report", folder / "reports"],
        "report --html": [ARTICLE_MD, "report", folder / "reports", "--html", folder / "page.html"],
    }
    return {name: min(timed(*words) for _ in range(ROUNDS)) for name, words in commands.items()}


def beside_history(source: Path, runs: int, version: int, folder: Path) -> None:
    for name in ("one", "many"):
        timed(*run_command(source, folder / name, *FLAGS))
    write_history(folder / "many/reports", runs, version)
    build = timed(*run_command(source, folder / "many", *FLAGS))
    print(f"{runs:,} runs in format {version}, the run that builds the catalog: {build:.0f} s")
    one, many = (command_times(source, folder / name) for name in ("one", "many"))
    for name, seconds in many.items():
        print(f"  {name}: {seconds:.2f} s, {seconds / one[name]:.2f} of its time beside one run")


def main() -> None:
    options = arguments(__doc__, files=200_000, runs=8760)
    if options.files:
        with scratch() as folder:
            reruns(sorted(options.articles.glob("*.json")), options.files, folder)
    for version in (2, 1) if options.runs else ():
        with scratch() as folder:
            beside_history(options.articles, options.runs, version, folder)


if __name__ == "__main__":
    main()
