"""A whole run says when the crawl has gone wrong, and alerts once."""

from datetime import UTC, datetime, timedelta

import pytest

from article_md.archive.opening import open_archive
from article_md.watching.tallies import Tally
from article_md.watching.worse import worse_sites
from support.archive import message
from support.articles import article, prose, save

NOW = datetime.now(UTC)
YESTERDAY = f"{(NOW - timedelta(1)).day} {NOW - timedelta(1):%B}"


def deliver(archive, days_ago, site="www.alfa.example", words=400, name=None, **block):
    """Five crawls on each of those days. With `name`, they take that day's files and addresses."""
    for day in days_ago:
        for number in range(5):
            own = f"{site}/{day if name is None else name}-{number}"
            data = article(f"<p>{prose(own, words)}</p>", **{"authors": ["Ana Lima"]} | block)
            when = (NOW - timedelta(day)).isoformat()
            save(
                archive.inputs / f"{own}.json",
                data | {"crawled_url": f"https://{own}", "crawled_at": when},
            )


def night(archive, **parameters):
    return archive.run(max_failure_rate=1, **parameters)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"words": 60}, "articles fell from 400 to 60 words"),
        ({"authors": []}, "articles with no author rose from 0% to 100%"),
        ({"title": ""}, "rejected or doubtful crawls rose from 0% to 100%"),
    ],
)
def test_a_site_that_breaks_alerts_once_and_is_named_until_it_recovers(archive, change, reason):
    deliver(archive, range(2, 8))
    deliver(archive, range(8), "beta.example")
    assert night(archive).run["worse_sites"] == {}
    deliver(archive, [1], **change)
    assert "worse_sites" not in night(archive, limit=1).run
    first, second = night(archive), night(archive)
    for summary in (first, second):
        assert summary.run["worse_sites"] == {"alfa.example": f"{reason} since {YESTERDAY}"}
        assert f"alfa.example is worse: {reason}" in message(summary)
    assert [row["alert"] for row in archive.table("runs")[-2:]] == [True, False]
    deliver(archive, [0])
    assert night(archive).run["worse_sites"] == {}


@pytest.mark.parametrize("change", [{"title": ""}, {"authors": []}, {"words": 60}])
def test_crawls_under_the_same_names_are_compared_with_those_that_they_follow(archive, change):
    deliver(archive, range(1, 4))
    night(archive)
    for name in range(1, 4):
        deliver(archive, [0], name=name, **change)
    assert list(night(archive).run["worse_sites"]) == ["alfa.example"]


def test_a_daily_site_that_goes_quiet_is_worse_unless_it_was_dropped(archive, tmp_path):
    deliver(archive, range(3, 11))
    deliver(archive, range(40, 48), "beta.example")
    [(site, reason)] = night(archive).run["worse_sites"].items()
    assert site == "alfa.example" and reason.startswith("nothing has come since")
    (rules := tmp_path / "rules.toml").write_text('["alfa.example"]\nexclude = true')
    assert night(archive, site_rules=str(rules)).run["worse_sites"] == {}


@pytest.mark.parametrize(("silent_days", "is_worse"), [(2, False), (4, False), (5, True)])
def test_a_site_that_rests_on_weekends_may_take_a_long_one(silent_days, is_worse):
    friday = datetime(2026, 3, 27).date()
    days = (friday - timedelta(back) for back in reversed(range(28)))
    site = {day: Tally(crawls=20) for day in days if day.weekday() < 5}
    assert bool(worse_sites({"a": site}, friday + timedelta(silent_days + 1))) == is_worse


def test_min_new_fails_a_whole_run_that_finds_too_little(archive):
    archive.fill(3)
    assert archive.run(min_new=3).run["state"] == "Completed"
    archive.add("00", None, "Segunda versão")
    summary = archive.run(min_new=2, force=True)
    assert (summary.run["state"], summary.run["new_inputs"]) == ("Failed", 1)
    assert "1, where --min-new is 2" in message(summary) and summary.run["alert"]
    assert archive.run(min_new=2, limit=1).run["state"] == "Completed"


@pytest.mark.parametrize(
    ("days_ago", "alerts"),
    [(range(1, 8), True), (range(1, 7), False), ([1, 2, 3, 4, 5, 6, 8], False), (range(7), False)],
)
def test_an_empty_night_alerts_once_after_a_week_of_daily_news(archive, days_ago, alerts):
    archive.fill(2).run()
    with open_archive(str(archive.output), str(archive.reports), False, print, print) as held:
        assert len(held.catalog.head.news) == 1
        held.catalog.head.news = sorted(NOW - timedelta(day) for day in days_ago)
        held.catalog.commit()
    first, second = archive.run(), archive.run()
    assert (first.run["alert"], "nothing is new" in message(first)) == (alerts, alerts)
    assert first.run["state"] == "Completed" and not second.run["alert"]
