"""A run's rows in the report folder, stored in parts as the run goes."""

from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.entry import with_warning
from article_md.archive.schema import SCHEMAS, with_column
from article_md.archive.store import ReportStore, encoded
from article_md.archive.summary import RunSummary

_PART_ROWS = 2_000
_FILES = SCHEMAS["files"]


class Parts:
    """Each row that is stored, or left out as a repeat, is counted in the summary."""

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

    def set_warning(self, code: str, applies: dict[str, bool]) -> None:
        """Give a warning to some inputs' stored rows, or take it away."""
        names = pa.array(applies, pa.string())
        for name in self._names["files"] if applies else ():
            rows = self._store.load(name).read("files")
            found = pc.indices_nonzero(pc.is_in(rows["input_name"], names)).to_pylist()
            warnings = rows["warnings"].to_pylist() if found else []
            for at in found:
                self._summary.warnings[code] -= code in warnings[at]
                input_name = rows["input_name"][at].as_py()
                warnings[at] = with_warning(warnings[at], code, applies[input_name])
                self._summary.warnings[code] += code in warnings[at]
            if found:
                column = pa.array(warnings, _FILES.field("warnings").type)
                self._store.save(name, encoded(with_column(rows, "warnings", column)))
        self._summary.warnings = +self._summary.warnings

    def close(self) -> None:
        """A run with no rows still gets a part, so that queries find the table."""
        if not self._names["files"]:
            self._save("files", _FILES.empty_table())

    def _save(self, table: str, rows: pa.Table) -> None:
        run, number = self._summary.run, len(self._names[table])
        name = f"{table}/run_date={run['started_at'].date()}/{run['run_id']}-{number:06d}.parquet"
        self._store.save(name, encoded(rows))
        self._names[table].append(name)
