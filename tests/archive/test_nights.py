"""Many nights of changes and accidents. After each, the archive must agree with a simple model.

For more seeds, set NIGHTS_SEEDS to a range such as 100-400.
"""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import pytest

from support.archive import Archive, Killed, damage, digest, killed_after, message
from support.articles import outputs

SEEDS = range(*map(int, os.environ.get("NIGHTS_SEEDS", "0-6").split("-")))
NIGHTS = 14
EDITED = b"Somebody's own words.\n"


class Crawl(NamedTuple):
    page: str
    text: str
    is_short: bool = False
    is_broken: bool = False


@dataclass
class Known:
    first_seen: tuple[int, str]
    status: str = ""
    last_good: Crawl | None = None
    has_document: bool = False  # as far as the archive can know


class Model:
    def __init__(self):
        self.inputs: dict[str, Crawl] = {}
        self.known: dict[str, Known] = {}
        self.documents: dict[str, Crawl | bytes] = {}

    def run(self, night, taken, prune, newest, still_edited):
        edited = {name for name, document in self.documents.items() if document == EDITED}
        for name in taken:
            self._convert(name, self.known.setdefault(name, Known((night, name))))
        for name in self.known.keys() - self.inputs.keys():
            self.known[name].status = "gone"
            if prune:
                self._delete(name)
        if not newest:
            return
        for name in self._losers(prune):
            if name in edited & still_edited:  # it is rebuilt first only if its input was touched
                self.documents[name] = EDITED
            self._delete(name)
            if self.known[name].status == "converted":
                self.known[name].status = "superseded"

    def _convert(self, name, known):
        crawl = self.inputs[name]
        if crawl.is_broken:
            known.status = "rejected"
        else:
            known.status, known.last_good, known.has_document = "converted", crawl, True
            self.documents[name] = crawl

    def _delete(self, name):
        if self.documents.get(name) != EDITED:
            self.documents.pop(name, None)
            self.known[name].has_document = False

    def _losers(self, prune):
        pages = {}
        for name, known in self.known.items():
            is_leaving = prune and known.status == "gone"
            if (known.has_document or known.status == "superseded") and not is_leaving:
                rank = (not known.last_good.is_short, known.first_seen, name)
                pages.setdefault(known.last_good.page, []).append(rank)
        for ranks in pages.values():
            *losers, winner = (name for *_, name in sorted(ranks))
            if winner in self.documents:
                yield from losers


