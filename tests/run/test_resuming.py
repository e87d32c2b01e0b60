import pytest

from article_md.archive.store import ReportStore
from article_md.run import rerun
from article_md.run.parameters import RunParameters
from article_md.run.plain import run_without_prefect
from article_md.run.watcher import Watcher
from support.articles import article, last_run, outputs, save, save_many
from support.cli import warm_workers

NEW, SAME = "converted", "unchanged"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run three articles, and return each row's status."""
    monkeypatch.chdir(tmp_path)
    save_many(tmp_path / "in", 3)

    def run(**changes):
        with warm_workers():
            run_without_prefect(RunParameters(manifest="in", workers=1, **changes), Watcher())
        return [row["status"] for row in last_run("reports")[1]]

    return run


def test_unchanged_rows_keep_their_metadata(run):
    run()
    _, first = last_run("reports")
    assert run() == run() == [SAME] * 3
    per_run = {"run_id", "status", "stage", "processed_at", "duration_ms"}
    per_run |= {"previous_status", "change", "added"}
    for before, after in zip(first, last_run("reports")[1], strict=True):
        assert {name for name in before if before[name] != after[name]} == per_run


def test_only_what_changed_is_converted(run, tmp_path):
    run()
    expected = outputs("markdown")
    (tmp_path / "markdown/0000.md").unlink()
    (tmp_path / "markdown/0001.md").write_text("")
    assert run() == [NEW, NEW, SAME]
    assert outputs("markdown") == expected
    save(tmp_path / "in/0002.json", article("<p>Corrigido.</p>"))
    assert run() == [SAME, SAME, NEW]
    assert run(force=True) == [NEW] * 3


@pytest.mark.parametrize(
    "option",
    [
        {"tidy": True},
        {"front_matter": True},
        {"fallback_extractor": True},
        {"extractor": "newspaper4k"},
    ],
)
def test_each_option_counts(run, option):
    run()
    assert run(**option) == [NEW] * 3
    assert run(**option) == [SAME] * 3


def test_a_new_converter_converts_again(run, monkeypatch):
    run()
    monkeypatch.setattr(rerun, "converter_version", lambda: "9.0+next")
    assert run() == [NEW] * 3


def test_two_output_folders_can_share_reports(run):
    run()
    assert run(output_dir="tidy", tidy=True) == [NEW] * 3
    assert run() == [SAME] * 3


def test_a_limited_run_hides_no_earlier_work(run):
    assert run(limit=2) == [NEW] * 2
    assert run(limit=1) == [SAME]
    assert run() == [SAME, SAME, NEW]


def test_only_failed_takes_the_latest_rows(run, tmp_path):
    for name in ("0000", "0002"):
        save(tmp_path / f"in/{name}.json", {})
    assert run() == ["rejected", NEW, "rejected"]
    save_many(tmp_path / "in", 4)
    assert run(only_failed=True, dry_run=True) == [NEW] * 2
    assert run(only_failed=True, limit=1) == [NEW]
    assert run(only_failed=True) == [NEW]
    assert run(only_failed=True) == []
    assert "1 of the entries have no earlier row" in last_run("reports")[0]["message"]
    assert sorted(outputs("markdown")) == ["0000.md", "0001.md", "0002.md"]


def test_a_dry_run_writes_no_markdown_and_misleads_no_later_run(run, tmp_path):
    assert run(dry_run=True) == [NEW] * 3
    assert not (tmp_path / "markdown").exists()
    assert run() == [NEW] * 3
    assert run(dry_run=True, tidy=True) == [NEW] * 3
    assert run() == [SAME] * 3


def test_a_rerun_reads_no_earlier_rows(run, tmp_path, monkeypatch):
    save(tmp_path / "in/bad.json", {})
    run()
    run()
    save(tmp_path / "in/new.json")
    opened, real_load = [], ReportStore.load
    monkeypatch.setattr(ReportStore, "load", lambda s, a: opened.append(a) or real_load(s, a))
    assert run() == [SAME, SAME, SAME, "rejected", NEW]
    # A log that was written within the last clock tick is checked.
    assert {name.partition("/")[0] for name in opened} - {"log"} == {"catalog", "folders"}


def test_a_damaged_report_only_costs_a_conversion(run, tmp_path):
    run()
    for part in tmp_path.glob("reports/**/*.parquet"):
        part.write_bytes(b"damaged")
    with warm_workers():
        summary = run_without_prefect(RunParameters(manifest="in"), Watcher())
    assert (summary.run["state"], summary.run["converted"]) == ("Completed", 3)
