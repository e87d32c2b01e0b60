"""The benchmarks that score, refit and take apart `--curate`."""

import importlib
import runpy
import sys

import pytest

from article_md.editing.curate import weights
from support.articles import EXAMPLES, ROOT, article, save

LIGHTHOUSE = (EXAMPLES / "curation", EXAMPLES / "curation-answers.json")


@pytest.fixture
def benchmark(monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setattr(weights, "BLOCK", weights.BLOCK)  # a fit replaces them

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_module(name, run_name="__main__")
        return capsys.readouterr().out

    return run


def test_only_the_curated_example_is_sound(benchmark):
    rows = [line.split(" | ") for line in benchmark("editorial", *LIGHTHOUSE).splitlines()[4:]]
    assert [row[0] for row in rows if row[2] == "1.000"] == ["| --curate"]
    assert rows[-1][1] == "1.000"


def test_whole_sites_are_held_back(benchmark, tmp_path):
    for number in range(12):
        address = f"https://{number // 2}.example/{number}"
        save(tmp_path / f"{number}.json", article() | {"crawled_url": address})
    answers = save(tmp_path / "answers.json", {number: {"title": "Ponte"} for number in range(12)})
    tables = [
        benchmark("editorial", tmp_path, answers, "--sites", part)
        for part in ("tuning", "held-back")
    ]
    counts = [int(table.split()[1]) for table in tables]
    assert sum(counts) == 12 and all(count and count % 2 == 0 for count in counts)


def test_the_ablation_misses_the_rule_that_keeps_the_table(benchmark):
    table = benchmark("ablation", *LIGHTHOUSE, "--sites", "all")
    assert "| is_footnote | 0 | +0.0000 |" in table
    assert "| is_structure | 1 | -0." in table
    assert "| choosing the authors | 1 | +0 | -1 | +0 |" in table


@pytest.mark.usefixtures("benchmark")
def test_the_fit_finds_known_odds():
    rows = [
        ({"lone": 0}, True, 9),
        ({"lone": 0}, False, 1),
        ({"lone": 1}, True, 5),
        ({"lone": 1}, False, 5),
    ]
    fitted = importlib.import_module("fit_curation").fit(rows * 100, penalty=0)
    assert fitted == pytest.approx({"bias": 2.197, "lone": -2.197}, abs=0.01)


def test_a_refit_has_the_features_of_the_shipped_weights(benchmark, tmp_path):
    benchmark("fit_curation", *LIGHTHOUSE, "--sites", "all", "--to", tmp_path / "weights.py")
    fitted = runpy.run_path(tmp_path / "weights.py")
    assert (fitted["BLOCK"].keys(), fitted["BODY"].keys()) == (
        weights.BLOCK.keys(),
        weights.BODY.keys(),
    )
