"""One archive of a fixed size, which lives through many nights in this process."""

import time
from pathlib import Path
from statistics import mean

import psutil
import pyarrow.dataset

from article_md.run.parameters import RunParameters
from article_md.run.plain import run_without_prefect
from article_md.run.watcher import Watcher
from common import ARTICLE_MD, Cost, cost_of, median_cost
from support.articles import article, prose, save
from support.cli import CLOCK_TICK, warm_workers

EARLY = slice(5, 15)  # nights 6 to 15
COMPARED = EARLY.stop - EARLY.start
RECRAWLS = 4  # a night
TABLES = ("log", "catalog", "past", "versions")


class Life:
    """Every other re-crawl is a new file, and the crawl that it beats goes a night later."""

    def __init__(self, folder: Path, documents: int) -> None:
        self.folder = folder
        self.costs: list[Cost] = []
        self._crawls = [folder / f"in/{number}.json" for number in range(documents)]
        self._beaten: list[Path] = []

    def live(self, nights: int) -> None:
        for _ in range(nights):
            self._crawl(len(self.costs))
            time.sleep(CLOCK_TICK)
            self.costs.append(self._run())

    def describe(self) -> None:
        reports = self.folder / "reports"
        print(f"After night {len(self.costs):,}:")
        for name in TABLES:
            sizes = [path.stat().st_size for path in (reports / name).rglob("*.parquet")]
            print(f"  {name + '/':<10}{len(sizes):6,} files {sum(sizes) / 1e3:10,.0f} kB")
        entries, versions = (
            pyarrow.dataset.dataset(reports / name).count_rows() for name in ("catalog", "versions")
        )
        documents = sum(1 for _ in (self.folder / "markdown").glob("*.md"))
        print(f"  {documents:,} documents, {entries:,} entries, {versions:,} versions", flush=True)

    def report(self, *flags: object) -> Cost:
        return cost_of(ARTICLE_MD, "report", self.folder / "reports", *flags)

    def _crawl(self, night: int) -> None:
        while self._beaten:
            self._beaten.pop().unlink()
        turns = range(night * RECRAWLS, (night + 1) * RECRAWLS)
        for turn in turns if night else range(len(self._crawls)):
            number = turn % len(self._crawls)
            if night and turn % 2:
                self._beaten.append(self._crawls[number])
                self._crawls[number] = self.folder / f"in/{number}-{night}.json"
            body = f"<p>{prose(number, 300)}</p><p>{prose(f'night {night}', 5)}</p>"
            address = {"crawled_url": f"https://example.org/{number}"}
            save(self._crawls[number], article(body, title=prose(number, 6)) | address)

    def _run(self) -> Cost:
        parameters = RunParameters(
            manifest=f"{self.folder}/in",
            output_dir=f"{self.folder}/markdown",
            report_dir=f"{self.folder}/reports",
            workers=1,
            prune=True,
            newest_per_url=True,
        )
        workers = cpu_of_workers()
        wall, cpu = time.perf_counter(), time.process_time()
        with warm_workers():
            summary = run_without_prefect(parameters, Watcher())
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        if summary.counts["converted"] != (RECRAWLS if self.costs else len(self._crawls)):
            raise SystemExit(f"Night {len(self.costs) + 1} went wrong: {summary.headline()}")
        return Cost(wall, cpu + cpu_of_workers() - workers)


def cpu_of_workers() -> float:
    """They stay alive, so the kernel does not yet count them among this process's children."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def late_against_early(folder: Path, documents: int, nights: int, rounds: int) -> None:
    old, young = Life(folder / "old", documents), Life(folder / "new", documents)
    old.live(EARLY.stop)
    old.describe()
    old.live(nights - EARLY.stop - COMPARED)
    # The machine's load drifts, so a second archive has its early nights between the last ones.
    young.live(EARLY.start)
    for _ in range(COMPARED):
        old.live(1)
        young.live(1)
    old.describe()

    late = median_cost(old.costs[-COMPARED:])
    print(f"The median of the last {COMPARED} nights: {late}")
    for name, life in (("its own", old), ("a second archive's, in turns", young)):
        early = median_cost(life.costs[EARLY])
        print(f"  against nights 6 to 15, {name} ({early}): {late.against(early)}")
    # A median hides the nights that compact the log.
    cpu = [cost.cpu for cost in old.costs[1:]]
    print(f"  CPU of all nights but the first: mean {mean(cpu):.3f} s, most {max(cpu):.3f} s")
    for name, flags in (("report", ()), ("report --html", ("--html", folder / "page.html"))):
        pairs = [(old.report(*flags), young.report(*flags)) for _ in range(rounds)]
        late, early = map(median_cost, zip(*pairs, strict=True))
        print(f"{name} ({late}) against night {EARLY.stop}: {late.against(early)}")
