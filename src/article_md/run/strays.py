"""Documents that a killed run wrote and never reported, and whose inputs have gone since."""

import pyarrow as pa

from article_md import storage
from article_md.archive import journal
from article_md.archive.catalog import Catalog
from article_md.archive.removal import digest_of
from article_md.archive.rows import storable
from article_md.archive.schema import SCHEMAS, table_of
from article_md.inputs.naming import input_namer
from article_md.run.entries import Entries
from article_md.run.record import Run


def adopt_strays(run: Run, entries: Entries, catalog: Catalog) -> None:
    """Put them in the catalog, where pruning takes the same care with them as with any other."""
    name_of, rows = input_namer(run.row["input_root"]), {}
    for note in run.stop.until_requested(journal.read(run.journal or "")):
        if (
            storage.fingerprints([note.input_path]) == [storage.ABSENT]
            and entries.naming.output_path(note.input_path) == note.output_path
            and digest_of(note.output_path) == note.output_sha256
        ):
            paths = {name: storable(getattr(note, name)) for name in ("input_path", "output_path")}
            outcome = {"status": "converted", "warnings": []}
            rows[name_of(paths["input_path"])] = note._asdict() | paths | outcome
    names = pa.array(list(rows), pa.string())
    for _, known in catalog.matches(names, ["input_name", "output_sha256"]):
        for row in known.to_pylist():
            if row["output_sha256"] == rows[row["input_name"]]["output_sha256"]:
                del rows[row["input_name"]]  # it was reported after all
    if rows:
        catalog.add(table_of(list(rows.values()), SCHEMAS["files"]), run.row)
