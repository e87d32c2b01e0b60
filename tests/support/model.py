"""What a run may do to each name of an archive, as functions of plain values. It opens no file.

It does not say which of a page's crawls wins, only what may be done to the winner and the others.
"""

from typing import NamedTuple

from support.crawls import Crawl, Document, Text, document_of, is_amp, text_in, with_lf


class Entry(NamedTuple):
    """What the archive knows of one name, and the file that stands there."""

    file: bytes | None = None
    document: Document | None = None  # the one that the archive last wrote
    written: frozenset[bytes] = frozenset()  # all that it ever wrote here
    is_withdrawn: bool = False
    was_removed: bool = False  # its last document was pruned, superseded or taken down
    lost_page: str | None = None  # where its crawl gave way, and so may come back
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


class Afterwards(NamedTuple):
    """What was seen after the run, which decides what the model leaves open."""

    files: frozenset[str]  # a stray AMP document stays if no record tells whose it is
    documents: dict[str, set[Document]]  # by name, those that its file or its entry may be
    live: dict[str, Text]
    superseded: set[Text]  # of the inputs that exist
    has_ended: bool


class Run(NamedTuple):
    """What a run is given. `inputs` are all that exist, and a partial run takes `only` some."""

    inputs: dict[str, Crawl]
    titles: dict[str, str]
    excluded: set[str]
    dismissed: set[Text]
    only: list[str] | None
    latest: dict[str, int]  # the time of each page's latest crawl so far
    steered: set[str]  # the pages where --overwrite or a dismissal may have chosen a short crawl
    pruned: set[str]  # the pages that have the document of a gone input, with --prune
    seen: Afterwards
    template: str = "standard"
    newest_per_url: bool = False
    prune: bool = False
    overwrite: bool = False
    has_refused: bool = False  # to prune so many

    @property
    def sweeps(self):
        """Whether it looks at the whole output folder, as a run with no inputs does too."""
        return self.only is None or not self.inputs

    @property
    def names(self):
        return list(self.inputs) if self.only is None else self.only


def stages_of(run):
    """Each takes the run, a name and its entry, and yields the entries that may follow."""
    is_whole = run.only is None and not run.has_refused
    yield convert
    yield clear
    yield elect
    if is_whole and run.prune:
        yield prune
    if is_whole and run.names:
        yield forget_missing
        yield elect


def convert(run, name, entry):
    if name not in run.names:
        yield entry
        return
    crawl = run.inputs[name]
    is_as_before, entry = entry.last_input == crawl, entry._replace(last_input=crawl)
    if crawl.kind == "broken":
        yield entry._replace(outcome="invalid_json")
    elif crawl.page in run.excluded:
        yield entry._replace(outcome="excluded")
    else:
        if is_as_before and entry.lost_page and run.newest_per_url:
            yield entry._replace(outcome="superseded")
        if is_as_before and entry.outcome == "held_back" and entry.file and not run.overwrite:
            yield entry
        yield from write(run, entry, crawl)


def write(run, entry, crawl):
    if crawl.text in run.dismissed:
        yield entry._replace(outcome="dismissed")
        return
    new = document_of(crawl, run.titles.get(crawl.page, crawl.title), run.template)
    done = Entry(entry.file, new, entry.written | {new.content}, last_input=crawl)
    done = done._replace(outcome="converted")
    if entry.is_edited and not has_changed(entry.document, new):
        yield done
        if entry.document.content == new.content or crawl.page not in run.steered:
            return  # a dismissal is a change of rules too
    if with_lf(entry.file) == new.content:
        yield done
        return
    for code in obstacles(run, entry, crawl) if entry.file and not run.overwrite else [None]:
        yield entry._replace(outcome=code) if code else done._replace(file=new.content)


def has_changed(old, new):
    """Whether another input or rule gives another document."""
    return old.content != new.content and (old.crawl, old.title) != (new.crawl, new.title)


def obstacles(run, entry, crawl):
    """Each reason that may keep this crawl from replacing the file. None lets it."""
    if entry.is_edited:
        return ["output_edited"]
    if entry.document:
        old = entry.document.crawl
        if crawl.page != old.page and crawl.story != old.story:
            is_its_own_again = entry.differs and text_in(entry.file).page == crawl.page
            return ["output_taken", None] if is_its_own_again else ["output_taken"]
        if crawl.page != old.page or crawl.page in run.steered:
            return [None, "held_back"]
        if crawl.is_short and not old.is_short:
            return ["held_back"]
        is_best = not crawl.is_short and (old.is_short or crawl.time == run.latest[crawl.page])
        return [None] if is_best or crawl.text == old.text else [None, "held_back"]
    if entry.is_own:
        return [None]
    unknown = text_in(entry.file)
    if unknown.page != crawl.page or (is_amp(entry.file) and crawl.kind != "amp"):
        return ["output_taken"]
    return ["held_back" if crawl.is_short and not unknown.is_short else None]


def clear(run, name, entry):
    yield delete_again(take_down(run, name, entry), run.sweeps)
    if entry.document and entry.document.crawl.page not in run.excluded and not run.seen.has_ended:
        yield entry  # an excluded file in another document's place goes last


