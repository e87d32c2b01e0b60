"""The report page's counts, in a real browser, against what is on the disk."""

import signal
from collections import Counter

from article_md.model.errors import FAILURES, REJECTIONS
from support.articles import read_table
from support.nights import PAGES, Nights
from support.page import followed_counts, run, save_story, words, write_page

FLAGS = ("--site-rules", "rules.toml", "--max-prune-rate", 1)
SHORT = "<p>Only a teaser.</p>"


def numbers(page, selector):
    return [int(text.split()[0]) for text in page.locator(selector).all_inner_texts()]


class CheckedRuns:
    """After each run, the page must say what the disk shows, of that night and all before."""

    def __init__(self, folder, visit):
        self.folder, self.visit = folder, visit
        self.documents, self.sizes, self.broken = {}, [], set()
        (folder / "rules.toml").write_text("")

    def run(self, *flags, failing, **places):
        run(self.folder, *FLAGS, *flags, **places)
        return self.check(failing)

    def check(self, failing):
        before = self.documents.keys()
        self.documents = {path.stem: path.read_text() for path in self.folder.glob("markdown/*.md")}
        self.sizes.insert(0, len(self.documents))
        teasers = sum("Only a teaser" in text for text in self.documents.values())
        ready = (name for name, text in self.documents.items() if "Only a teaser" not in text)
        sites = Counter(name.partition("-")[0] for name in ready if name not in self.broken)

        page = self.visit(write_page(self.folder))
        assert numbers(page, "#now b") == [failing, teasers, len(self.documents)]
        assert page.locator(".entries li").count() == teasers
        added, deleted = len(self.documents.keys() - before), len(before - self.documents.keys())
        assert numbers(page, "#news b")[2] == numbers(page, "[data-label=Added]")[0] == added
        assert numbers(page, "[data-label=Deleted]")[0] == deleted
        assert list(map(int, page.locator("#size .value").all_text_contents())) == self.sizes[::-1]
        for site, count in sites.items():
            shown = words(page, f"#sites tr:has-text('{site}.example') [data-label=Ready]")
            assert shown.startswith(f"{count} of ")
        assert [link for link in followed_counts(page) if link[1] != link[2]] == []
        return page


def test_counts_agree_with_the_disk_night_after_night(tmp_path, visit):
    nights = CheckedRuns(tmp_path, visit)
    for site in ("alfa", "beta"):
        for number in range(4):
            save_story(tmp_path, f"{site}-{number}", f"{site}.example")
        save_story(tmp_path, f"{site}-short", f"{site}.example", body=SHORT, is_short=True)
        save_story(tmp_path, f"{site}-empty", f"{site}.example", body="")
    nights.run(failing=2)

    for name in ("alfa-0", "alfa-empty", "beta-short"):
        (tmp_path / f"in/{name}.json").unlink()
    (tmp_path / "in/alfa-1.json").write_text("{")
    nights.broken.add("alfa-1")
    nights.run(failing=2)
    nights.run("--prune", failing=2)

    (tmp_path / "nothing").mkdir()
    assert "found no files" in nights.run(manifest="nothing", failing=2).inner_text("h1")

    (tmp_path / "rules.toml").write_text('["beta.example"]\nexclude = true')
    nights.run(failing=1)
    first_run = read_table(tmp_path / "reports", "runs")[0]["run_id"]
    for flags in ((), ("--run", first_run)):
        assert "Story beta-1" not in write_page(tmp_path, *flags).read_text("utf-8")

    (tmp_path / "rules.toml").write_text("")
    (tmp_path / "markdown/alfa-2.md").unlink()
    nights.run(failing=2)


def test_counts_agree_with_the_model_after_edits_stops_and_kills(tmp_path, visit, launchers):
    nights = Nights(tmp_path, launchers, newest_per_url=True, prune=True, max_prune_rate=1.0)

    def check_page():
        page = visit(write_page(nights.home))
        entries = nights.entries()
        failing = sum(entries[name].outcome in REJECTIONS | FAILURES for name in nights.crawls)
        documents = sum(bool(entry.document) for entry in entries.values())
        assert numbers(page, "#now b")[::2] == [failing, documents]
        assert documents == len(nights.files()) == int(page.inner_text("[data-label=Documents]"))
        assert [link for link in followed_counts(page) if link[1] != link[2]] == []
        return page

    for name, story in zip("abcd", PAGES, strict=True):
        nights.crawl(name, story)
    nights.interrupted_run("/b.md", ending=signal.SIGINT)
    page = visit(write_page(nights.home))
    assert "was stopped" in page.inner_text("h1")
    assert numbers(page, "#news b")[2] == numbers(page, "#now b")[2] == len(nights.files()) > 0
    nights.run()
    check_page()

    nights.edit("a")
    nights.delete_input("a")
    nights.crawl("e", PAGES[1], "whole", 1, 1)
    nights.edit("d")
    nights.crawl("d", PAGES[3], "whole", 1, 1)
    nights.interrupted_run("/e.md", ending=signal.SIGKILL)
    assert "killed" in visit(write_page(nights.home)).inner_text("h1")
    nights.set_rule(PAGES[2], exclude=True)
    nights.run()
    check_page()
    nights.run_on_empty_folder()
    check_page()


def test_days_with_no_run_leave_a_mark(kept, visit):
    page = visit(write_page(kept.parent))
    assert page.locator("#rate .mark").all_text_contents().count("∅") == 2
    assert "No run for 6 days" in page.locator("#runs .gap").last.text_content()
    assert "had had no run since 2026-09-10" in words(page, "#silence")
