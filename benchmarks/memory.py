"""Peak memory of the flow's process on a huge manifest, and how soon it stops on SIGTERM.

It uses the folder's smallest articles, because that process never holds an article's text.
"""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from common import arguments, by_size, run_command, scratch, workload
from support.servers import prefect_server

STOP_AFTER_SECONDS = (6, 9, 12, 15, 20, 30)


def watch(command: list[object], env: dict[str, str], stop_after: float | None = None) -> str:
    process = psutil.Popen([str(part) for part in command], env=env, stdout=subprocess.DEVNULL)
    peak, since = 0, time.monotonic()
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        if stop_after and time.monotonic() - since > stop_after:
            process.terminate()
            stop_after, since = None, time.monotonic()
        time.sleep(0.05)
    return f"{peak / 1e6:,.0f} MB, {time.monotonic() - since:.1f} s, exit {process.returncode}"


def command(folder: Path, *flags: object) -> list[object]:
    return run_command(folder / "in/manifest.txt", folder, "--max-failure-rate", 1, *flags)


def main() -> None:
    options = arguments(__doc__, files=1_000_000, stops=len(STOP_AFTER_SECONDS))
    with scratch() as top, prefect_server(top / "prefect") as env:
        folder = top / "archive"
        source = workload(by_size(options.articles)[:40], options.files, folder / "in")
        paths = sorted(str(path.relative_to(source)) for path in source.glob("[0-9]*/*.json"))
        (source / "manifest.txt").write_text("\n".join(paths))
        print(f"{options.files:,} files, first run: {watch(command(folder), env)}", flush=True)
        print(f"rerun: {watch(command(folder), env)}", flush=True)
        folder = folder.rename(top / "moved")
        print(f"rerun after a move: {watch(command(folder), env)}", flush=True)
        # Another option outdates every row, as an upgrade does.
        print(f"converting all again: {watch(command(folder, '--tidy'), env)}", flush=True)
        for seconds in STOP_AFTER_SECONDS[: options.stops]:
            stopped = watch(command(folder, "--force"), env, seconds)
            print(f"SIGTERM after {seconds} s, and from then to exit: {stopped}", flush=True)
        print(f"resuming: {watch(command(folder), env)}")


if __name__ == "__main__":
    main()
