"""Templates and site rules in whole runs."""

import os

import pytest

from article_md_cli.main import main
from support.articles import article, last_run, save
from support.cli import run_here

NEW, SAME = "converted", "unchanged"


@pytest.fixture
def run(tmp_path):
    """Run three articles, of which the last lacks its selected block, and return their rows."""
    lacking = article() | {"selected_extractor": "readability"}
    for host, data in {"a": article(authors=["Ana"]), "b": article(), "c": lacking}.items():
        save(tmp_path / f"in/{host}.json", data | {"crawled_url": f"https://www.{host}.example/1"})

    def run(flag, text):
        (tmp_path / "file").write_text(text)
        run_here(tmp_path, flag, "file", "--workers", "1")
        return last_run(tmp_path / "reports")[1]

    return run


def statuses(rows):
    return [row["status"] for row in rows]


def test_a_change_of_rules_reconverts_that_host_alone(run, tmp_path):
    a, c = '[a.example]\nsite_name = "A"\n', '[c.example]\nextractor = "newspaper4k"\n'
    spoilt = '[b.example]\nextractor = "readability"\n'
    assert statuses(run("--site-rules", "")) == [NEW, NEW, "rejected"]
    assert statuses(run("--site-rules", a + spoilt)) == [NEW, "rejected", "rejected"]
    assert "**Site:** A  \n" in (tmp_path / "markdown/a.md").read_text()
    assert statuses(run("--site-rules", f"{c}# the same\n{a}")) == [SAME, NEW, NEW]
    for path in (tmp_path / "in").iterdir():
        os.utime(path)  # so that the digests decide
    rows = run("--site-rules", c)
    assert statuses(rows) == [NEW, SAME, SAME]
    assert [bool(row["site_rules"]) for row in rows] == [False, False, True]


def test_a_change_of_template_reconverts_all(run):
    assert statuses(run("--template", "{{ body }}"))[:2] == [NEW, NEW]
    assert statuses(run("--template", "{{ body }}"))[:2] == [SAME, SAME]
    rows = run("--template", "{{ authors[0] }}")
    assert statuses(rows)[:2] == [NEW, "failed"]
    assert (rows[0]["warnings"], rows[1]["error_code"]) == ([], "template_error")


@pytest.mark.parametrize("flag", ["--template", "--site-rules"])
@pytest.mark.parametrize("command", [["convert", "in/a.json"], ["run", "in"]])
def test_a_bad_file_stops_everything_first(tmp_path, monkeypatch, capsys, command, flag):
    save(tmp_path / "in/a.json")
    (tmp_path / "bad").write_text("\n{{ title }")
    monkeypatch.chdir(tmp_path)
    assert main([*command, flag, "bad"]) == 1
    assert capsys.readouterr().err.startswith("article-md: bad, line 2: ")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.json", "bad", "in"]