class Nights:
    def __init__(self, folder, seed):
        self.random, self.folder = Random(seed), folder
        self.archive, self.model = Archive(folder / "data"), Model()
        self.log = []
        self._numbers = iter(range(1000, 9999))
        self._damaged = {}
        # Without both the old reports and the catalog, nothing could say which crawl is newer.
        self._trims_reports = seed % 4 == 3
        self._usual = {"prune": seed % 3 > 0, "newest_per_url": seed % 2 > 0}
        for _ in range(14):
            self.add()

    def _write(self, name, crawl):
        self.model.inputs[name] = crawl
        path = self.archive.add(name, crawl.page, crawl.text, crawl.is_short)
        if crawl.is_broken:
            path.write_text(f'{{"cut": "{crawl.text}')
        return path

    def _any_input(self):
        return self.random.choice(sorted(self.model.inputs))

    def _text(self):
        return f"Texto {next(self._numbers)}"

    def add(self, page=None, **kind):
        number = next(self._numbers)
        name = f"{self.random.choice(['', 'a/', 'z/y/'])}{self.random.choice('bmx')}{number}"
        self._write(name, Crawl(page or f"p{number}", self._text(), **kind))

    def recrawl(self):
        kind = self.random.choice([{}, {}, {}, {"is_short": True}, {"is_broken": True}])
        self.add(self.model.inputs[self._any_input()].page, **kind)

    def edit(self):
        name = self._any_input()
        self._write(name, Crawl(self.model.inputs[name].page, self._text()))

    def edit_unseen(self):
        name = self._any_input()
        before = (self.archive.inputs / f"{name}.json").stat()
        path = self._write(name, self.model.inputs[name]._replace(text=self._text()))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert path.stat().st_size == before.st_size

    def break_input(self):
        name = self._any_input()
        self._write(name, self.model.inputs[name]._replace(is_broken=True))

    def delete(self):
        name = self._any_input()
        self.archive.remove(name)
        del self.model.inputs[name]

    def edit_output(self):
        name = self.random.choice(sorted(self.model.documents))
        (self.archive.output / f"{name}.md").write_bytes(EDITED)
        self.model.documents[name] = EDITED

    def delete_output(self):
        name = self.random.choice(sorted(self.model.documents))
        (self.archive.output / f"{name}.md").unlink()
        del self.model.documents[name]

    def move(self):
        carry = self.random.choice([shutil.move, shutil.copytree])
        target = self.folder / f"place-{next(self._numbers)}"
        parts = self.random.choice([["inputs"], ["output"], ["inputs", "output", "reports"]])
        target.mkdir()
        for part in parts:
            folder = getattr(self.archive, part)
            setattr(self.archive, part, carry(folder, target / folder.name))

    def damage_a_file(self):
        kinds = ["runs", "files", "removals", *["catalog"] * (3 * (not self._trims_reports))]
        files = sorted(self.archive.reports.glob(f"{self.random.choice(kinds)}/**/*.parquet"))
        if files:
            path = self.random.choice(files)
            if path.parent.name != "catalog":
                self._damaged[path] = path.read_bytes()
            damage(path, self.random)

    def clean_up(self):
        table = "files" if self._trims_reports else "catalog"
        shutil.rmtree(self.archive.reports / table, ignore_errors=True)

    def pass_the_day(self):
        changes = [self.add, self.recrawl, self.recrawl, self.recrawl, self.edit, self.edit_unseen]
        changes += [self.break_input, self.delete, self.delete]
        changes += [self.edit_output, self.delete_output]
        events = self.random.choices(changes, k=self.random.randrange(4))
        if self.random.random() < 0.5:
            events.append(self.random.choice([self.move, self.damage_a_file, self.clean_up]))
        for event in events:
            self.log.append(event.__name__)
            event()

    def pass_the_night(self, night):
        random, model, archive = self.random, self.model, self.archive
        flags = {name: usual != (random.random() < 0.15) for name, usual in self._usual.items()}
        flags |= {"max_prune_rate": 1, "max_failure_rate": 1}
        flags["report_rows"] = random.choice(["all", "changed"])
        kind = random.choice(["whole"] * 4 + ["killed"] * 2 + ["dry", "failed", "pasted"])
        kind = kind if night and not (self._damaged and kind == "killed") else "whole"
        self.log.append(f"night {night}: {kind} {flags}")
        taken = sorted(model.inputs)
        if kind == "dry":
            before = outputs(archive.output), outputs(archive.reports / "catalog")
            archive.run(dry_run=True, **flags)
            assert (outputs(archive.output), outputs(archive.reports / "catalog")) == before
        elif kind == "killed":
            with suppress(Killed), killed_after(random.randrange(12)):
                archive.run(**flags)
        elif kind == "failed":
            self._compare(night, self._last_failed(), flags | {"only_failed": True})
        elif kind == "pasted":
            pasted = sorted(random.sample(taken, 3))
            self._compare(night, pasted, flags | {"paths": [f"{name}.json" for name in pasted]})
        self._compare(night + 0.5, taken, flags)
        for path in list(self._damaged):  # one damaged file at a time
            path.write_bytes(self._damaged.pop(path))

    def _last_failed(self):
        known = self.model.known
        return [
            n for n in sorted(self.model.inputs) if n in known and known[n].status == "rejected"
        ]

    def _compare(self, night, taken, flags):
        model, archive = self.model, self.archive
        summary = archive.run(**flags)
        assert summary.run["state"].startswith("Completed"), message(summary)
        assert summary.counts.total() == len(taken)
        found = {name.removesuffix(".md"): data for name, data in outputs(archive.output).items()}
        still_edited = {name for name, data in found.items() if data == EDITED}
        model.run(night, taken, flags["prune"], flags["newest_per_url"], still_edited)

        assert found.keys() == model.documents.keys()
        for name, document in model.documents.items():
            assert (document if document == EDITED else document.text.encode()) in found[name]
        if len(taken) == len(model.inputs):
            self._compare_catalog()

    def _compare_catalog(self):
        model, archive = self.model, self.archive
        kept = {n: k for n, k in model.known.items() if k.has_document or k.status != "gone"}
        assert archive.statuses() == {name: known.status for name, known in kept.items()}
        for name, row in archive.catalog().items():
            assert row["input_path"] == f"{archive.inputs}/{name}.json"
            assert bool(row["output_path"]) == kept[name].has_document
            if row["status"] == "converted":
                assert row["input_sha256"] == digest(archive.inputs / f"{name}.json")
                assert row["output_path"] == f"{archive.output}/{name}.md"
                assert row["output_sha256"] == digest(archive.output / f"{name}.md")
        rejected = (name for name, known in kept.items() if known.status == "rejected")
        assert archive.failing() == sorted(map(os.path.basename, rejected))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_archive_stays_true(tmp_path, seed):
    nights = Nights(tmp_path, seed)
    try:
        for night in range(NIGHTS):
            nights.pass_the_night(night)
            nights.pass_the_day()
    finally:
        print(*nights.log, sep="\n")
