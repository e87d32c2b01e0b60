"""A whole run against a bare script, reruns against a first run, and start-up against Prefect's."""

import sys
from pathlib import Path
from statistics import median

from common import ARTICLE_MD, arguments, by_size, cost_of, run_command, scratch, spread, workload
from support.servers import prefect_server

BARE = Path(__file__).with_name("bare_script.py")


def main() -> None:
    options = arguments(__doc__, files=20_000, rounds=3)
    with scratch() as folder, prefect_server(folder / "prefect") as env:
        source = workload(sorted(options.articles.glob("*.json")), options.files, folder / "in")
        sizes = by_size(options.articles)
        rounds = []
        for number in range(options.rounds):
            out = folder / f"round-{number}"
            local = run_command(source, out / "local", "--no-prefect")
            rounds.append(
                {
                    "bare script": cost_of(sys.executable, BARE, source, out / "bare"),
                    "run": cost_of(*run_command(source, out / "flow"), env=env),
                    "run --curate": cost_of(*run_command(source, out / "cur", "--curate"), env=env),
                    "run --no-prefect": cost_of(*local),
                    "rerun --no-prefect": cost_of(*local),
                    "bare Rust script": cost_of(sys.executable, BARE, source, out / "rust", "rust"),
                    "import prefect": cost_of(
                        sys.executable, "-c", "from prefect import flow", env=env
                    ),
                    "convert": cost_of(ARTICLE_MD, "convert", sizes[len(sizes) // 2], "-o", "-"),
                }
            )
    print(
        f"{options.files:,} files; medians of {options.rounds} rounds, ratios taken within a round"
    )
    for name, base in [
        ("run", "bare script"),
        ("run --no-prefect", "bare script"),
        ("run --curate", "run"),
        ("bare Rust script", "bare script"),
        ("rerun --no-prefect", "run --no-prefect"),
        ("convert", "import prefect"),
    ]:
        wall = spread([costs[name].wall / costs[base].wall for costs in rounds])
        cpu = spread([costs[name].cpu / costs[base].cpu for costs in rounds])
        seconds = median(costs[name].wall for costs in rounds)
        print(f"{name:<20}{seconds:7.2f} s, against {base}: wall {wall}, CPU {cpu}")


if __name__ == "__main__":
    main()
