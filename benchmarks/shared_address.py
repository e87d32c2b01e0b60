"""The CPU time of a night with nothing new, when every input has the same address.

Many stories at one address, and many crawls of one story, each against as many addresses.
"""

import argparse
import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

from common import cost_of, run_command, scratch
from support.articles import prose

BASELINE = "addresses"
# From an input's number, its page and its story.
CASES: dict[str, Callable[[int], tuple[int, int]]] = {
    BASELINE: lambda number: (number, number),
    "stories at one address": lambda number: (0, number),
    "crawls of one story": lambda number: (0, 0),
}


def write_crawl(folder: Path, number: int, page: int, story: int) -> None:
    body = f"<p>{prose(story, 120)}</p><p>Atualização {number}.</p>"
    crawl = {
        "selected_extractor": "newspaper4k",
        "crawled_url": f"https://diario.example/{page}",
        "crawled_at": (datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=number)).isoformat(),
        "newspaper4k": {"title": f"Notícia {story}", "article_html": body},
    }
    (folder / f"{number:06d}.json").write_text(json.dumps(crawl), "utf-8")


def night(folder: Path) -> float:
    return cost_of(*run_command(folder / "in", folder, "--no-prefect", "--newest-per-url")).cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with scratch() as root:
        for name, case in CASES.items():
            (inputs := root / name / "in").mkdir(parents=True)
            for number in range(options.files):
                write_crawl(inputs, number, *case(number))
            first = night(root / name)
            documents = len(list((root / name).glob("markdown/*.md")))
            print(f"{name}: the first run, {first:.2f} s, leaves {documents:,} live", flush=True)
        rounds = [{name: night(root / name) for name in CASES} for _ in range(options.rounds)]
    for name in CASES:
        seconds = median(each[name] for each in rounds)
        ratios = [each[name] / each[BASELINE] for each in rounds]
        print(
            f"{options.files:,} {name}: {seconds:.2f} s of CPU, ratio {median(ratios):.2f} "
            f"({min(ratios):.2f} to {max(ratios):.2f})"
        )


if __name__ == "__main__":
    main()
