"""`extract` against a bare process pool of the three extractors, and its memory on a huge WARC.

Each page is one of your articles, set in a site's menus. For memory, a WARC has one of the five
smallest in each 4 MB, and pictures in between, since 2 GB of pages would take hours of CPU.
"""

import gzip
import html
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from common import ARTICLE_MD, Cost, arguments, cost_of, median_cost, scratch

MENU = "".join(f'<li><a href="/section/{n}">Section {n}</a></li>' for n in range(150))


def pages_from(articles: Path) -> list[bytes]:
    pages = []
    for path in sorted(articles.glob("*.json")):
        block = json.loads(path.read_bytes()).get("readability") or {}
        if body := block.get("cleaned_html"):
            head = f'<meta charset="utf-8"><title>{html.escape(block.get("title") or "")}</title>'
            page = f"<html><head>{head}</head><body><nav><ul>{MENU}</ul></nav>"
            page += f"<article>{body}</article><footer><ul>{MENU}</ul></footer></body></html>"
            pages.append(page.encode(errors="replace"))
    return pages


def extract_bare(page: Path) -> None:
    from article_md.extract.extractors import extract

    article = extract(page.read_text("utf-8"), f"https://gazeta.example/{page.stem}")
    page.with_suffix(".json").write_text(json.dumps(article))


def bare_pool(folder: Path) -> None:
    with ProcessPoolExecutor() as pool:
        list(pool.map(extract_bare, sorted(folder.glob("*.html"))))


def side_by_side(*commands: tuple[object, ...]) -> list[Cost]:
    """They run at the same time, so that any other load on the machine slows them alike."""
    started, costs = time.perf_counter(), {}
    processes = [subprocess.Popen(list(map(str, c)), stdout=subprocess.DEVNULL) for c in commands]
    for _ in processes:
        pid, status, usage = os.wait4(-1, 0)
        if status:
            sys.exit("a command failed")
        costs[pid] = Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime)
    return [costs[process.pid] for process in processes]


def compare_time(pages: list[bytes], rounds: int, folder: Path) -> None:
    from support.warcs import response

    with (folder / "pages.warc.gz").open("wb") as warc:
        for number, page in enumerate(pages):
            (folder / f"{number}.html").write_bytes(page)
            warc.write(gzip.compress(response(number, page)))
    command = (ARTICLE_MD, "extract", folder / "pages.warc.gz", "--output-dir", folder / "out")
    bare, ours = [], []
    for _ in range(rounds):
        shutil.rmtree(folder / "out", ignore_errors=True)
        costs = side_by_side((sys.executable, __file__, "--bare", folder), command)
        bare.append(costs[0])
        ours.append(costs[1])
        print(f"bare {bare[-1]}; extract {ours[-1]}; {ours[-1].against(bare[-1])}", flush=True)
    print(f"{len(pages):,} pages, against bare: {median_cost(ours).against(median_cost(bare))}")
    print(f"A second time takes {cost_of(*command).cpu / median_cost(ours).cpu:.2f} of the CPU")


def peaks_of_extract(pages: list[bytes], megabytes: int, folder: Path) -> tuple[int, int]:
    """Of the command's own process and of its largest worker, in bytes, sampled as they run."""
    from support.warcs import response

    smallest = sorted(pages, key=len)[:5]
    picture = gzip.compress(response("a.jpg", os.urandom(200_000), "Content-Type: image/jpeg"))
    with (folder / "huge.warc.gz").open("wb") as warc:
        for number, page in enumerate(islice(cycle(smallest), megabytes // 4 or 1)):
            warc.write(gzip.compress(response(number, page)) + picture * 20)
    command = [ARTICLE_MD, "extract", warc.name, "--output-dir", folder / f"out-{megabytes}"]
    process, own, worker = psutil.Popen(command, stdout=subprocess.DEVNULL), 0, 0
    while process.poll() is None:
        with suppress(psutil.Error):
            own = max(own, process.memory_info().rss)
            worker = max([worker, *(child.memory_info().rss for child in process.children())])
            process.wait(0.1)
    if process.returncode:
        sys.exit("extract failed")
    print(f"{megabytes:,} MB: peak {own / 1e6:.0f} MB, and {worker / 1e6:.0f} MB in a worker")
    return own, worker


def main() -> None:
    options = arguments(__doc__, pages=1000, rounds=3, megabytes=2000)
    pages = pages_from(options.articles)
    with scratch() as folder:
        if options.rounds:
            compare_time(list(islice(cycle(pages), options.pages)), options.rounds, folder)
        if options.megabytes:
            sizes = (options.megabytes // 100, options.megabytes)
            small, huge = (sum(peaks_of_extract(pages, size, folder)) for size in sizes)
            print(f"100 times the WARC takes {huge / small:.2f} times the memory")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--bare"]:
        bare_pool(Path(sys.argv[2]))
    else:
        main()
