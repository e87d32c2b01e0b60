"""Kill workers and whole runs at random moments, over several nights with --prune on.

After every run it looks for torn files, lost or doubled rows, wrongly deleted documents and
orphans. It exits 1 if it finds any.
"""

import json
import signal
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from random import Random

import psutil
import pyarrow.dataset as ds

from article_md import ArticleError, convert_article
from common import arguments, run_command, scratch
from support.articles import outputs
from support.cli import is_gone, workers_of
from support.servers import background, clean_env, prefect_server

ADDED, EDITED, DELETED = 0.03, 0.15, 0.03  # shares of the inputs, before each run
RUNS_PER_FLOW = 5  # the others are --no-prefect, which starts sooner


class Crawl:
    """The inputs, and every document that each of them has ever stood for."""

    def __init__(self, articles: list[Path], folder: Path, random: Random) -> None:
        self.folder, self.random = folder, random
        self.pool = [data for path in articles if converts(data := json.loads(path.read_bytes()))]
        self.current: dict[str, bytes] = {}
        self.versions = defaultdict[str, set[bytes]](set)
        self.saves = 0

    def save(self, name: str | None = None) -> None:
        self.saves += 1
        name = name or f"{self.saves % 20}/{self.saves}"
        address = {"url": f"https://example.org/{self.saves}"}
        data = self.random.choice(self.pool) | {"input_meta": address, "page_title": "Untitled"}
        path = self.folder / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(data))
        self.current[name] = convert_article(data).markdown.encode()
        self.versions[name].add(self.current[name])

    def change(self) -> None:
        names = sorted(self.current)
        for name in self.random.sample(names, int(len(names) * EDITED)):
            self.save(name)
        for name in self.random.sample(names, int(len(names) * DELETED)):
            (self.folder / f"{name}.json").unlink()
            del self.current[name]
        for _ in range(int(len(names) * ADDED)):
            self.save()


def converts(data: dict) -> bool:
    try:
        return bool(convert_article(data))
    except ArticleError:
        return False


class Inspector:
    """Compares the archive with the crawl, and counts what is wrong."""

    def __init__(self, crawl: Crawl, folder: Path) -> None:
        self.crawl, self.folder = crawl, folder
        kinds = ("torn files", "lost rows", "doubled rows", "wrongly deleted documents", "orphans")
        self.faults = dict.fromkeys((*kinds, "wrong rows"), 0)
        self.documents: dict[str, bytes] = {}
        self.deleted: set[str] = set()
        self.seen_runs: set[str] = set()

    def found(self, kind: str, culprits: list) -> None:
        self.faults[kind] += len(culprits)
        if culprits:
            print(f"  {kind}: {culprits[:5]}", flush=True)

    def rows(self, table: str, run_id: str | None = None) -> list[dict]:
        path = self.folder / "reports" / table
        if not any(path.rglob("[!.]*.parquet")):
            return []
        return ds.dataset(path).to_table(filter=run_id and ds.field("run_id") == run_id).to_pylist()

    def after_any_run(self) -> None:
        files = outputs(self.folder / "markdown").items()
        now = {name.removesuffix(".md"): data for name, data in files if name.endswith(".md")}
        self.found("torn files", [n for n in now if now[n] not in self.crawl.versions[n]])
        gone = self.documents.keys() - now.keys()
        self.found("wrongly deleted documents", sorted(gone & self.crawl.current.keys()))
        self.documents = now
        self.deleted |= gone
        for run in self.rows("runs"):
            if run["run_id"] not in self.seen_runs:
                self.seen_runs.add(run["run_id"])
                self._check_rows(run)

    def _check_rows(self, run: dict) -> None:
        """A run that was killed outright has only the rows that it had written by then."""
        rows = self.rows("files", run["run_id"])
        counts = Counter(name_of(row["input_path"]) for row in rows)
        self.found("doubled rows", [name for name in counts if counts[name] > 1])
        if run["finished_at"] and run["entries"]:
            self.found("lost rows", sorted(self.crawl.current.keys() - counts.keys()))
        done = (row for row in rows if row["status"] in ("converted", "unchanged"))
        self.found("wrong rows", [row["input_path"] for row in done if not self._is_true(row)])

    def _is_true(self, row: dict) -> bool:
        name = name_of(row["input_path"])
        document = self.documents.get(name, b"")
        is_current = document == self.crawl.current.get(name)
        return is_current and sha256(document).hexdigest() == row["output_sha256"]

    def after_a_whole_run(self) -> None:
        current = self.crawl.current
        self.found("orphans", sorted(self.documents.keys() - current.keys()))
        self.found("orphans", list(self.folder.rglob("*.tmp")))
        live = [row for row in self.rows("catalog") if row["status"] != "gone"]
        self.found("wrong rows", [row["input_path"] for row in live if not self._is_true(row)])
        removals = self.rows("removals")
        for rows, expected in ((live, current.keys()), (removals, self.deleted)):
            counts = Counter(name_of(row["input_path"]) for row in rows)
            self.found("doubled rows", [name for name in counts if counts[name] > 1])
            self.found("lost rows", sorted(expected - counts.keys()))


