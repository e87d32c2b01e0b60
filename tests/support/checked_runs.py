"""Runs on a real archive, each checked against the model and against the archive's promises.

Not all that a stopped run has recorded can be seen from outside. So the model is a list of
`possible` archives, which what is seen narrows down, and a check fails when none is left.
"""

import time
from collections import Counter
from hashlib import sha256
from pathlib import Path
from pprint import pformat

from article_md.model.errors import RunError
from support import model
from support.consumer import Consumer
from support.crawls import RULE, address_of, with_lf, words_of
from support.ledger import Ledger, Seen
from support.model import Entry
from support.places import OnDisk
from support.records import CHECKPOINTS, Known, Records, differences, known_in

NAMES = (*"abcdefg", "late/h", "late/i", "late/j")
MARKER, REPORTS = ".article-md.json", "reports"
_CLOCK_TICK = 0.021  # a file that was written within it has no fingerprint yet


class Fault(BaseException):
    """A failed check. Hypothesis lets it pass, and does not play a story whose timing may vary."""


class CheckedRuns:
    """`launchers` are two, so that runs can overlap. The folders are on disk, or in `place`."""

    workers = 1

    def __init__(self, folder, launchers, place=None, **options):
        self.top, self.launchers = Path(folder), launchers
        self.place = place or OnDisk(self.top / "home")
        self.inputs, self.output = "in", "markdown"
        self.options = options  # that every run is given
        self.lasting = {MARKER: set(), REPORTS: set()}  # those that each is sure to demand
        self.crawls, self.titles, self.excluded = {}, {}, set()
        self.possible = [dict.fromkeys(NAMES, Entry())]
        self.catalog = {}  # as the last run left it
        self.recorded_output = None  # the address that the records are sure to know
        self.is_settled = False  # the last run ended, and the records were not harmed since
        self.damaged = None  # the folder with a fault that no run has mended yet
        self.owed = set()  # texts that only a killed run's pending parts hold
        self.consumer, self.ledger = Consumer(), Ledger()
        self.story = []  # for the message of a failed check

    def files(self):
        found = self.place.read(self.output).items()
        return {name.removesuffix(".md"): data for name, data in found if name.endswith(".md")}

    def records(self):
        return Records(self.place.read(REPORTS))

    def versions(self):
        files = self.place.read(f"{REPORTS}/versions")
        return Records({f"versions/{name}": data for name, data in files.items()}).versions()

    def export(self):
        if self.catalog:
            self.story.append("export")
            self.consumer.catch_up(*map(self.place.address, (REPORTS, self.output)))

    def start(self, only, flags, *how):
        self.story.append(f"run: {only=} {self.options | flags}")
        self._before = Seen(self.files(), self.versions(), self.catalog)
        time.sleep(_CLOCK_TICK)
        return self.launchers[0].start(self.parameters(only, flags), *how, env=self.place.env)

    def parameters(self, only, flags):
        tables = [(page, f'title = "{title}"') for page, title in self.titles.items()]
        tables += [(page, "exclude = true") for page in sorted(self.excluded)]
        rules = self.top / "rules.toml"
        rules.write_text("".join(f'["{address_of(page)}"]\n{line}\n' for page, line in tables))
        parameters = {
            "manifest": self.place.address(self.inputs),
            "output_dir": self.place.address(self.output),
            "report_dir": self.place.address(REPORTS),
            "paths": [f"{name}.json" for name in only or ()],
            "site_rules": str(rules),
            "max_failure_rate": 1.0,
            "workers": self.workers,
        }
        parameters |= self.options | flags
        return {name: value for name, value in parameters.items() if value is not None}

    def check_untouched(self):
        """After a run that was dry or refused."""
        self.check_files()
        self.check(self.versions() == self._before.versions, "the versions changed")

    def check_stopped(self, only, flags):
        self.is_settled = False
        self.place.free_locks(REPORTS)
        records = self.records()
        try:
            live = records.read(self.place.address(self.output))
        except RunError:
            if self.catalog:
                raise
            self.check_untouched()  # the first run got nowhere
            return
        seen = self._look(records, live)
        asked, documents = self._asked(only, flags), _documents_in(seen.catalog)
        self._check_texts(asked, seen, False, pending=records.pending_versions())

        def fits(name, entry):
            has_its_document = _document_of(entry)[:2] == documents.get(name, ())[:2]
            return has_its_document and entry.file == seen.files.get(name)

        left = [new for old in self.possible for new in model.after_stop(asked, old, fits)]
        ends = {name: file[-40:] for name, file in seen.files.items()}
        self.check(left, "no stop leaves these files and documents", (ends, documents))
        self.may_be(left)

    def check_finished(self, row, only, flags):
        self.is_settled, self.damaged = True, None
        records = self.records()
        live = {table: records.rows(table, row["archive_id"]) for table in CHECKPOINTS}
        seen = self._look(records.without("*.pending"), live)  # an export may have left one
        asked, has_failed = self._asked(only, flags), row["state"] == "Failed" and only != []
        ends = [(old, *model.after_run(asked, old)) for old in self.possible]
        made = set.intersection(*(_set_aside(old, new) for old, new, _ in ends))
        self._check_texts(asked, seen, True, made)
        traces = records.traces_of([word for page in self.excluded for word in words_of(page)])
        self.check(not traces, "the report folder tells of an excluded article", traces)

        self.may_be(new for _, new, has_refused in ends if has_refused == has_failed)
        self.check(self.possible, "the run's state", row)
        self.check_files()
        if only is None:
            self.lasting = dict.fromkeys(self.lasting, frozenset({"site_rules", *self.options}))
            self.recorded_output = self.place.address(self.output)
        if only is None and not has_failed:
            self.after_whole_run(row)
        return row

    def after_whole_run(self, row):
        catalog = self.catalog
        self._narrow(
            "the inputs' outcomes",
            {name: catalog.get(name, Known()).outcome for name in self.crawls},
            lambda archive: {name: archive[name].outcome for name in self.crawls},
        )
        self._narrow(
            "the catalog's documents",
            _documents_in(catalog),
            lambda archive: {n: _document_of(e) for n, e in archive.items() if e.document},
        )
        failing = {name for name, known in catalog.items() if known.is_failing}
        self.check(failing <= self.crawls.keys(), f"one of {failing} is gone, and still failing")
        self.check(row["files"] == len(self.crawls), "the run's count of files", row)
        self.export()
        self._narrow("the consumer's copy", self.consumer.texts(), _exported_texts)
        (newcomer := Consumer()).catch_up(*map(self.place.address, (REPORTS, self.output)))
        self.check(newcomer.stories().items() <= self.consumer.stories().items(), "the stories")

    def check_files(self):
        files = self.files()
        self.check(files.keys() <= set(NAMES), f"there are strange files among {list(files)}")
        self._narrow("the folder", files, _files_of)

    def _look(self, records, live):
        """Check the live catalog against the one that its log alone gives."""
        if self.damaged != "log":
            rebuilt = records.without("catalog/*", "past/*").read(self.place.address(self.output))
            for table in CHECKPOINTS:
                found = differences(live[table], rebuilt[table])
                self.check(not found, f"{table}/ differs from its log", found)
        self.catalog = known_in(live["catalog"])
        self.check(len(self.catalog) == len(live["catalog"]), "the catalog has an input twice")
        return Seen(self.files(), records.versions(), self.catalog)

    def _check_texts(self, asked, seen, has_ended, made=(), pending=frozenset()):
        lost = self.ledger.lost(asked, self._before, seen, has_ended, self.owed.union(made))
        self.owed, lost = lost & pending, lost - pending
        self.check(not lost, "text is lost", [(text.page, text.body[-40:]) for text in lost])

    def _asked(self, only, flags):
        given = {n: v for n, v in (self.options | flags).items() if n in model.Run._fields}
        live = {n for n, known in self.catalog.items() if known.sha256 and not known.is_withdrawn}
        seen = frozenset(live), frozenset(self.files())
        return model.Run(self.crawls, self.titles, self.excluded, only, *seen, **given)

    def may_be(self, archives):
        self.possible = list({tuple(archive.items()): archive for archive in archives}.values())

    def _narrow(self, what, seen, expected_of):
        left = [archive for archive in self.possible if expected_of(archive) == seen]
        if not left:
            seen, expected = set(seen.items()), [set(expected_of(a).items()) for a in self.possible]
            nearest = min(expected, key=lambda items: len(items ^ seen))
            found = {"found": seen - nearest, "expected": nearest - seen}
            self.check(False, f"the model differs from {what}", found)
        self.possible = left

    def check(self, holds, fault, details=""):
        if not holds:
            raise Fault("\n".join([fault, pformat(details, width=10_000), *self.story]))


def _set_aside(old, new):
    """The texts that a run held back, or wrote and then superseded."""
    return {
        entry.last_input.text
        for name, entry in new.items()
        if entry.outcome in ("shrunk_recrawl", "superseded")
        and entry.last_input != old[name].last_input
        and not entry.is_withdrawn
    }


def _files_of(archive):
    return {name: entry.file for name, entry in archive.items() if entry.file is not None}


def _documents_in(catalog):
    return {n: (k.sha256, k.is_withdrawn, k.is_edited) for n, k in catalog.items() if k.sha256}


def _document_of(entry):
    if not entry.document:
        return ()
    return sha256(entry.document.content).hexdigest(), entry.is_withdrawn, entry.differs


def _exported_texts(archive):
    """An edited document is exported as it stands, with the title that it shows."""
    texts = Counter()
    for name, entry in archive.items():
        if entry.is_live:
            header, rule, body = with_lf(entry.file).decode().rpartition(RULE)
            title = header.partition("\n")[0].removeprefix("# ") if rule else entry.document.title
            texts[Path(name).name, title, body.strip()] += 1
    return texts
