"""The benchmark of truncated bodies and listings."""

import runpy
import sys

from support.articles import ROOT, article, save
from support.curating import STORY, TITLE, as_html


def test_it_cuts_a_sound_article_and_counts_listings(monkeypatch, capsys, tmp_path):
    save(tmp_path / "home.json", article() | {"crawled_url": "https://example.org/"})
    (notices := tmp_path / "notices.txt").write_text("Subscribe to read the rest.\n")
    blocks = [f"{one} {other}" for one in STORY[:2] for other in STORY[2:]]
    save(tmp_path / "own" / "bridge.json", article(as_html(blocks), title=TITLE))
    answers = save(tmp_path / "own" / "answers", {"bridge": {"body": " ".join(blocks)}})
    sets = tmp_path / "own", answers
    arguments = ["doubt", *sets, "--listings", tmp_path, "--notices", notices]
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
    runpy.run_module("doubt", run_name="__main__")
    rows = {line[:20].strip(): line[20:].split() for line in capsys.readouterr().out.splitlines()}
    assert rows["sound"][:2] == ["1", "1.000"]
    assert rows["cut"][:3] == ["1", "0.000", "1.000"]
    assert rows["listings"][:2] == ["1", "0.000"]
