"""What people and machines do to an archive. Each method is one such thing, and tells the model.

A method does nothing when the archive promises nothing for it, as for a second damaged file.
"""

import shutil
import signal
import time
from random import Random
from typing import NamedTuple

from support import model
from support.checked_runs import MARKER, NAMES, REPORTS, CheckedRuns
from support.consumer import Consumer
from support.crawls import Crawl, corrected_title, with_lf
from support.model import Entry

PAGES = ("bridge", "harbour", "school", "market")
FOR_PEOPLE = ("files", "runs", "removals")


class Backup(NamedTuple):
    """Both folders' files, and what the model knew then."""

    output: dict[str, bytes]
    reports: dict[str, bytes]
    possible: dict[str, set[Entry]]
    catalog: dict
    options: dict
    lasting: dict
    recorded_output: str | None


class Nights(CheckedRuns):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.earlier_crawls, self.other_archive = {}, []
        self.backups = [self._backup()]  # to restore this one is to lose the folder
        self._other_id = self._left_folder = None

    @property
    def home(self):
        return self.place.home

    @property
    def demanded(self):
        """The options that a run must have."""
        return self.lasting[MARKER] | self.lasting[REPORTS]

    # The crawler

    def crawl(self, name, page, kind="whole", revision=0, day=0):
        """Only copies have the same time."""
        self._set_input(name, Crawl(page, kind, revision, day * 86_400 + len(self.story)))

    def delete_input(self, name):
        if self.crawls.keys() - {name}:  # `run_on_empty_folder` is for the last
            self._set_input(name, None)

    def restore_input(self, name):
        if crawl := self.earlier_crawls.get(name):
            self._set_input(name, crawl)

    def copy_input(self, name, to):
        self._set_input(to, self.crawls[name])

    def rename_input(self, name, to):
        if name != to:
            self.copy_input(name, to)
            self.delete_input(name)

    def _set_input(self, name, crawl):
        self.story.append(f"input {name}: {crawl}")
        if name in self.crawls:
            self.earlier_crawls[name] = self.crawls.pop(name)
        if crawl:
            self.crawls[name] = crawl
            self.latest[crawl.page] = max(crawl.time, self.latest.get(crawl.page, crawl.time))
        self.place.write(self.inputs, f"{name}.json", crawl and crawl.file())

    # The editor

    def edit(self, name):
        if file := self.files().get(name):
            self.write_file(name, file + f"\nEdit {len(self.story)}.\n".encode())

    def put_own_file(self, name):
        self.write_file(name, f"My own notes, number {len(self.story)}.".encode())

    def use_crlf(self, *names):
        for name, file in self.files().items():
            if name in names:
                self.write_file(name, with_lf(file).replace(b"\n", b"\r\n"))

    def write_file(self, name, file):
        """None deletes it."""
        self.story.append(f"file {name}: {file and file[-30:]}")
        self.place.write(self.output, f"{name}.md", file)
        self._follow_files([name])

    def _follow_files(self, names=NAMES):
        files = self.files()
        self.possible = self.possible | {
            n: {
                new for old in self.possible[n] for new in model.after_user_wrote(old, files.get(n))
            }
            for n in names
        }

    def set_rule(self, page, retitle=False, exclude=False):
        self.story.append(f"rule {page}: {retitle=} {exclude=}")
        self.titles = {p: title for p, title in self.titles.items() if p != page}
        self.titles |= {page: corrected_title(page)} if retitle else {}
        self.excluded = self.excluded | {page} if exclude else self.excluded - {page}

    def dismiss(self, name):
        """The version that this input gives, in place of any other of its page."""
        if (crawl := self.crawls[name]).kind != "broken":
            self.story.append(f"dismiss {crawl}")
            self.dismissed[crawl.page] = crawl
            self.steered.add(crawl.page)

    def undo_dismissal(self, page):
        if self.dismissed.pop(page, None):
            self.story.append(f"undo the dismissal at {page}")

    # Backups and copies

    def back_up(self):
        if self.is_settled and self._has_marker():
            self.story.append(f"backup {len(self.backups)}")
            self.backups.append(self._backup())
        return self.backups[-1]

    def _backup(self):
        folders = map(self.place.read, (self.output, REPORTS))
        known = self.possible, self.catalog, dict(self.options), dict(self.lasting)
        return Backup(*folders, *known, self.recorded_output)

    def restore_output(self, backup, over_the_folder=False):
        """Over the folder, it leaves the files that the backup lacks."""
        if backup.output:
            self.story.append(f"restore output {self.backups.index(backup)}: {over_the_folder=}")
            self._put_back(self.output, backup.output, over_the_folder)
            self._follow_folder(backup)

    def restore_reports(self, backup):
        if self._has_marker() or backup.recorded_output == self.place.address(self.output):
            self.story.append(f"restore reports {self.backups.index(backup)}")
            self._put_back(REPORTS, backup.reports)
            self.possible, self.catalog, self.owed = backup.possible, backup.catalog, set()
            self.recorded_output, self.damaged = backup.recorded_output, None
            self.options = backup.options | self.options
            self.lasting[REPORTS] = backup.lasting[REPORTS]
            if self.consumer.is_past_cursor:  # nothing can tell, so it does as the manual says
                self.consumer = Consumer()
            self.is_settled, self.consumer.may_be_refused = False, True
            self._follow_files()

    def switch_to_copy(self):
        """Runs use a copy of the output folder from now on, or else the original again."""
        if not self._has_marker():
            return
        here = self.output, self._backup()
        if self._left_folder:
            (self.output, left), self._left_folder = self._left_folder, None
            self.check(self.place.read(self.output) == left.output, "the unused folder changed")
            self._follow_folder(left)
        else:
            self.output, self._left_folder = f"copy{len(self.story)}", here
            self._put_back(self.output, here[1].output)
        self.story.append(f"switch to the folder {self.output}")
        self.recorded_output = None

    def _put_back(self, folder, files, over_the_folder=False):
        if not over_the_folder:
            self.place.delete(folder)
        for name, data in files.items():
            self.place.write(folder, name, data)

    def _follow_folder(self, backup):
        self.options = backup.options | self.options
        self.lasting[MARKER] = backup.lasting[MARKER]
        self._follow_files()

    # The operator

    def _has_marker(self):
        return MARKER in self.place.read(self.output)

    def delete_marker(self):
        """Only where the records last saw the folder, or it would be another archive's."""
        if self.recorded_output == self.place.address(self.output):
            self.story.append("delete the marker")
            self.place.write(self.output, MARKER, None)
            self.lasting[MARKER] = set()

    def empty_output(self):
        self.delete_marker()
        for name in self.files():
            self.write_file(name, None)
        if not self._has_marker():
            self.place.delete(self.output)

    def delete_reports(self, *tables):
        self.story.append(f"delete {tables}")
        for table in tables:
            self.place.delete(f"{REPORTS}/{table}")

    def lose_catalog(self):
        if self.damaged in (None, "catalog"):
            self.delete_reports("catalog")
            self.is_settled, self.damaged = False, "catalog"
            self._mend_other_archive()

    def damage(self, table, seed):
        """One file is deleted, cut short or has a bit flipped.

        What a stopped run has logged is in no other file yet, so the log is then left alone.
        """
        files, random = self.place.read(folder := f"{REPORTS}/{table}"), Random(seed)
        if self.damaged or not files or (table == "log" and not self.is_settled):
            return
        data = files[name := random.choice(sorted(files))]
        at = random.randrange(len(data))
        flipped = data[:at] + bytes([data[at] ^ 1 << random.randrange(8)]) + data[at + 1 :]
        how, data = random.choice([("deleted", None), ("cut", data[:at]), ("flipped", flipped)])
        self.story.append(f"{table}/{name} is {how} at {at}")
        self.place.write(folder, name, data)
        self.is_settled, self.damaged = False, table
        if self._other_id and self._other_id in name:
            self._mend_other_archive()

    def _mend_other_archive(self):
        if self.other_archive:
            self.run_other_archive()

    def move(self, what):
        """Rename the inputs or the output, or move all the folders, also to another disk."""
        if not self._has_marker():
            return
        self.story.append(f"move {what}")
        name, home = f"moved{len(self.story)}", self.home
        if what == "inputs":
            self.inputs = (home / self.inputs).rename(home / name).name
        elif what == "output":
            self.output = (home / self.output).rename(home / name).name
        elif what == "all":
            self.place.home = home.rename(self.top / name)
        else:
            self.place.home = shutil.copytree(home, self.top / name)
            shutil.rmtree(home)

    # Runs

    def run(self, only=None, **flags):
        """A run that goes on to its end. Returns its row."""
        return self.check_finished(self.start(only, flags).finish(), only, flags)

    def run_on_some(self, **flags):
        """With `limit` or `only_failed`. Its rows say which entries it chose."""
        row = self.start(None, flags | {"report_rows": "all"}).finish()
        rows = (each for each in self.records().rows("files") if each["run_id"] == row["run_id"])
        self.check_finished(row, [each["input_name"].removesuffix(".json") for each in rows], flags)

    def dry_run(self, **flags):
        self.start(None, flags | {"dry_run": True}).finish()
        self.check_untouched()

    def run_without(self, option):
        """A forgotten flag stops the run, and changes nothing."""
        row = self.start(None, {option: None}).finish()
        self.check(row["state"] == "Failed", f"a run without {option} ended {row['state']}")
        self.check(option.replace("_", "-") in row["message"], row["message"])
        self.check_untouched()

    def drop_option(self, option):
        del self.options[option]
        self.run(force=True)

    def run_on_empty_folder(self, **flags):
        """As while the inputs' disk is not mounted."""
        self.story.append("the next run has an empty input folder")
        inputs, crawls, self.crawls = self.home / self.inputs, self.crawls, {}
        away = inputs.rename(self.top / "away")
        inputs.mkdir()
        self.check_finished(self.start(None, flags).finish(), [], flags)
        away.replace(inputs)
        self.crawls = crawls

    def run_other_archive(self):
        """It shares the report folder, and has one more article each time."""
        self.story.append("run the other archive")
        self.other_archive.append(crawl := Crawl(f"other{len(self.other_archive)}"))
        self.place.write("other-in", f"{crawl.page}.json", crawl.file())
        inputs, output, reports = map(self.place.address, ("other-in", "other-markdown", REPORTS))
        places = {"manifest": inputs, "output_dir": output, "report_dir": reports}
        row = self.launchers[1].start(places | {"workers": 1}, env=self.place.env).finish()
        self.check(row["state"] == "Completed", f"the other archive's run: {row}")
        self._other_id = row["archive_id"]
        (consumer := Consumer()).catch_up(reports, output)
        texts = sorted((crawl.page, crawl.title, crawl.body) for crawl in self.other_archive)
        self.check(sorted(consumer.texts().elements()) == texts, "the other archive's export")

    def interrupted_run(self, write, meanwhile=(), ending=None, only=None, **flags):
        """Freeze a run before that write, call some methods, and send it a signal or none.

        Returns whether it got as far as that write.
        """
        run = self.start(only, flags, write)
        if was_frozen := run.wait():
            self.story.append(f"  frozen at write {write}, and then {ending!r}")
            for method in meanwhile:
                getattr(self, method)()
            if ending:
                run.signal_all(ending)
            run.signal_all(signal.SIGCONT)
        while run.wait():  # a write that was named by its path may come again
            run.signal_all(signal.SIGCONT)
        if run.row and run.row["state"] != "Cancelled":
            self.check_finished(run.row, only, flags)
        else:
            self.check_stopped(only, flags)
        return was_frozen

    def run_that_must_wait(self):
        """While a run is frozen. One that finds the lock free is frozen too soon to matter."""
        self.story.append("a second run, which is cancelled")
        files = self.files()
        second = self.launchers[1].start(self.parameters(None, {"limit": 0}), env=self.place.env)
        time.sleep(0.05)
        second.signal_all(signal.SIGTERM)
        second.wait()
        self.check(self.excluded or self.files() == files, "a second run changed the folder")
