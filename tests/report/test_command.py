import csv

import pytest

from support.articles import article, save, save_many
from support.cli import article_md, run_here

MARKUP = "<img src=x onerror=alert(1)>\x1b[31m"


def report(kept, *flags):
    return article_md("report", *flags, cwd=kept.parent)


def test_it_prints_the_latest_run_and_the_trend(kept):
    summary, _, trend = report(kept).stdout.partition("Recent runs")
    assert "CompletedWithFailures: 16 files" in summary
    assert "/srv/news/articles/perdido.json: There is no such file." in summary
    rows = [line.split()[-6:] for line in trend.splitlines()[1:]]
    assert [row[-1] for row in rows] == ["18.8%", "-", "14.3%", "16.7%", "8.3%"]  # no dry run
    assert rows[1][0] == "Unfinished"


@pytest.mark.parametrize(
    ("run", "status", "words"),
    [
        ("b21803", 0, "rejected          2  (+1 since the previous run)"),
        ("2d0590", 0, "(dry run)"),
        ("d0aead", 0, "still going, or it was killed"),
        ("20260909", 1, "2 runs match"),
        ("' OR 1=1", 1, "No run matches"),
    ],
)
def test_choosing_a_run(kept, run, status, words):
    done = report(kept, "--run", run)
    assert done.returncode == status and words in done.stdout + done.stderr


def test_a_missing_or_damaged_report_is_named(kept):
    assert "There is no report in" in report(kept, "elsewhere").stderr
    [part] = kept.glob("files/run_date=2026-09-10/*")
    part.write_bytes(part.read_bytes()[:100])
    done = report(kept)
    assert done.returncode == 1 and part.name in done.stderr


def test_the_trend_says_which_runs_were_retries(tmp_path):
    save(tmp_path / "in/empty.json", article(""))
    run_here(tmp_path)
    run_here(tmp_path, "--only-failed", "--report-rows", "changed")
    printed = article_md("report", "--csv", "rows.csv", cwd=tmp_path).stdout
    assert "stored only the rows whose outcome had changed" in printed
    assert ["(retry)" in line for line in printed.splitlines()[-2:]] == [True, False]


def test_csv_cells_stay_text_in_a_spreadsheet(tmp_path):
    titles = ["=1+1", "+351 ação", "-2", "@ana", 'Um, "dois"; três']
    for number, title in enumerate(titles):
        save(tmp_path / "in" / f"{number}.json", article(title=title, authors=["=A1", "Rui"]))
    run_here(tmp_path)
    article_md("report", "--csv", "rows.csv", cwd=tmp_path)
    text = (tmp_path / "rows.csv").read_bytes().decode()
    assert text.startswith("\ufeffrun_id,") and text.endswith("\r\n")
    rows = list(csv.DictReader(text.splitlines()))
    assert [row["title"] for row in rows] == ["'=1+1", "'+351 ação", "'-2", "'@ana", titles[4]]
    assert {row["authors"] for row in rows} == {"'=A1; Rui"}


def test_failures_limits_the_csv(kept):
    report(kept, "--csv", "rows.csv", "--failures")
    with (kept.parent / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        statuses = [row["status"] for row in csv.DictReader(file)]
    assert sorted(statuses) == ["failed", "rejected", "rejected"]
    assert "Give --csv FILE too" in report(kept, "--failures").stderr


@pytest.mark.parametrize("other", ["out", "./out", "link"])
def test_the_page_and_the_csv_cannot_share_a_file(kept, other):
    (kept.parent / "link").symlink_to("out")
    done = report(kept, "--html", "out", "--csv", other)
    assert done.returncode == 1 and "its own file" in done.stderr
    assert not (kept.parent / "out").exists()


def test_outside_text_does_not_reach_the_terminal_as_controls(tmp_path):
    save(tmp_path / "in" / f"{MARKUP}.json", article("", error=MARKUP))
    run_here(tmp_path)
    printed = article_md("report", cwd=tmp_path).stdout
    assert "onerror" in printed and "\x1b" not in printed


def test_failures_that_a_run_did_not_store_again_are_still_named(tmp_path):
    save_many(tmp_path / "in", 2)
    for name in ("old", "new"):
        (tmp_path / f"in/{name}.json").write_text("{")
        run_here(tmp_path, "--report-rows", "changed")
    done = article_md("report", "--csv", "rows.csv", "--failures", cwd=tmp_path)
    rows = (tmp_path / "rows.csv").read_text("utf-8").splitlines()[1:]
    assert len(rows) == 2
    for name, row in zip(("new.json", "old.json"), rows, strict=True):
        assert name in row and name in done.stdout
