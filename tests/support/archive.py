"""An archive in a folder, run in this process."""

import os
import shutil
import time
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch

import pyarrow.dataset
import pyarrow.parquet as pq

from article_md.archive.history import History
from article_md.archive.marker import MARKER
from article_md.archive.reading import read_archive
from article_md.archive.schema import with_column
from article_md.archive.store import ReportStore
from article_md.run.parameters import RunParameters
from article_md.run.plain import run_without_prefect
from article_md.run.watcher import Watcher
from article_md.storage import local
from article_md.views.export.records import Export
from support.articles import ROOT, article, outputs, prose, save
from support.cli import CLOCK_TICK, warm_workers

SITE = "https://example.org"
FIRST_FORMAT = ROOT / "tests/report/schema-v1"


def crawl(page, text="Primeira versão", is_short=False):
    """An article at an address, or at a page of the site."""
    url = page if "://" in str(page) else f"{SITE}/{page}"
    data = article(f"<p>{text} do boletim.</p>") | {"crawled_url": url}
    if is_short:
        data["trafilatura"] = {"markdown": "A obra da ponte segue no prazo previsto. " * 60}
    return data


class Archive:
    def __init__(self, folder, inputs="in", output="markdown", reports="reports"):
        self.inputs, self.output, self.reports = folder / inputs, folder / output, folder / reports

    def add(self, name, page=None, *arguments, **keywords):
        return save(self.inputs / f"{name}.json", crawl(page or name, *arguments, **keywords))

    def fill(self, count, prefix="", text="Primeira versão"):
        for number in range(count):
            self.add(f"{prefix}{number:02d}", None, text)
        return self

    def story(self, name, page=None, story=None, words=120, ending="", **keys):
        """A crawl with a text of its own, which is the same for one `story` at any length."""
        page, story = page or name, story or page or name
        data = article(f"<p>{prose(story, words)} {ending}</p>", title=f"Sobre {prose(story, 2)}")
        url = page if "://" in page else f"{SITE}/{page}"
        return save(self.inputs / f"{name}.json", data | {"crawled_url": url} | keys)

    def text(self, name):
        return (self.output / f"{name}.md").read_text("utf-8")

    def rows(self, summary):
        """A run's rows, by their input's name."""
        own = (row for row in self.table("files") if row["run_id"] == summary.run["run_id"])
        return {row["input_name"].removesuffix(".json"): row for row in own}

    def feed(self, since=None, ready_only=False, by_article=False):
        """An export's records by their document's name, and its cursor."""
        export = Export(self.read(), since, ready_only, by_article)
        records = [record for batch in export.batches() for record in batch]
        return {
            Path(record["output_path"] or record["id"]).stem: record for record in records
        }, export.cursor

    def export_of_the_only_one(self):
        export = Export(read_archive(str(self.reports), None, print), None, False)
        return [record for batch in export.batches() for record in batch]

    def remove(self, *names):
        for name in names:
            (self.inputs / f"{name}.json").unlink()

    def run(self, manifest=None, **parameters):
        time.sleep(CLOCK_TICK)
        places = {"manifest": manifest or self.inputs, "output_dir": self.output}
        places = {
            name: str(place) for name, place in (places | {"report_dir": self.reports}).items()
        }
        notes = _Notes()
        with warm_workers():
            summary = run_without_prefect(RunParameters(**places, workers=1, **parameters), notes)
        assert not notes.tracebacks, notes.tracebacks[0]
        return summary

    def documents(self):
        """Their names, without `.md`."""
        return {name.removesuffix(".md") for name in outputs(self.output)}

    def table(self, name):
        if not (self.reports / name).exists():
            return []
        return pyarrow.dataset.dataset(self.reports / name).to_table().to_pylist()

    def catalog(self):
        rows = self.table("catalog")
        by_name = {row["input_name"].removesuffix(".json"): row for row in rows}
        assert len(by_name) == len(rows)
        return by_name

    def statuses(self):
        return {name: row["status"] for name, row in self.entries().items()}

    def history(self, warn=print):
        return History(ReportStore(str(self.reports)), warn)

    def read(self, warn=print):
        """As the commands do, which also mends the catalog."""
        return read_archive(str(self.reports), None, warn, str(self.output))

    def entries(self):
        rows = (row for part in self.read().catalog.inputs.scan() for row in part.to_pylist())
        return {row["input_name"].removesuffix(".json"): row for row in rows}

    def versions(self):
        return sorted(self.table("versions"), key=lambda row: row["sequence"])

    def failing(self):
        rows = self.entries().values()
        paths = (row["input_path"] for row in rows if row["failing_since"])
        return sorted(os.path.basename(path).removesuffix(".json") for path in paths)


class _Notes(Watcher):
    def __init__(self):
        self.tracebacks = []

    def note(self, message):
        if "Traceback" in message:
            self.tracebacks.append(message)


def as_first_format(reports):
    """Leave the reports, and the output folders near them, only what version 1 recorded."""
    for table in ("catalog", "log", "past", "folders", "versions"):
        shutil.rmtree(reports / table, ignore_errors=True)
    for marker in reports.parent.rglob(MARKER):
        marker.unlink()
    (reports / ".format").unlink()
    for table in ("files", "runs"):
        names = pq.read_schema(next(FIRST_FORMAT.glob(f"{table}/*/*"))).names
        for path in reports.glob(f"{table}/*/*"):
            rows = pq.ParquetFile(path).read(names)
            version = [[1] * len(rows)]
            rows = rows.replace_schema_metadata({"schema_version": "1"})
            pq.write_table(with_column(rows, "schema_version", version), path)


def mentions(reports, text):
    """The parts of a report folder in which any file holds this text."""

    def content(path):
        return str(pq.read_table(path).to_pylist()).encode() if path.suffix == ".parquet" else b""

    files = (path for path in reports.rglob("*") if path.is_file())
    found = (path for path in files if text.encode() in path.read_bytes() + content(path))
    return {path.relative_to(reports).parts[0] for path in found}


def counts(summary):
    return dict(+summary.counts)


def message(summary):
    return summary.run.get("message", "")


def digest(path):
    return sha256(path.read_bytes()).hexdigest()


def damage(path, random):
    """Flip one bit, or cut the file short."""
    data = bytearray(path.read_bytes())
    at = random.randrange(len(data))
    if random.random() < 0.15:
        del data[at:]
    else:
        data[at] ^= 1 << random.randrange(8)
    path.write_bytes(data)


class Killed(BaseException):
    pass


@contextmanager
def killed_after(steps):
    """After so many writes and deletions by this process, none takes place any more."""
    left = steps

    def mortal(function):
        def step(*arguments, **keywords):
            nonlocal left
            left -= 1
            if left < 0:
                raise Killed
            return function(*arguments, **keywords)

        return step

    with patch.multiple(
        local, write=mortal(local.write), delete_together=mortal(local.delete_together)
    ):
        yield
