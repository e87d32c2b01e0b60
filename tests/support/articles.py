"""Small articles for tests, and reading what a run left behind."""

import json
import random
from pathlib import Path

import pyarrow.dataset

from article_md.archive.marker import MARKER

URL = "https://example.org/cidade/2026/ponte"
BODY_FIELDS = {
    "trafilatura": "markdown",
    "newspaper4k": "article_html",
    "readability": "cleaned_html",
}
ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def article(body="<p>A ponte reabriu.</p>", extractor="newspaper4k", **block):
    return {
        "selected_extractor": extractor,
        "crawled_url": URL,
        extractor: {"title": "Ponte reaberta", BODY_FIELDS[extractor]: body} | block,
    }


def prose(seed, words=30):
    """A sentence of made-up words, which starts alike for one seed at any length."""
    choose = random.Random(f"{seed}").choices
    syllables = [consonant + vowel for consonant in "bdflmnprstv" for vowel in "aeiou"]
    return " ".join("".join(choose(syllables, k=3)) for _ in range(words)).capitalize() + "."


def save(path, data=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(article() if data is None else data), "utf-8")
    return path


def save_many(folder, count):
    """Distinct articles named 0000.json and up."""
    for number in range(count):
        save(folder / f"{number:04d}.json", article(f"<p>Boletim <b>{number}</b> da obra.</p>"))
    return folder


def read_table(report_dir, table):
    """Every row of `files` or `runs`, oldest run first and then in manifest order."""
    rows = pyarrow.dataset.dataset(Path(report_dir, table)).to_table().to_pylist()
    return sorted(rows, key=lambda row: (row["run_id"], row.get("manifest_line")))


def last_run(report_dir):
    """The latest run's row, and its files' rows."""
    run = read_table(report_dir, "runs")[-1]
    return run, [row for row in read_table(report_dir, "files") if row["run_id"] == run["run_id"]]


def outputs(folder):
    """Every file below the folder, hidden ones included but for the marker, by relative name."""
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != MARKER)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def comparable(rows):
    """Rows without the columns that depend on when and where the run happened."""
    varying = {"crawled_at", "run_id", "processed_at", "duration_ms", "input_path", "output_path"}
    return [{name: value for name, value in row.items() if name not in varying} for row in rows]
