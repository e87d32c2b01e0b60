"""A run's rows in the report folder, stored in parts as the run goes."""

from collections import defaultdict
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.rows import Row
from article_md.archive.schema import SCHEMAS, rows_of, table_of
from article_md.archive.store import ReportStore, encoded
from article_md.archive.summary import RunSummary

_FILES = SCHEMAS["files"]


class Parts:
    """Writes a run's rows to Parquet part files, and counts them in the summary."""

    def __init__(self, store: ReportStore, summary: RunSummary, omits_repeats: bool) -> None:
        self.omits_repeats = omits_repeats
        self._store = store
        self._summary = summary
        self._names = defaultdict[str, list[str]](list)

    def add_files(self, rows: pa.Table) -> None:
        stored = rows
        if self.omits_repeats:
            is_news = pc.coalesce(pc.field("change"), "") != "same"
            stored = rows.filter(is_news | (pc.field("status") == "converted"))
        if len(stored):
            self._save("files", stored)
        self._summary.count(rows)

    def add_removals(self, rows: pa.Table) -> None:
        if len(rows):
            self._save("removals", rows)
            self._summary.count_removals(rows)

    def amend(self, input_names: pa.Array, change: Callable[[list[Row]], list[Row]]) -> None:
        """Change the stored rows of some inputs."""
        for name in self._names["files"] if len(input_names) else ():
            rows = self._store.load(name).read("files")
            own = input_names.filter(pc.is_in(input_names, rows["input_name"]))
            is_named = pc.is_in(rows["input_name"], own)
            if len(before := rows.filter(is_named)):
                after = table_of(change(rows_of(before)), _FILES)
                rest = rows.filter(pc.invert(is_named))
                self._store.save(name, encoded(pa.concat_tables([rest, after])))
                self._summary.recount(before, after)

    def close(self) -> None:
        """Write the last rows.

        A run with none still gets a file, so that queries find the table.
        """
        if not self._names["files"]:
            self._save("files", _FILES.empty_table())

    def _save(self, table: str, rows: pa.Table) -> None:
        run, number = self._summary.run, len(self._names[table])
        name = f"{table}/run_date={run['started_at'].date()}/{run['run_id']}-{number:06d}.parquet"
        self._store.save(name, encoded(rows))
        self._names[table].append(name)
