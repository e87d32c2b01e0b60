"""How long a decision takes to show in `review`, in a huge archive and in a small one.

The articles are short and made up. A decision is timed from its request to the page's last byte.
"""

import argparse
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import unquote_plus

import httpx

from common import ARTICLE_MD, scratch, timed
from support.articles import article, prose, save

SETTINGS = 'manifest = "in"\nsite_rules = "rules.toml"\nnewest_per_url = true\n'
SMALL = 1_000


def make_archive(count: int, folder: Path) -> None:
    """On 200 sites. One article in seven needs review, since another extractor has far more."""
    texts = [prose(number, 60) for number in range(500)]
    for number in range(count):
        body = f"<p>{texts[number % len(texts)]}</p><p>{prose(number, 20)}</p>"
        data = article(body, title=f"Sobre {prose(number, 4)}")
        data["crawled_url"] = f"https://site{number % 200}.example.org/{number}"
        if number % 7 == 0:
            data["trafilatura"] = {"markdown": texts[0] * 8}
        save(folder / f"in/{number % 200}/{number}.json", data)
    (folder / "article-md.toml").write_text(SETTINGS)
    (folder / "rules.toml").touch()
    timed(ARTICLE_MD, "run", "--config", folder / "article-md.toml", "--no-prefect")


@contextmanager
def reviewing(folder: Path) -> Iterator[httpx.Client]:
    command = [ARTICLE_MD, "review", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as app:
        try:
            address = httpx.URL(app.stdout.readline().split()[-1])
            base = address.copy_with(query=None)
            with httpx.Client(
                base_url=base, params=address.params, follow_redirects=True, timeout=60
            ) as client:
                yield client
        finally:
            app.terminate()


def seconds_of_approvals(folder: Path, rounds: int) -> Iterator[float]:
    with reviewing(folder) as client:
        for _ in range(rounds):
            first = re.search(r"/document\?[^>]*name=([^&\"]*)", client.get("/").text)[1]
            page = client.get("/document", params={"name": unquote_plus(first)})
            form = dict(re.findall(r'name="(name|version)" value="([^"]*)"', page.text))
            while client.get("/status").json()["busy"]:  # as while an editor reads
                time.sleep(0.1)
            started = time.perf_counter()
            page = client.post("/decide", data=form | {"action": "approve"})
            yield time.perf_counter() - started
            assert 'id="verdict">ready' in page.text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=20)
    options, medians = parser.parse_args(), []
    for count in (min(SMALL, options.files), options.files):
        with scratch() as folder:
            make_archive(count, folder)
            seconds = list(seconds_of_approvals(folder, options.rounds))
        medians.append(median(seconds))
        print(f"{count:,} files: median {medians[-1]:.2f} s, slowest {max(seconds):.2f} s")
    print(f"Huge against small: {medians[1] / medians[0]:.1f}")


if __name__ == "__main__":
    main()
