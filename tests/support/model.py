"""What a run must do to an archive, as plain functions of plain values. It opens no file."""

from collections import defaultdict
from itertools import pairwise, product
from typing import NamedTuple

from support.crawls import Crawl, Document, document_of, is_amp, text_in, with_lf


class Entry(NamedTuple):
    """What the archive knows of one name, and the file that stands there."""

    file: bytes | None = None
    document: Document | None = None  # the one that the archive last wrote
    written: frozenset[bytes] = frozenset()  # all that it ever wrote here
    is_withdrawn: bool = False
    was_removed: bool = False  # its last document was pruned, superseded or taken down
    doomed: bytes | None = None  # a file whose deletion a stopped run has logged
    last_input: Crawl | None = None
    outcome: str | None = None  # a status, or a failure's code
    # After a stop, the entry as it was. The next run cannot know which document an edit began from.
    before_the_stop: "Entry | None" = None

    @property
    def is_live(self):
        return bool(self.document and not self.is_withdrawn)

    @property
    def is_own(self):
        return with_lf(self.file) in self.written

    @property
    def differs(self):
        """By an edit, or because an earlier document has come back."""
        return bool(self.document and self.file and with_lf(self.file) != self.document.content)

    @property
    def is_edited(self):
        return self.differs and not self.is_own

    def removed(self):
        return self._replace(file=None, document=None, is_withdrawn=False, was_removed=True)


class Run(NamedTuple):
    """What a run is given. `inputs` are all that exist, and a partial run takes `only` some."""

    inputs: dict[str, Crawl]
    titles: dict[str, str]
    excluded: set[str]
    only: list[str] | None = None
    # What was seen afterwards decides the two things that the model leaves open.
    live: frozenset[str] = frozenset()  # these win a tie, which in truth file times decide
    left: frozenset[str] = frozenset()  # a stray AMP document stays if no record tells whose it is
    template: str = "standard"
    newest_per_url: bool = False
    prune: bool = False
    max_prune_rate: float = 0.1
    force: bool = False
    overwrite: bool = False

    @property
    def sweeps(self):
        """Whether it looks at the whole output folder, as a run with no inputs does too."""
        return self.only is None or not self.inputs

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
    archive = each(lambda name, entry: delete_again(take_down(run, name, entry), run.sweeps))
    yield archive
    if run.prune and is_whole:
        gone = names_to_prune(run, archive)
        if sum(archive[n].is_live and archive[n].file is not None for n in gone) > most_pruned:
            yield None
            return
        archive = each(lambda name, entry: remove(entry) if name in gone else entry)
        yield archive
    if run.newest_per_url and run.names:
        losers = crawls_that_lose(run, archive)
        archive = each(lambda name, entry: supersede(entry, name in losers))
        yield archive
    if is_whole and run.names:
        yield each(lambda name, entry: entry if entry.file else forget_missing(entry))


def convert(run, name, entry):
    crawl = run.inputs[name]
    was_superseded = entry.outcome == "superseded" and entry.last_input == crawl
    entry = entry._replace(last_input=crawl)
    if crawl.kind == "broken":
        return entry._replace(outcome="invalid_json")
    if crawl.page in run.excluded:
        return entry._replace(outcome="excluded")
    if was_superseded and run.newest_per_url and not run.force:
        return entry
    new = document_of(crawl, run.titles.get(crawl.page, crawl.title), run.template)
    done = Entry(entry.file, new, entry.written | {new.content}, last_input=crawl)
    done = done._replace(outcome="converted")
    if with_lf(entry.file) == new.content:
        return done
    if entry.is_edited and not has_changed(entry.document, new):
        return done
    if entry.file and not run.overwrite and (code := obstacle(entry, crawl)):
        return entry._replace(outcome=code)
    return done._replace(file=new.content)


def has_changed(old, new):
    """Whether another input or rule gives another document."""
    return old.content != new.content and (old.crawl, old.title) != (new.crawl, new.title)


