"""What a night costs: against the first run, against another revision, and after many nights.

`--files 0` or `--nights 0` leaves that part out.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from common import (
    Cost,
    argument_parser,
    cost_of,
    median_cost,
    run_command,
    scratch,
    spread,
    workload,
)
from lifetime import COMPARED, EARLY, late_against_early
from revision import unpacked

FLAGS = ("--no-prefect", "--max-failure-rate", 1)
THIS = "this tree"
FIRST = "a first run"

Sides = dict[str, dict[str, str] | None]  # environments, by name
Round = dict[str, dict[str, Cost]]  # by kind of night, and then by side


def nights_of(articles: list[Path], files: int, source: Path) -> Iterator[str]:
    """Before each kind of night, leaves the inputs as it finds them."""
    yield FIRST
    yield "nothing new"
    workload(articles, files // 100, source / "new")
    yield "1% new"
    shutil.rmtree(source / "new")


def rounds_of(articles: list[Path], files: int, sides: Sides, rounds: int) -> Iterator[Round]:
    with scratch() as folder:
        source = workload(articles, files, folder / "in")
        for number in range(rounds):
            order = list(enumerate(sides.items()))[:: -1 if number % 2 else 1]
            yield {
                night: {
                    side: cost_of(*run_command(source, folder / f"out/{n}", *FLAGS), env=env)
                    for n, (side, env) in order
                }
                for night in nights_of(articles, files, source)
            }
            shutil.rmtree(folder / "out")


def show(rounds: list[Round], against: str | None) -> None:
    first = median_cost([costs[FIRST][THIS] for costs in rounds])
    for night in rounds[0]:
        own = [costs[night][THIS] for costs in rounds]
        print(f"{night}: {median_cost(own)}")
        if night != FIRST:
            print(f"  against {FIRST}: {median_cost(own).against(first)}")
        if against:
            other = [costs[night][against] for costs in rounds]
            ratios = ((a.wall / b.wall, a.cpu / b.cpu) for a, b in zip(own, other, strict=True))
            wall, cpu = map(spread, zip(*ratios, strict=True))
            print(f"  against {against} ({median_cost(other)}): wall {wall}, CPU {cpu}")


def main() -> None:
    parser = argument_parser(__doc__, files=200_000, rounds=3, nights=1000, documents=1000)
    parser.add_argument("--against", metavar="REVISION", help="a git revision to run in turns")
    options = parser.parse_args()
    if 0 < options.nights < EARLY.stop + COMPARED:
        parser.error(f"--nights must be 0, or at least {EARLY.stop + COMPARED}")
    with scratch() as folder:
        if options.files:
            sides: Sides = {THIS: None}
            if options.against:
                sides[options.against] = unpacked(options.against, folder / "revision")
            articles = sorted(options.articles.glob("*.json"))
            print(f"{options.files:,} files, medians of {options.rounds} rounds", flush=True)
            show(list(rounds_of(articles, options.files, sides, options.rounds)), options.against)
        if options.nights:
            late_against_early(folder, options.documents, options.nights, options.rounds)


if __name__ == "__main__":
    main()
