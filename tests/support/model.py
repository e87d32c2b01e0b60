"""What a run must do to an archive, as plain functions of plain values. It opens no file."""

import json
from collections import defaultdict
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

from article_md import Options, convert_article
from support.articles import prose


def address_of(page):
    return f"https://diario.example/cidade/{page}"


class Crawl(NamedTuple):
    """One visit to a page. Its kind is whole, amp, paywalled, error or broken."""

    page: str
    kind: str = "whole"
    revision: int = 0
    time: int = 0

    @property
    def story(self):
        """Crawls with the same story have the same text, but for a revision or a paywall."""
        return "not found" if self.kind == "error" else self.page

    @property
    def is_short(self):
        return self.kind in ("paywalled", "error")

    @property
    def title(self):
        return "Page not found" if self.kind == "error" else f"News of the {self.page}"

    @property
    def body(self):
        if self.kind == "error":
            return prose("not found", 15)
        return f"{prose(self.page, 40 if self.is_short else 150)} Revision {self.revision}."

    def data(self, title=None):
        address = address_of(self.page)
        block = {"title": title or self.title, "text": self.body, "canonical_link": address}
        block |= {"authors": ["Rita Sá"], "publish_date": "2026-05-28T09:30:00+01:00"}
        return {
            "selected_extractor": "newspaper4k",
            "crawled_url": f"{address}/amp" if self.kind == "amp" else address,
            "crawled_at": 1_780_000_000 + self.time,
            "newspaper4k": block,
        }

    def file(self):
        return b'{"selected_extr' if self.kind == "broken" else json.dumps(self.data()).encode()


class Document(NamedTuple):
    crawl: Crawl
    title: str
    content: bytes


@cache
def document_of(crawl, title, template):
    """The conversion of one article is not what the model checks, so it is the product's."""
    markdown = convert_article(crawl.data(title), Options(template=template)).markdown
    return Document(crawl, title, markdown.encode())


class Entry(NamedTuple):
    """What the archive knows of one name, and the file that stands there."""

    file: bytes | None = None
    document: Document | None = None  # the one that the archive last wrote
    is_withdrawn: bool = False
    last_input: Crawl | None = None
    outcome: str | None = None  # a status, or a failure's code
    # After a stop, the entry as it was. The next run cannot know which document an edit began from.
    before_the_stop: "Entry | None" = None

    @property
    def is_live(self):
        return bool(self.document and not self.is_withdrawn)

    @property
    def is_edited(self):
        return bool(self.document and self.file and self.file != self.document.content)

    def without_document(self):
        return self._replace(file=None, document=None, is_withdrawn=False)


class Run(NamedTuple):
    """What a run is given. `inputs` are all that exist, and a partial run takes `only` some."""

    inputs: dict[str, Crawl]
    titles: dict[str, str]
    excluded: set[str]
    only: list[str] | None = None
    template: str = "standard"
    newest_per_url: bool = False
    prune: bool = False
    max_prune_rate: float = 0.1
    force: bool = False
    overwrite: bool = False

    @property
    def names(self):
        return list(self.inputs) if self.only is None else self.only


def stages_of(run, archive):
    """The archive, as entries by name, after each stage of a run. None is a refusal to prune."""
    most_pruned = run.max_prune_rate * sum(entry.is_live for entry in archive.values())
    is_whole = run.only is None

    def each(change):
        return {name: change(name, entry) for name, entry in archive.items()}

    archive = each(lambda name, entry: convert(run, name, entry) if name in run.names else entry)
    yield archive
    archive = each(lambda name, entry: take_down(run, entry))
    yield archive
    if run.prune and is_whole:
        gone = [entry for name, entry in archive.items() if name not in run.inputs]
        if sum(entry.is_live and entry.file is not None for entry in gone) > most_pruned:
            yield None
            return
        archive = each(lambda name, entry: entry if name in run.inputs else remove(entry))
        yield archive
    if run.newest_per_url and run.names:
        losers = crawls_that_lose(archive)
        archive = each(lambda name, entry: supersede(run, name, entry, name in losers))
        yield archive
    if is_whole and run.names:
        yield each(lambda name, entry: entry if entry.file else forget_missing(entry))


