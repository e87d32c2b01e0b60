"""A small newsroom's project folder, and `article-md review` running in it."""

import re
import tomllib
from contextlib import contextmanager

import httpx

from article_md.archive.lock import lock_file, locked
from support.archive import SITE, Archive, counts
from support.articles import article, outputs, prose, save
from support.cli import COMMAND, article_md
from support.servers import background, clean_env, skip_if_quick, wait_for

SETTINGS = 'manifest = "in"\nnewest_per_url = true\nsite_rules = "rules.toml"\n'
COMMENT = "# The desk's rules\n"


class Project(Archive):
    def __init__(self, folder):
        super().__init__(folder)
        self.folder, self.rules = folder, folder / "rules.toml"
        self.rules.write_text(COMMENT)
        (folder / "article-md.toml").write_text(SETTINGS)

    def crawl(self, name, *paragraphs, url=None, is_doubtful=True, title=None, day=1):
        """A doubtful one has an extractor with far more text."""
        url = url or f"{SITE}/{name}"
        body = "".join(f"<p>{text}</p>" for text in paragraphs or [prose(name, 60)])
        data = article(body, title=title or f"Story {url.rpartition('/')[2]}")
        data |= {"crawled_url": url, "crawled_at": f"2026-03-{day:02d}T08:00:00Z"}
        if is_doubtful:
            data["trafilatura"] = {"markdown": prose(f"all of {name}", 900)}
        save(self.inputs / f"{name}.json", data)

    def night(self):
        return self.run(newest_per_url=True, site_rules=str(self.rules))

    def command(self, *words):
        return article_md(*words, cwd=self.folder)

    def decided(self, name):
        """An article's table, as any TOML tool reads it."""
        return tomllib.loads(self.rules.read_text("utf-8")).get(f"{SITE}/{name}", {})

    def entry(self, name):
        return self.entries()[name]

    def assert_that_a_night_changes_nothing(self):
        documents, (_, cursor) = outputs(self.output), self.feed()
        assert not {"converted", "failed"} & counts(self.night()).keys()
        assert outputs(self.output) == documents
        assert not self.feed(cursor)[0]

    @contextmanager
    def held_by_a_run(self):
        archive_id = self.table("runs")[0]["archive_id"]
        with locked(lock_file(str(self.reports), archive_id), lambda: None):
            yield

    @contextmanager
    def review(self):
        skip_if_quick()
        log = self.folder / "review.log"
        log.write_text("")
        command = [COMMAND, "review", "--no-browser"]
        with background(command, clean_env(), log, self.folder) as process:
            wait_for(lambda: "Ctrl-C" in log.read_text() or process.poll() is not None, "the app")
            assert process.poll() is None, log.read_text()
            yield App(process, *re.search(r"(http://\S+)/\?token=(\S+)", log.read_text()).groups())
        assert "Traceback" not in log.read_text(), log.read_text()


class App:
    def __init__(self, process, origin, token):
        self.process, self.origin, self.token = process, origin, token

    def address(self, path="/", **query):
        return str(httpx.URL(self.origin + path, params={"token": self.token} | query))

    def get(self, path="/", headers=None, **query):
        return httpx.get(self.address(path, **query), headers=headers, timeout=60, trust_env=False)

    def decide(self, headers=None, token=None, **form):
        address = self.address("/decide", token=self.token if token is None else token)
        options = {"follow_redirects": True, "timeout": 60, "trust_env": False}
        return httpx.post(address, data=form, headers=headers, **options)

    def retitle(self, name, title, **options):
        fields = ("title", "subtitle", "authors", "publish_date")
        form = {field + suffix: "" for field in fields for suffix in ("", "_was")}
        return self.decide(
            **form | {"title": title}, action="correct", name=f"{name}.json", **options
        )

    def settle(self):
        wait_for(lambda: not self.get("/status").json()["busy"], "the decisions to be applied")