def name_of(path: str) -> str:
    return "/".join(Path(path).with_suffix("").parts[-2:])


def disturbed_run(
    command: list[object], env: dict[str, str], reports: Path, seconds: float, random: Random
) -> tuple[Counter[str], list[psutil.Process]]:
    """The kills that landed, and the workers that outlived the run.

    The moments are spread over `seconds` from when the run begins its report.
    """
    kills, workers = Counter[str](), set()
    runs = len(list(reports.glob("runs/*/[!.]*")))
    with background(command, env) as run:
        while run.poll() is None and len(list(reports.glob("runs/*/[!.]*"))) == runs:
            time.sleep(0.01)
        began = time.monotonic()
        moments = sorted(random.uniform(0, seconds) for _ in range(random.randint(1, 3)))
        for moment in moments:
            time.sleep(max(began + moment - time.monotonic(), 0))
            if run.poll() is not None:
                break
            with suppress(psutil.Error):
                workers.update(going := workers_of(run))
                if moment == moments[-1] and random.random() < 0.8:
                    ending = random.choice([signal.SIGKILL] * 3 + [signal.SIGTERM])
                    run.send_signal(ending)
                    kills[f"runs by {ending.name}"] += 1
                elif going:
                    random.choice(going).kill()
                    kills["workers"] += 1
        run.wait(timeout=300)
        time.sleep(0.5)
        return kills, [worker for worker in workers if not is_gone(worker)]


def main() -> int:
    options = arguments(__doc__, files=1500, kills=200, nights=5, seed=1)
    random, kills, runs = Random(options.seed), Counter[str](), 0
    with scratch() as top, prefect_server(top / "prefect") as server:
        folder = top / "archive"
        crawl = Crawl(sorted(options.articles.glob("*.json")), folder / "in", Random(options.seed))
        inspector = Inspector(crawl, folder)
        command = run_command(crawl.folder, folder, "--prune", "--max-prune-rate", 0.9)
        plain = [*command, "--no-prefect", "--workers", 2]
        for _ in range(options.files):
            crawl.save()
        seconds = 2.0
        for night in range(1, options.nights + 1):
            while kills.total() < options.kills * night / options.nights:
                runs += 1
                crawl.change()
                how = (command, server) if runs % RUNS_PER_FLOW == 0 else (plain, clean_env())
                landed, survivors = disturbed_run(*how, folder / "reports", seconds, random)
                kills += landed
                inspector.found("orphans", survivors)
                inspector.after_any_run()
            crawl.change()
            with background(plain, clean_env()) as run:
                if run.wait():
                    sys.exit(f"The undisturbed run of night {night} failed.")
            inspector.after_any_run()
            inspector.after_a_whole_run()
            last = max(inspector.rows("runs"), key=lambda row: row["run_id"])
            seconds = 1.1 * (last["finished_at"] - last["started_at"]).total_seconds()
            print(f"night {night}: {len(crawl.current):,} inputs, {dict(kills)}", flush=True)
    print(f"{kills.total()} kills in {runs} runs; {len(inspector.deleted):,} documents pruned")
    print(inspector.faults)
    return int(any(inspector.faults.values()))


if __name__ == "__main__":
    sys.exit(main())