def convert(run, name, entry):
    crawl, old = run.inputs[name], entry.document
    was_superseded = entry.outcome == "superseded" and entry.last_input == crawl
    entry = entry._replace(last_input=crawl)
    if crawl.kind == "broken":
        return entry._replace(outcome="invalid_json")
    if crawl.page in run.excluded:
        return entry._replace(outcome="excluded")
    if was_superseded and run.newest_per_url and not run.force:
        return entry
    new = document_of(crawl, run.titles.get(crawl.page, crawl.title), run.template)
    written = Entry(new.content, new, last_input=crawl, outcome="converted")
    if run.overwrite or not entry.file or entry.file == new.content:
        return written
    if old is None:
        return entry._replace(outcome="output_taken")
    if entry.is_edited:
        if crawl == old.crawl or new.content == old.content:
            return written._replace(file=entry.file)
        return entry._replace(outcome="output_edited")
    if crawl.page != old.crawl.page and crawl.story != old.crawl.story:
        return entry._replace(outcome="output_taken")
    if crawl.is_short and not old.crawl.is_short:
        return entry._replace(outcome="shrunk_recrawl")
    return written


def take_down(run, entry):
    if entry.document and entry.document.crawl.page in run.excluded:
        entry = entry.without_document()
    if entry.outcome in ("converted", "superseded") and entry.last_input.page in run.excluded:
        return entry._replace(outcome="excluded")
    return entry


def remove(entry, may_lose_an_edit=False):
    if entry.is_edited and not may_lose_an_edit:
        return entry._replace(is_withdrawn=True)
    return entry.without_document() if entry.document else entry


def crawls_that_lose(archive):
    """Of one page and one story, the latest whole crawl stays, or else the latest short one."""
    rivals = defaultdict(list)
    for name, entry in archive.items():
        if entry.is_live and entry.file:
            crawl = entry.document.crawl
            rivals[crawl.page, crawl.story].append((not crawl.is_short, crawl.time, name))
    return {name for crawls in rivals.values() for *_, name in sorted(crawls)[:-1]}


def supersede(run, name, entry, has_lost):
    if has_lost and entry.outcome == "converted":
        entry = entry._replace(outcome="superseded")
    if has_lost or entry.outcome == "superseded":
        return remove(entry, run.overwrite and name in run.names)
    return entry


def forget_missing(entry):
    return entry.without_document()._replace(file=entry.file)


def after_run(run, archive):
    """The archive, and whether the run refused to prune."""
    stages = list(stages_of(run, archive))
    last = next(filter(None, reversed(stages)))
    return {n: entry._replace(before_the_stop=None) for n, entry in last.items()}, not stages[-1]


def after_stop(run, archive, files):
    """Every archive that a stopped run may have left, given the files that it did leave."""
    stages = [archive, *filter(None, stages_of(run, archive))]
    for before, after in pairwise(stages):
        choices = [
            [e for e in _halfway(archive[n], before[n], after[n]) if e.file == files.get(n)]
            for n in archive
        ]
        yield from (dict(zip(archive, entries, strict=True)) for entries in product(*choices))


def _halfway(first, before, after):
    """A change is made or not. A deletion may be made and not recorded."""
    is_written = after.file and after.file != first.file
    stop = first._replace(before_the_stop=None) if is_written else first.before_the_stop
    entries = [after._replace(before_the_stop=stop if after.document else None)]
    entries.append(entries[0] if before == after else before)
    if after.file is None:
        entries.append(before._replace(file=None))
    # No later run depends on how an input failed, and forgetting it leaves far fewer archives.
    return {
        e if e.outcome in ("converted", "superseded") else e._replace(last_input=None, outcome=None)
        for e in entries
    }


def after_user_wrote(entry, file):
    """The entries that a name may have, once somebody else has written or deleted its file."""
    return {each._replace(file=file) for each in (entry, entry.before_the_stop or entry)}
