"""A real archive beside its model. Each method is something that happens, and checks the result.

What a stopped run has recorded cannot be seen from outside. So the model is a list of `possible`
archives, which what is seen narrows down, and a check fails when none is left.
"""

import os
import shutil
import signal
import time
from collections import Counter
from hashlib import sha256
from pathlib import Path
from pprint import pformat
from random import Random

import pyarrow.dataset

from article_md.archive.history import History
from article_md.archive.store import ReportStore
from article_md.views.export.records import Export
from support import model
from support.archive import damage
from support.articles import outputs
from support.model import Crawl, Entry

NAMES = (*"abcdefg", "late/h", "late/i", "late/j")
PAGES = ("bridge", "harbour", "school", "market")
_CLOCK_TICK = 0.021  # a file that was written within it has no fingerprint yet


class Fault(BaseException):
    """A failed check. Hypothesis lets it pass, and does not play a story whose timing may vary."""


class Consumer:
    """Somebody's copy of the documents, kept up by `export --since` alone."""

    def __init__(self):
        self.cursor, self.records = None, {}

    def catch_up(self, reports):
        export = Export(History(ReportStore(str(reports)), lambda _: None), self.cursor, False)
        if not self.cursor:  # a whole export takes the place of the copy
            self.records = {}
        for batch in export.batches():
            for record in batch:
                self.records[record["id"]] = record
        self.cursor = export.cursor

    def texts(self):
        live = (record for record in self.records.values() if not record["deleted"])
        return Counter((Path(r["output_path"]).stem, r["title"], r["markdown"]) for r in live)


