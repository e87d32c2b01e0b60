"""Making a report page in this process, and reading it as a browser shows it."""

from contextlib import chdir

from playwright.sync_api import expect

from article_md_cli.main import main
from support.articles import article, save
from support.cli import run_here

MARKUP = "</script><img src=x onerror=alert(1)><!--<script>"
LONG_TEXT = f"<p>{'Many more words follow here. ' * 15}</p>"


def story(address, title, body="<p>The council met on Monday.</p>", is_short=False, **block):
    """A short one needs review, because another extractor has far more."""
    longer = {"readability": {"cleaned_html": LONG_TEXT}} if is_short else {}
    return article(body, title=title, **block) | longer | {"crawled_url": f"https://{address}"}


def save_story(folder, name, site="alfa.example", crawled_at=None, **parts):
    data = story(f"{site}/{name}", f"Story {name}", **parts)
    return save(folder / f"in/{name}.json", data | {"crawled_at": crawled_at})


def run(folder, *flags, manifest="in"):
    usual = ["--workers", 1, "--max-failure-rate", 1]
    return run_here(folder, *usual, *flags, manifest=manifest).returncode


def write_page(folder, *flags, name="page.html"):
    with chdir(folder):
        assert main(["report", "--html", name, *flags]) == 0
    return folder / name


def words(page, selector):
    return " ".join(page.inner_text(selector).split())


def listed(page):
    """The names of the files in the list, without `.json`."""
    paths = page.locator("#list .path").all_text_contents()
    return [path.rpartition("/")[2].removesuffix(".json") for path in paths]


def copied(page):
    page.click("#copy")
    expect(page.locator("#done")).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def followed_counts(page):
    """For each count that is a link: its filter, its number, and how many rows it leads to."""
    return page.evaluate("""[...document.querySelectorAll("[data-filter][href]")].map((link) => {
        link.click();
        const { count } = JSON.parse(link.dataset.filter);
        return [link.dataset.filter, count, Number(found.textContent.replace(/\\D/g, ""))];
    })""")
