"""What the report page says of sites, and of the days and runs in which something was amiss."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from article_md.archive.rows import STATUSES
from article_md.views.page import listing
from article_md.views.page.trend import trend_of
from support.articles import article, prose, read_table, save
from support.bucket import Bucket
from support.cli import article_md, run_here
from support.page import run, save_story, words, write_page
from support.servers import clean_env

NOW = datetime.now(UTC)
SINCE = f"since {(NOW - timedelta(2)).day} {NOW - timedelta(2):%B}"
WORSE = {  # the busiest first
    "shrunk.example": f"articles fell from 400 to 60 words {SINCE}",
    "anonymous.example": f"articles with no author rose from 0% to 100% {SINCE}",
    "rejected.example": f"rejected or doubtful crawls rose from 0% to 100% {SINCE}",
}


def deliver(folder, site, days_ago, length=400, **block):
    for day in days_ago:
        for number in range(3):
            name = f"{site}.example/{day}-{number}"
            data = article(f"<p>{prose(name, length)}</p>", **{"authors": ["Ana Lima"]} | block)
            when = (NOW - timedelta(day)).isoformat()
            data |= {"crawled_url": f"https://www.{name}", "crawled_at": when}
            save(folder / f"in/{name}.json", data)


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """A sound night, one on which three sites have broken, and a partial run."""
    folder = tmp_path_factory.mktemp("sites")
    for site in ("anonymous", "rejected", "shrunk", "recovered"):
        deliver(folder, site, range(3, 9))
    deliver(folder, "dropped", range(402, 408))
    deliver(folder, "dropped", [400, 401], title="")
    run(folder)
    deliver(folder, "anonymous", [1, 2], authors=[])
    deliver(folder, "rejected", [1, 2], title="")
    deliver(folder, "shrunk", [1, 2], 60)
    deliver(folder, "shrunk", [-300], 60)  # from a wrong clock
    deliver(folder, "recovered", [1, 2], title="")
    deliver(folder, "recovered", [0])
    run(folder)
    run(folder, "--limit", 1)
    return folder


@pytest.fixture(scope="module")
def latest(nights):
    return write_page(nights, name="latest.html")


def heights(page, site, shape):
    """For the last four days, how much of its strip a shape fills, in percent."""
    return page.locator(f"#sites tr:has-text('{site}.example') svg{shape}").evaluate(
        """(path) => [3.5, 2.5, 1.5, 0.5].map((back) => {
            const { width, height } = path.parentNode.viewBox.baseVal;
            const x = width - back;
            const points = Array.from({ length: height }, (_, y) => ({ x, y: y + 0.5 }));
            return (100 * points.filter((point) => path.isPointInFill(point)).length) / height;
        })"""
    )


def test_worse_sites_are_those_of_the_whole_run_in_its_words(nights, latest, visit):
    first, broken, _ = read_table(nights / "reports", "runs")
    assert dict(broken["worse_sites"]) == WORSE
    lines = [f"{site} is worse: {reason}." for site, reason in WORSE.items()]
    assert all(line in broken["message"] for line in lines)
    page = visit(latest)
    assert page.locator("#worse li").all_inner_texts() == lines
    assert "as of the whole run of" in words(page, "#worse")
    assert page.locator("#sites .worse p small").all_inner_texts() == list(WORSE.values())
    assert words(page, "#sites tr:has-text('rejected.') [data-label=Ready]") == "18 of 24 75.0%"
    page = visit(write_page(nights, "--run", first["run_id"]))
    assert page.locator("#worse, .worse").count() == 0


def test_a_run_with_a_worse_site_is_not_good_news(tmp_path, visit):
    deliver(tmp_path, "shrunk", range(3, 7))
    run(tmp_path)
    assert visit(write_page(tmp_path)).inner_text(".verdict.good h1") == "The run went well"
    deliver(tmp_path, "shrunk", [1, 2], 60)
    run(tmp_path)
    headline = visit(write_page(tmp_path)).inner_text(".verdict.mixed h1")
    assert headline == "The run finished, but the crawl needs a look"


def test_the_plots_show_the_break(latest, visit):
    page = visit(latest, script=False)
    assert heights(page, "anonymous", ".crawls path") == [100, 100, 100, 0]
    assert heights(page, "shrunk", ".words path") == [100, 15, 15, 15]
    assert heights(page, "rejected", ".ready path:not(.behind)") == [100, 0, 0, 0]
    assert heights(page, "rejected", ".ready .behind") == [100, 100, 100, 0]
    assert page.locator("#sites tr:has-text('dropped') .plot").count() == 0


@pytest.mark.parametrize("width", [320, 801, 930])
def test_headings_and_plots_keep_to_their_cells(latest, visit, width):
    page = visit(latest, width=width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    spilling = "(cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length"
    assert page.locator(".groups th").evaluate_all(spilling) == 0


def test_the_extractor_that_needs_most_rescues_comes_first(tmp_path, visit):
    for number in range(4):
        save_story(tmp_path, f"own{number}")
        save_story(tmp_path, f"rescued{number}", body="", is_short=True)
    for number in range(10):
        save(tmp_path / f"in/{number}.json", article(extractor="readability"))
    save(tmp_path / "in/untitled.json", article(extractor="readability", title=""))
    run(tmp_path, "--fallback-extractor")
    page = visit(write_page(tmp_path))
    assert page.locator("#extractors th bdi").all_inner_texts() == ["newspaper4k", "readability"]


@pytest.mark.parametrize(
    ("hours", "gaps"),
    [([2, 16, 50], [(2, 1)]), ([2, 40, 50], []), ([23, 49, 122], [(2, 1), (4, 2)])],
)
def test_the_trend_marks_the_dates_that_had_no_run(hours, gaps):
    starts = [datetime(2026, 3, 1, tzinfo=UTC) + timedelta(hours=hour) for hour in hours]
    usual = dict.fromkeys(STATUSES, 0) | {"dry_run": False, "files": 0, "parameters": "{}"}
    runs = [
        usual | {"run_id": str(start), "started_at": start, "finished_at": start + timedelta(0.05)}
        for start in starts
    ]
    trend = trend_of(SimpleNamespace(with_counts=lambda run: run), runs, starts[-1])
    assert [(step.started.day, step.days) for step in trend.steps if step.days] == gaps


def test_excluding_is_not_fixing_and_a_refused_run_took_nothing(tmp_path, visit):
    for site in ("alfa", "beta"):
        save_story(tmp_path, site, f"{site}.example", body="")
    (rules := tmp_path / "rules.toml").write_text("")
    run(tmp_path, "--site-rules", rules)
    rules.write_text('["beta.example"]\nexclude = true')
    run(tmp_path, "--site-rules", rules, "--only-failed")
    assert visit(write_page(tmp_path)).inner_text("h1") == "The retry fixed 0 of 2 files"
    assert run(tmp_path) == 1
    assert words(visit(write_page(tmp_path)), ".lead") == "It left 2 of 2 files undone."


def test_a_large_site_does_not_crowd_a_small_one_out_of_the_list(tmp_path, visit, monkeypatch):
    monkeypatch.setattr(listing, "_LIMITS", {"failing": 10, "files": 1})
    for site, count in (("small", 4), ("large", 20)):
        for number in range(count):
            save_story(tmp_path, f"{site}{number}", f"{site}.example", body="")
        run(tmp_path)
    page = visit(write_page(tmp_path))
    page.select_option("[name=site]", "small.example")
    assert page.inner_text("#found") == "4 files" and page.is_hidden("#shortfall")
    page.select_option("[name=site]", "large.example")
    assert "of 20 such files" in page.inner_text("#shortfall")


def test_the_page_is_made_from_reports_on_s3(tmp_path, settings, visit):
    bucket, env = Bucket(settings, "page-of-sites"), clean_env(**settings)
    reports = f"{bucket.url}/reports"
    deliver(tmp_path, "rejected", range(3, 9))
    deliver(tmp_path, "rejected", [1, 2], title="")
    run_here(tmp_path, "--report-dir", reports, "--workers", 1, env=env)
    stored = bucket.read("reports")
    done = article_md("report", reports, "--html", f"{bucket.url}/a/b.html", cwd=tmp_path, env=env)
    assert (done.returncode, done.stderr) == (0, "") and bucket.read("reports") == stored
    bucket.download("a", tmp_path)
    page = visit(tmp_path / "b.html")
    assert "6 failing 0 to review 18 documents" in words(page, "#now")
    assert page.inner_text("#found") == "6 files"
    assert WORSE["rejected.example"] in words(page, "#worse")
    assert heights(page, "rejected", ".ready path:not(.behind)") == [100, 0, 0, 0]