def obstacle(entry, crawl):
    """Why this crawl may not replace the file."""
    if entry.is_edited:
        return "output_edited"
    if entry.document:
        old = entry.document.crawl
        if crawl.page != old.page and crawl.story != old.story:
            return "output_taken"
        return "shrunk_recrawl" if crawl.is_short and not old.is_short else None
    if entry.is_own:
        return None
    unknown = text_in(entry.file)
    if unknown.page != crawl.page or (is_amp(entry.file) and crawl.kind != "amp"):
        return "output_taken"
    return "shrunk_recrawl" if crawl.is_short and len(unknown.body.split()) > 150 else None


def take_down(run, name, entry):
    if entry.document and entry.document.crawl.page in run.excluded:
        entry = entry.removed()
    elif run.sweeps and text_in(entry.file).page in run.excluded:
        entry = entry if is_amp(entry.file) and name in run.left else entry._replace(file=None)
    if entry.outcome in ("converted", "superseded") and entry.last_input.page in run.excluded:
        return entry._replace(outcome="excluded")
    return entry


def delete_again(entry, sweeps):
    """A file that a stopped run was about to delete, or that a backup has brought back."""
    is_doomed = entry.doomed and with_lf(entry.file) == with_lf(entry.doomed)
    if is_doomed or (sweeps and entry.was_removed and entry.is_own):
        entry = entry._replace(file=None)
    return entry._replace(doomed=None)


def names_to_prune(run, archive):
    """A gone input's document stays while it stands for a superseded one of the same text."""
    needed = {
        entry.last_input.text
        for name, entry in archive.items()
        if name in run.inputs and entry.outcome == "superseded"
    }
    return {
        name
        for name, entry in archive.items()
        if name not in run.inputs and not (entry.is_live and entry.document.crawl.text in needed)
    }


def remove(entry):
    if entry.is_edited:
        return entry._replace(is_withdrawn=True)
    return entry.removed() if entry.document else entry


def crawls_that_lose(run, archive):
    """Of one page and one story, the latest whole crawl stays, or else the latest short one."""
    rivals = defaultdict(list)
    for name, entry in archive.items():
        if entry.is_live and entry.file:
            crawl = entry.document.crawl
            rank = not crawl.is_short, crawl.time, name in run.live
            rivals[crawl.page, crawl.story].append((rank, name))
    return {name for crawls in rivals.values() for _, name in sorted(crawls)[:-1]}


def supersede(entry, has_lost):
    if has_lost and entry.outcome == "converted":
        entry = entry._replace(outcome="superseded")
    return remove(entry) if has_lost or entry.outcome == "superseded" else entry


def forget_missing(entry):
    return entry._replace(document=None, is_withdrawn=False)


def after_run(run, archive):
    """The archive, and whether the run refused to prune."""
    stages = list(stages_of(run, archive))
    last = next(filter(None, reversed(stages)))
    return {n: entry._replace(before_the_stop=None) for n, entry in last.items()}, not stages[-1]


def after_stop(run, archive, fits):
    """Every archive that a stopped run may have left. `fits(name, entry)` says what it did."""
    stages = [archive, *filter(None, stages_of(run, archive))]
    for before, after in pairwise(stages):
        choices = [
            [e for e in _halfway(archive[n], before[n], after[n]) if fits(n, e)] for n in archive
        ]
        yield from (dict(zip(archive, entries, strict=True)) for entries in product(*choices))


def _halfway(first, before, after):
    """A change is made or not. A deletion may be logged and not yet made."""
    is_written = after.document and after.document != first.document
    stop = first._replace(before_the_stop=None) if is_written else first.before_the_stop
    entries = [after._replace(before_the_stop=stop if after.document else None)]
    entries.append(entries[0] if before == after else before)
    if before.file is not None and after.file is None:
        entries.append(after._replace(file=before.file, doomed=before.file))
    # No later run depends on how an input failed, and forgetting it leaves far fewer archives.
    return {
        e if e.outcome in ("converted", "superseded") else e._replace(last_input=None, outcome=None)
        for e in entries
    }


def after_user_wrote(entry, file):
    """The entries that a name may have, once somebody else has written or deleted its file."""
    return {each._replace(file=file) for each in (entry, entry.before_the_stop or entry)}
