"""Peak memory of `split` on a huge batch, against its peak on one a hundredth of the size.

The batch is the hardest form to stream: an `articles` array on a single line.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path

from common import ARTICLE_MD, arguments, by_size, scratch


def write_batch(articles: list[Path], size: int, path: Path) -> None:
    with path.open("wb") as batch:
        batch.write(b'{"articles":[')
        for number, article in enumerate(cycle(articles)):
            record = json.loads(article.read_bytes()) | {"copy": number}  # so each gets a file
            batch.write(b"," * (number > 0) + json.dumps(record).encode())
            if batch.tell() >= size:
                break
        batch.write(b"]}")


def peak_of_split(batch: Path, folder: Path) -> int:
    """In bytes, as the kernel recorded it."""
    started = time.perf_counter()
    process = subprocess.Popen([ARTICLE_MD, "split", batch, "--output-dir", folder])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("split failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    seconds = time.perf_counter() - started
    print(f"{batch.stat().st_size / 1e6:,.0f} MB: peak {peak / 1e6:.0f} MB, {seconds:.1f} s")
    return peak


def main() -> None:
    options = arguments(__doc__, megabytes=2000)
    peaks = []
    with scratch() as folder:
        for size in (options.megabytes * 10**4, options.megabytes * 10**6):
            write_batch(by_size(options.articles), size, folder / "batch.json")
            peaks.append(peak_of_split(folder / "batch.json", folder / "articles"))
            shutil.rmtree(folder / "articles")
    print(f"100 times the batch takes {peaks[1] / peaks[0]:.2f} times the memory")


if __name__ == "__main__":
    main()
