"""Each benchmark runs at a small size, and prints its last figure. No figure is judged."""

import subprocess
import sys

import pytest

from support.articles import EXAMPLES, ROOT, article, prose, save
from support.servers import clean_env, skip_if_quick

BENCHMARKS = ROOT / "benchmarks"
SMALL = {
    "export": ("ARTICLES --files 24", "24 files to all.jsonl.gz"),
    "extract": ("ARTICLES --pages 4 --rounds 1 --megabytes 8", "times the memory"),
    "fidelity": ("ARTICLES --rounds 1", "fell back to plain"),
    "fuzz_cost": ("--shapes 2 --size 2000", "ordinary is"),
    "memory": ("ARTICLES --files 60 --stops 0", "resuming: "),
    "report_page": ("ARTICLES --small 20 --large 100", "ratios: time"),
    "review": ("--files 30 --rounds 2", "Huge against small"),
    "scale": ("ARTICLES --files 100 --rounds 1 --nights 25 --documents 40", "report --html"),
    "scale_out": ("ARTICLES --files 60 --objects 12 --rounds 1", "with 20 ms added"),
    "shared_address": ("--files 10 --rounds 1", "crawls of one story"),
    "soak": ("--kills 3 --flow-kills 0", "No fault was found"),
    "split": ("ARTICLES --megabytes 1", "times the memory"),
    "stories": ("ARTICLES --files 200", "export --since"),
    "suggest_rules": ("--files 100", "100 documents"),
    "throughput": ("ARTICLES --files 60 --rounds 1", "against import prefect"),
    "watching": ("ONE_SITE --sites 3 --months 1 --breaks 1", "named within days"),
}
# tests/editing/ checks what these print, and `throughput` runs the last.
ELSEWHERE = {"ablation", "doubt", "editorial", "fit_curation", "bare_script"}


def test_no_benchmark_is_left_out():
    scripts = {path.stem for path in BENCHMARKS.glob("*.py") if "__main__" in path.read_text()}
    assert scripts == SMALL.keys() | ELSEWHERE


@pytest.mark.parametrize("name", SMALL)
def test_a_benchmark_runs(name, tmp_path):
    skip_if_quick()
    for number in range(8):
        save(tmp_path / f"{number}.json", article(f"<p>{prose(str(number), 200)}</p>"))
    folders = {"ARTICLES": EXAMPLES / "articles", "ONE_SITE": tmp_path}
    flags, last_words = SMALL[name]
    arguments = [folders.get(flag, flag) for flag in flags.split()]
    command = [sys.executable, BENCHMARKS / f"{name}.py", *arguments]
    done = subprocess.run(command, env=clean_env(), capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert last_words in done.stdout