def take_down(run, name, entry):
    if entry.document and entry.document.crawl.page in run.excluded:
        edit = {with_lf(entry.file)} if entry.file else set()  # it is known if it comes back
        entry = entry._replace(written=entry.written | edit).removed()
    elif run.sweeps and text_in(entry.file).page in run.excluded:
        entry = (
            entry if is_amp(entry.file) and name in run.seen.files else entry._replace(file=None)
        )
    is_sound = entry.outcome in ("converted", "superseded", "dismissed")
    if is_sound and entry.last_input.page in run.excluded:
        return entry._replace(outcome="excluded")
    return entry


def delete_again(entry, sweeps):
    """A file that a stopped run was about to delete, or that a backup has brought back."""
    is_doomed = entry.doomed and with_lf(entry.file) in (with_lf(entry.doomed), b"")
    if is_doomed or (sweeps and entry.was_removed and entry.is_own):
        entry = entry._replace(file=None)
    return entry._replace(doomed=None)


def elect(run, name, entry):
    """A document stays, gives way to another name's, or is replaced by a kept version."""
    for each in (entry, *revivals(run, name, entry)):
        text = each.document and each.document.crawl.text
        if not (text and (each.file or each.lost_page)):
            yield each
            continue
        if text not in run.dismissed:
            if each.lost_page and each.file:  # it was kept for its edit, and may win again
                outcome = "converted" if each.outcome == "superseded" else each.outcome
                yield each._replace(is_withdrawn=False, lost_page=None, outcome=outcome)
            # Once its input has failed or been dismissed, it no longer competes.
            is_out = each.is_withdrawn and each.outcome not in ("converted", "superseded")
            if not each.lost_page or each.is_edited or is_out or not run.newest_per_url:
                yield each
        elif each.is_withdrawn:
            yield each
        if text in run.dismissed or each.lost_page or has_a_better_rival(run, name, text):
            outcome = "superseded" if each.outcome == "converted" else each.outcome
            yield remove(each._replace(outcome=outcome, lost_page=text.page))


def has_a_better_rival(run, name, text):
    if not run.newest_per_url:
        return False
    if not run.seen.has_ended or text.page in run.pruned:  # the winner cannot be seen
        return True
    return any(may_beat(run, rival, text) for n, rival in run.seen.live.items() if n != name)


def may_beat(run, rival, text):
    return rival.page == text.page and (rival.is_short <= text.is_short or text.page in run.steered)


def revivals(run, name, entry):
    if entry.file and not entry.is_own:
        return
    for kept in run.seen.documents.get(name, ()):
        text = kept.crawl.text
        if text in run.dismissed or text.page in run.excluded:
            continue
        back = entry._replace(file=kept.content, document=kept, lost_page=None, was_removed=False)
        back = back._replace(written=entry.written | {kept.content}, is_withdrawn=False)
        if not entry.document:
            if entry.lost_page == text.page:
                yield back._replace(outcome="converted")
        elif (old := entry.document.crawl.text) != text and may_beat(run, text, old):
            yield back._replace(outcome="held_back") if entry.outcome == "converted" else back


def prune(run, name, entry):
    """A gone input's document stays while it stands for a superseded one of the same text."""
    has_heir = entry.is_live and entry.document.crawl.text in run.seen.superseded
    if name in run.inputs or has_heir:
        yield entry
    if name not in run.inputs and not (has_heir and run.seen.has_ended):
        yield remove(entry)


def remove(entry):
    if entry.is_edited:
        return entry._replace(is_withdrawn=True)
    return entry.removed() if entry.document else entry


def forget_missing(run, name, entry):
    yield entry if entry.file else entry._replace(document=None, is_withdrawn=False)


def after_run(run, name, entry):
    """Every entry that a run which ended may have left."""
    entries = {entry}
    for stage in stages_of(run):
        entries = {after for before in entries for after in stage(run, name, before)}
    return {each._replace(before_the_stop=None) for each in entries}


def after_stop(run, name, entry):
    """Every entry that a stopped run may have left."""
    entries, left = {entry}, {entry}
    for stage in stages_of(run):
        steps = {(before, after) for before in entries for after in stage(run, name, before)}
        left.update(each for step in steps for each in _halfway(entry, *step, stage))
        entries = {after for _, after in steps}
    return left


def _halfway(first, before, after, stage):
    """A deletion is logged before it is made, and a revival is made before it is logged."""
    is_written = after.document and after.document != first.document
    stop = first._replace(before_the_stop=None) if is_written else first.before_the_stop
    yield after._replace(before_the_stop=stop if after.document else None)
    if before.file is not None and after.file is None:
        yield after._replace(file=before.file, doomed=before.file)
    elif stage is elect:
        yield before._replace(file=after.file, written=after.written)
    if stage is not convert:
        yield before._replace(written=after.written)


def after_user_wrote(entry, file):
    """The entries that a name may have, once somebody else has written or deleted its file."""
    return {each._replace(file=file) for each in (entry, entry.before_the_stop or entry)}
