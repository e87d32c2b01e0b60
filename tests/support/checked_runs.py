"""Runs on a real archive, each checked against the model and against the archive's promises.

Not all that a stopped run has recorded can be seen from outside. So the model has some `possible`
entries for each name, which what is seen narrows down, and a check fails when none is left.
"""

import time
from collections import Counter, defaultdict
from hashlib import sha256
from pathlib import Path
from pprint import pformat

from article_md.model.errors import RunError
from support import model
from support.consumer import Consumer
from support.crawls import RULE, address_of, document_of, version_of, with_lf, words_of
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
        self.dismissed = {}  # a crawl, by its page
        self.latest, self.steered = {}, set()  # as in `model.Run`
        self.documents = defaultdict(set)  # by digest, all that any run may have made
        self.possible = {name: {Entry()} for name in NAMES}
        self.catalog = {}  # as the last run left it
        self.recorded_output = None  # the address that the records are sure to know
        self.is_settled = False  # the last run ended, and the records were not harmed since
        self.damaged = None  # the folder with a fault that no run has mended yet
        self.owed = set()  # texts that only a killed run's pending files hold
        self.consumer, self.ledger = Consumer(), Ledger(self.documents)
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
            self.consumer.is_past_cursor = True

    def start(self, only, flags, *how):
        self.story.append(f"run: {only=} {self.options | flags}")
        self._before = Seen(self.files(), self.versions(), self.catalog)
        template = (self.options | flags).get("template") or "standard"
        for crawl in self.crawls.values():
            made = document_of(crawl, self.titles.get(crawl.page, crawl.title), template)
            self.documents[_digest(made.content)].add(made)
            self.steered |= {crawl.page} if flags.get("overwrite") else set()
        time.sleep(_CLOCK_TICK)
        return self.launchers[0].start(self.parameters(only, flags), *how, env=self.place.env)

    def parameters(self, only, flags):
        lines = [(page, f'title = "{title}"') for page, title in self.titles.items()]
        lines += [(page, "exclude = true") for page in sorted(self.excluded)]
        lines += [(page, f'dismissed = ["{version_of(c)}"]') for page, c in self.dismissed.items()]
        tables = {}
        for page, line in lines:
            tables[page] = tables.get(page, f'["{address_of(page)}"]\n') + f"{line}\n"
        rules = self.top / "rules.toml"
        rules.write_text("".join(tables.values()))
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
        asked = self._asked(only, flags, seen, False)
        self._check_texts(asked, seen, False, pending=records.pending_versions())
        self._follow(model.after_stop, asked, seen)

    def check_finished(self, row, only, flags):
        self.is_settled, self.damaged = True, None
        records = self.records()
        live = {table: records.rows(table, row["archive_id"]) for table in CHECKPOINTS}
        seen = self._look(records.without("*.pending"), live)  # an export may have left one
        asked, has_failed = self._asked(only, flags, seen, True), row["state"] == "Failed"
        if only is None:
            self._check_prune_rate(asked, seen, has_failed, (self.options | flags), row)
        self.check(not (only and has_failed), "the run's state", row)
        steps = self._follow(model.after_run, asked._replace(has_refused=has_failed), seen)
        self._check_texts(asked, seen, True, _set_aside(steps))
        self._check_live(asked, seen)
        traces = records.traces_of([word for page in self.excluded for word in words_of(page)])
        self.check(not traces, "the report folder tells of an excluded article", traces)

        self.check_files()
        if only is None:
            self.lasting = dict.fromkeys(self.lasting, frozenset({"site_rules", *self.options}))
            self.recorded_output = self.place.address(self.output)
        if only is None and not has_failed:
            self.after_whole_run(row)
        return row

    def after_whole_run(self, row):
        catalog = self.catalog
        for name in NAMES:
            is_edited = bool((known := catalog.get(name, Known())).sha256) and known.is_edited
            self._narrow(name, "whether it is edited", is_edited, lambda entry: entry.differs)
        failing = {name for name, known in catalog.items() if known.is_failing}
        self.check(failing <= self.crawls.keys(), f"one of {failing} is gone, and still failing")
        self.check(row["files"] == len(self.crawls), "the run's count of files", row)
        self.export()
        self.consumer.is_past_cursor = False
        copy, texts = self.consumer.texts(), _exported_texts(self.entries())
        self.check(copy == texts, "the consumer's copy differs", (copy - texts, texts - copy))
        (newcomer := Consumer()).catch_up(*map(self.place.address, (REPORTS, self.output)))
        self.check(newcomer.stories().items() <= self.consumer.stories().items(), "the stories")

    def entries(self):
        """One for each name. They all have the same file and the same document."""
        return {name: next(iter(entries)) for name, entries in self.possible.items()}

    def check_files(self):
        files = self.files()
        self.check(files.keys() <= set(NAMES), f"there are strange files among {list(files)}")
        for name in NAMES:
            self._narrow(name, "the file", files.get(name), lambda entry: entry.file)

    def _follow(self, after, asked, seen):
        """Keep the entries that fit what is seen. Returns them by name, each after its origin."""
        steps = {
            name: {(old, new) for old in entries for new in after(asked, name, old)}
            for name, entries in self.possible.items()
        }
        self.possible = {name: {new for _, new in steps[name]} for name in NAMES}
        self.check_files()
        for name in NAMES:
            known = seen.catalog.get(name, Known())
            document = known.sha256 and (known.sha256, known.is_withdrawn > known.is_candidate)
            self._narrow(name, "the document", document, _document_of)
            if asked.seen.has_ended and name in asked.names:
                self._narrow(name, "the outcome", known.outcome, lambda entry: entry.outcome)
        return [[step for step in steps[n] if step[1] in self.possible[n]] for n in NAMES]

    def _check_live(self, asked, seen):
        standing = {n: known for n, known in seen.catalog.items() if seen.files.get(n)}
        waiting = [name for name, known in standing.items() if known.sha256 and known.is_candidate]
        self.check(not waiting, "a candidate is still waiting", waiting)
        if asked.newest_per_url:
            live = {n: standing[n].article_id for n in asked.seen.live if n in standing}
            self.check(len({*live.values()}) == len(live), "two live documents share an id", live)
            texts = {asked.seen.live[name] for name in live}
            self.check(len(texts) == len(live), "a version is live twice", live)

    def _check_prune_rate(self, asked, seen, has_failed, given, row):
        """Some of the gone inputs' documents may be superseded first, so only bounds are known."""
        before = self._before
        most = given.get("max_prune_rate", 0.1) * len(before.documents)
        gone = before.documents.keys() - self.crawls.keys()
        if has_failed:
            left = asked.seen.live.keys() - self.crawls.keys()
            self.check(asked.prune and left and most < len(before.documents), "it failed", row)
        elif not asked.newest_per_url and not asked.steered:
            live = {n for n in gone if before.files.get(n) and not before.catalog[n].is_withdrawn}
            pruned = {
                n for n in live - seen.files.keys() if before.documents[n] not in self.excluded
            }
            self.check(len(pruned) <= most, "too many were pruned", pruned)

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
        endings = [(text.page, text.body[-40:]) for text in lost]
        self.check(not lost, "text is lost", (endings, self._before.catalog, seen.catalog))

    def _asked(self, only, flags, seen, has_ended):
        given = {n: v for n, v in (self.options | flags).items() if n in model.Run._fields}
        documents, live = {}, {}
        for name, known in seen.catalog.items():
            own = self.documents[known.sha256]
            documents[name] = own | self.documents[_digest(with_lf(seen.files.get(name)))]
            if own and not known.is_withdrawn:
                live[name] = next(iter(own)).crawl.text
        outcomes = ((c, seen.catalog.get(n, Known()).outcome) for n, c in self.crawls.items())
        superseded = {crawl.text for crawl, outcome in outcomes if outcome == "superseded"}
        after = model.Afterwards(frozenset(seen.files), documents, live, superseded, has_ended)
        gone = {page for n, page in self._before.documents.items() if n not in self.crawls}
        pruned = gone if given.get("prune") and only is None else set()
        rules = self.titles, self.excluded, {crawl.text for crawl in self.dismissed.values()}
        return model.Run(
            self.crawls, *rules, only, self.latest, self.steered, pruned, after, **given
        )

    def _narrow(self, name, what, seen, expected_of):
        entries = self.possible[name]
        if not (left := {entry for entry in entries if expected_of(entry) == seen}):
            found = {"found": seen, "expected": set(map(expected_of, entries))}
            found["known"] = self._before.catalog.get(name), self.catalog.get(name)
            self.check(False, f"the model differs at {name} in {what}", found)
        self.possible = self.possible | {name: left}

    def check(self, holds, fault, details=""):
        if not holds:
            raise Fault("\n".join([fault, pformat(details, width=10_000), *self.story]))


def _set_aside(steps):
    """The texts that a run surely held back, or wrote and then superseded."""

    def texts(old, new):
        is_aside = new.outcome in ("held_back", "dismissed", "superseded") and not new.is_withdrawn
        return {new.last_input.text} if is_aside and new.last_input != old.last_input else set()

    return {text for own in steps for text in set.intersection(*(texts(*step) for step in own))}


def _digest(content):
    return sha256(content).hexdigest()


def _document_of(entry):
    return entry.document and (_digest(entry.document.content), entry.is_withdrawn)


def _exported_texts(archive):
    """An edited document is exported as it stands, with the title that it shows."""
    texts = Counter()
    for name, entry in archive.items():
        if entry.is_live:
            header, rule, body = with_lf(entry.file).decode().rpartition(RULE)
            title = header.partition("\n")[0].removeprefix("# ") if rule else entry.document.title
            texts[Path(name).name, title, body.strip()] += 1
    return texts