class Nights:
    """`launchers` are two, so that runs can overlap."""

    workers = 1

    def __init__(self, folder, launchers, **options):
        self.top, self.launchers = Path(folder), launchers
        self.home, self._input_name, self._output_name = self.top / "home", "in", "markdown"
        self.options = options  # that every run is given
        self.lasting = set()  # those of them that a whole run has had
        self.crawls, self.earlier_crawls = {}, {}
        self.titles, self.excluded = {}, set()
        self.possible = [dict.fromkeys(NAMES, Entry())]
        self.consumer = Consumer()
        self.other_archive = []  # its crawls
        self._other_id = None
        self.story = []  # for the message of a failed check
        self.inputs.mkdir(parents=True)

    @property
    def inputs(self):
        return self.home / self._input_name

    @property
    def output(self):
        return self.home / self._output_name

    @property
    def reports(self):
        return self.home / "reports"

    def files(self):
        found = outputs(self.output).items()
        return {name.removesuffix(".md"): data for name, data in found if name.endswith(".md")}

    def table(self, name):
        rows = pyarrow.dataset.dataset(self.reports / name).to_table(use_threads=False).to_pylist()
        return [row for row in rows if not Path(row["input_path"]).name.startswith("other")]

    # The crawler

    def crawl(self, name, page, kind="whole", revision=0, day=0):
        """No two crawls have the same time."""
        self._set_input(name, Crawl(page, kind, revision, day * 86_400 + len(self.story)))

    def delete_input(self, name):
        if self.crawls.keys() - {name}:  # `run_on_empty_folder` is for the last
            self._set_input(name, None)

    def restore_input(self, name):
        if crawl := self.earlier_crawls.get(name):
            self._set_input(name, crawl)

    def _set_input(self, name, crawl):
        self.story.append(f"input {name}: {crawl}")
        if name in self.crawls:
            self.earlier_crawls[name] = self.crawls.pop(name)
        if crawl:
            self.crawls[name] = crawl
        _write(self.inputs / f"{name}.json", crawl and crawl.file())

    # The editor

    def edit(self, name):
        if file := self.files().get(name):
            self.write_file(name, file + f"\nEdit {len(self.story)}.\n".encode())

    def put_own_file(self, name):
        self.write_file(name, f"My own notes, number {len(self.story)}.".encode())

    def write_file(self, name, file):
        """None deletes it."""
        self.story.append(f"file {name}: {file and file[-30:]}")
        _write(self.output / f"{name}.md", file)
        self._may_be(
            archive | {name: entry}
            for archive in self.possible
            for entry in model.after_user_wrote(archive[name], file)
        )

    def set_rule(self, page, title=None, exclude=False):
        self.story.append(f"rule {page}: {title=} {exclude=}")
        self.titles = {p: t for p, t in (self.titles | {page: title}).items() if t}
        self.excluded = self.excluded | {page} if exclude else self.excluded - {page}

    # The operator

    def empty_output(self):
        for name in self.files():
            self.write_file(name, None)
        shutil.rmtree(self.output, ignore_errors=True)

    def lose_catalog(self, seed=None):
        """All of it, or with a seed, one of its files is damaged."""
        self.story.append(f"lose the catalog: {seed=}")
        if seed is None:
            shutil.rmtree(self.reports / "catalog", ignore_errors=True)
        elif files := sorted(p for p in self.reports.glob("catalog/*") if p.stat().st_size):
            damage(file := Random(seed).choice(files), Random(seed))
            if file.name.startswith(f"{self._other_id}-"):  # only its own run reads its shards
                self.run_other_archive()

    def move(self, what):
        """Rename the inputs or the output, or move all the folders, also to another disk."""
        self.story.append(f"move {what}")
        name = f"moved{len(self.story)}"
        if what == "inputs":
            self._input_name = self.inputs.rename(self.home / name).name
        elif what == "output" and self.files():
            self._output_name = self.output.rename(self.home / name).name
        elif what == "all":
            self.home = self.home.rename(self.top / name)
        elif what == "all to another disk":
            old, self.home = self.home, shutil.copytree(self.home, self.top / name)
            shutil.rmtree(old)

    def export(self):
        self.story.append("export")
        self.consumer.catch_up(self.reports)

    # Runs

    def run(self, only=None, **flags):
        """A run that goes on to its end. Returns its row."""
        return self.check_finished(self._finish(self.start(only, flags)), only, flags)

    def run_on_some(self, **flags):
        """With `limit` or `only_failed`. Its rows say which entries it chose."""
        row = self._finish(self.start(None, flags | {"report_rows": "all"}))
        rows = (each for each in self.table("files") if each["run_id"] == row["run_id"])
        self.check_finished(row, [each["input_name"].removesuffix(".json") for each in rows], flags)

    def dry_run(self, **flags):
        self._finish(self.start(None, flags | {"dry_run": True}))
        self.check_files()

    def run_without(self, option):
        """A forgotten flag stops the run, and changes nothing."""
        row = self._finish(self.start(None, {option: None}))
        self.check(row["state"] == "Failed", f"a run without {option} ended {row['state']}")
        self.check(option.replace("_", "-") in row["message"], row["message"])
        self.check_files()

    def drop_option(self, option):
        del self.options[option]
        self.run(force=True)

    def run_on_empty_folder(self, **flags):
        """As while the inputs' disk is not mounted."""
        self.story.append("the next run has an empty input folder")
        away, crawls, self.crawls = self.inputs.rename(self.top / "away"), self.crawls, {}
        self.inputs.mkdir()
        self.check_finished(self._finish(self.start(None, flags)), [], flags)
        away.replace(self.inputs)
        self.crawls = crawls

    def run_other_archive(self):
        """It shares the report folder, and has one more article each time."""
        self.story.append("run the other archive")
        self.other_archive.append(crawl := Crawl(f"other{len(self.other_archive)}"))
        _write(self.home / f"other-in/{crawl.page}.json", crawl.file())
        places = {"manifest": "other-in", "output_dir": "other-markdown", "report_dir": "reports"}
        parameters = {name: str(self.home / folder) for name, folder in places.items()}
        row = self._finish(self.launchers[1].start(parameters | {"workers": 1}))
        self.check(row["state"] == "Completed", f"the other archive's run: {row}")
        self._other_id = row["archive_id"]

    def interrupted_run(self, write, meanwhile=(), ending=None, only=None, **flags):
        """Freeze a run before that write, call some methods, and send it a signal or none."""
        run = self.start(only, flags, write)
        if run.wait():
            self.story.append(f"  frozen at write {write}, and then {ending!r}")
            for method in meanwhile:
                getattr(self, method)()
            if ending:
                run.signal_all(ending)
            run.signal_all(signal.SIGCONT)
        run.wait()
        if run.row and run.row["state"] != "Cancelled":
            self.check_finished(run.row, only, flags)
        else:
            self.check_stopped(only, flags)

    def run_that_must_wait(self):
        """While a run is frozen. One that finds the lock free is frozen too soon to matter."""
        self.story.append("a second run, which is cancelled")
        files = self.files()
        second = self.launchers[1].start(self._parameters(None, {"limit": 0}))
        time.sleep(0.05)
        second.signal_all(signal.SIGTERM)
        second.wait()
        self.check(self.excluded or self.files() == files, "a second run changed the folder")

    def start(self, only, flags, *how):
        self.story.append(f"run: {only=} {self.options | flags}")
        time.sleep(_CLOCK_TICK)
        return self.launchers[0].start(self._parameters(only, flags), *how)

    def _finish(self, run):
        run.wait()
        return run.row

    def _parameters(self, only, flags):
        tables = [(page, f'title = "{title}"') for page, title in self.titles.items()]
        tables += [(page, "exclude = true") for page in sorted(self.excluded)]
        rules = self.top / "rules.toml"
        rules.write_text("".join(f'["{model.address_of(p)}"]\n{line}\n' for p, line in tables))
        parameters = {
            "manifest": str(self.inputs),
            "output_dir": str(self.output),
            "report_dir": str(self.reports),
            "paths": [f"{name}.json" for name in only or ()],
            "site_rules": str(rules),
            "max_failure_rate": 1.0,
            "workers": self.workers,
        }
        parameters |= self.options | flags
        return {name: value for name, value in parameters.items() if value is not None}

    # Checks

    def check_stopped(self, only, flags):
        asked, files = self._asked(only, flags), self.files()
        left = [new for old in self.possible for new in model.after_stop(asked, old, files)]
        self.check(left, "no stop leaves these files", {n: f[-40:] for n, f in files.items()})
        self._may_be(left)

    def check_files(self):
        files = self.files()
        self.check(files.keys() <= set(NAMES), f"there are strange files among {list(files)}")
        self._narrow("the folder", files, _files_of)

    def _asked(self, only, flags):
        given = {n: v for n, v in (self.options | flags).items() if n in model.Run._fields}
        return model.Run(self.crawls, self.titles, self.excluded, only, **given)

    def check_finished(self, row, only, flags):
        ends = [model.after_run(self._asked(only, flags), archive) for archive in self.possible]
        has_failed = row["state"] == "Failed" and only != []
        self.check(any(refused == has_failed for _, refused in ends), "the run's state", row)
        self._may_be(archive for archive, refused in ends if refused == has_failed)
        self.check_files()
        if only is None:
            self.lasting = {"site_rules", *self.options}
        if only is None and not has_failed:
            self.after_whole_run(row)
        return row

    def after_whole_run(self, row):
        rows = self.table("catalog")
        catalog = {each["input_name"].removesuffix(".json"): each for each in rows}
        self.check(len(catalog) == len(rows), "the catalog has an input twice")
        outcomes = {name: each["error_code"] or each["status"] for name, each in catalog.items()}
        self._narrow(
            "the inputs' outcomes",
            {name: outcomes.get(name) for name in self.crawls},
            lambda archive: {name: archive[name].outcome for name in self.crawls},
        )
        self._narrow("the catalog's documents", _documents_in(catalog), _documents_of)
        failing = {name for name, each in catalog.items() if each["failing_since"]}
        self.check(failing <= self.crawls.keys(), f"one of {failing} is gone, and still failing")
        self.check(row["files"] == len(self.crawls), "the run's count of files", row)
        for each in rows:
            is_excluded = any(page in (each["original_url"] or "") for page in self.excluded)
            self.check(not is_excluded, "the catalog tells of an excluded article", each)

        self.export()
        others = [(crawl.page, crawl.title, crawl.body) for crawl in self.other_archive]
        self._narrow(
            "the consumer's copy",
            self.consumer.texts(),
            lambda archive: Counter([*_texts_of(archive), *others]),
        )

    def _may_be(self, archives):
        self.possible = list({tuple(archive.items()): archive for archive in archives}.values())

    def _narrow(self, what, seen, expected_of):
        left = [archive for archive in self.possible if expected_of(archive) == seen]
        if not left:
            seen, expected = set(seen.items()), [set(expected_of(a).items()) for a in self.possible]
            nearest = min(expected, key=lambda items: len(items ^ seen))
            differences = {"found": seen - nearest, "expected": nearest - seen}
            self.check(False, f"the model differs from {what}", differences)
        self.possible = left

    def check(self, holds, fault, details=""):
        if not holds:
            raise Fault("\n".join([fault, pformat(details, width=10_000), *self.story]))


def _write(path, data):
    if data is None:
        path.unlink(missing_ok=True)
        if path.parent.name == "late" and path.parent.exists() and not os.listdir(path.parent):
            path.parent.rmdir()
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def _files_of(archive):
    return {name: entry.file for name, entry in archive.items() if entry.file is not None}


def _documents_in(catalog):
    return {
        name: (row["output_sha256"], bool(row["edited_sha256"]), bool(row["withdrawn"]))
        for name, row in catalog.items()
        if row["output_sha256"]
    }


def _documents_of(archive):
    return {
        name: (sha256(entry.document.content).hexdigest(), entry.is_edited, entry.is_withdrawn)
        for name, entry in archive.items()
        if entry.document
    }


def _texts_of(archive):
    """An edited document is exported as it stands, with the title that it shows."""
    for name, entry in archive.items():
        if entry.is_live:
            header, rule, body = entry.file.decode().rpartition("\n\n---\n\n")
            title = header.partition("\n")[0].removeprefix("# ") if rule else entry.document.title
            yield Path(name).name, title, body.strip()
