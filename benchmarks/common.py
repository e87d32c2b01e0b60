"""What the benchmarks share: a workload made from the user's articles, and timed commands."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

# The tests' helpers start real servers on loopback.
sys.path.append(str(Path(__file__).parents[1] / "tests"))

ARTICLE_MD = str(Path(sys.executable).with_name("article-md"))


class Cost(NamedTuple):
    """In seconds. CPU time is steadier on a busy machine, but does not show waiting."""

    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.3f} s, {self.cpu:.3f} s of CPU"

    def against(self, other: "Cost") -> str:
        return f"wall {self.wall / other.wall:.3f}, CPU {self.cpu / other.cpu:.3f}"


def median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


def spread(ratios: Sequence[float]) -> str:
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def argument_parser(summary: str | None, **numbers: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=summary)
    parser.add_argument("articles", type=Path, help="a folder of article JSON files")
    for name, default in numbers.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    return parser


def arguments(summary: str | None, **numbers: int) -> argparse.Namespace:
    return argument_parser(summary, **numbers).parse_args()


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="article-md-benchmark-") as folder:
        yield Path(folder)


def workload(articles: list[Path], count: int, folder: Path) -> Path:
    """`count` files in folders of 1,000: the articles over and over, as hard links."""
    (folder / ".originals").mkdir(parents=True)
    originals = [shutil.copyfile(path, folder / ".originals" / path.name) for path in articles]
    for number, source in enumerate(islice(cycle(originals), count)):
        target = folder / f"{number // 1000:04d}" / f"{number:07d}.json"
        if number % 1000 == 0:
            target.parent.mkdir()
        os.link(source, target)
    return folder


def by_size(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.json"), key=lambda path: path.stat().st_size)


def cpu_of_children() -> float:
    """Of those that have ended, and of all that they waited for."""
    times = os.times()
    return times.children_user + times.children_system


def cost_of(*command: object, env: dict[str, str] | None = None) -> Cost:
    """Measured once earlier writes have reached the disk."""
    os.sync()
    started, cpu = time.perf_counter(), cpu_of_children()
    subprocess.run([str(part) for part in command], env=env, check=True, stdout=subprocess.DEVNULL)
    return Cost(time.perf_counter() - started, cpu_of_children() - cpu)


def timed(*command: object, env: dict[str, str] | None = None) -> float:
    return cost_of(*command, env=env).wall


def run_command(manifest: object, results: object, *flags: object) -> list[object]:
    folders = ["--output-dir", f"{results}/markdown", "--report-dir", f"{results}/reports"]
    return [ARTICLE_MD, "run", manifest, *folders, *flags]
