"""The database that the page is counted from: a slim row for each file, without its text.

It has a table for each scope. `now_rows` has the catalog's inputs that fail or have a document,
and `run_rows` the chosen run's rows. DuckDB is handed one part at a time, and never opens a file.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Literal

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.omitted import omitted_failures
from article_md.archive.reading import ReadArchive
from article_md.archive.rows import DONE, FAILING, Row, RunRow
from article_md.archive.schema import SCHEMAS
from article_md.model.codes import DOUBTS
from article_md.views.page.fields import count_sources, missing_fields

Scope = Literal["now", "run"]
SCOPES: tuple[Scope, ...] = ("now", "run")

_BATCH_ROWS = 50_000
_SHARED_COLUMNS = ["status", "error_code", "warnings", "verdict", "host", "selected_extractor"]
# Rows of older formats have no verdict, so their warnings give it.
_SHARED = f"""
    position, status, status IN {FAILING} AS is_failing,
    CASE WHEN status IN {FAILING} THEN error_code END AS error,
    if(has_document, coalesce(warnings, ''), '') AS warnings,
    CASE WHEN has_document THEN coalesce(verdict, if(
        regexp_matches(warnings, '(^| )({"|".join(DOUBTS)})( |$)'), 'review', 'ready'
    )) END AS verdict,
    left(if(host ^@ 'www.', host[5:], coalesce(host, '')), 100) AS site,
    left(coalesce(selected_extractor, ''), 40) AS extractor"""
_NOW = f"""
    SELECT {_SHARED}, confidence, if(has_document, missing, 0) AS missing,
        epoch_us(coalesce(failing_since, changed_at)) AS since, '' AS news
    FROM part WHERE has_document OR status IN {FAILING}"""
_RUN = f"""
    SELECT {_SHARED}, 0 AS missing, duration_ms,
        concat_ws(' ',
            if(status IN {FAILING} AND change != 'same'
                AND coalesce(previous_status, '') NOT IN {FAILING}, 'broke', NULL),
            if(status IN {DONE} AND previous_status IN {FAILING}, 'fixed', NULL),
            if(added, 'added', NULL)) AS news,
        if(is_failing AND news = '', NULL, $started::BIGINT) AS since, change
    FROM part"""


class Database:
    def __init__(self, archive: ReadArchive, run: RunRow) -> None:
        self.archive, self.run = archive, run
        self.sources: Counter[tuple[str, str]] = Counter()  # documents for each (field, source)
        self._omitted = omitted_failures(archive.history, archive.catalog, run)
        # It downloads, writes and prints nothing. More threads cost more, on parts so small.
        config: Row = {"autoinstall_known_extensions": False, "temp_directory": "", "threads": 1}
        self._duckdb = duckdb.connect(config=config).execute("SET enable_progress_bar = false")
        self._load("now", _NOW, map(self._slim_catalog_part, self._catalog_parts()))
        started = round(run["started_at"].timestamp() * 1e6)
        self._load("run", _RUN, self._run_parts(), started=started)

    def close(self) -> None:
        self._duckdb.close()

    def query(self, sql: str, **parameters: object) -> list[Row]:
        cursor = self._duckdb.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def with_stored(self, scope: Scope, rows: list[Row], columns: list[str]) -> list[Row]:
        """The rows, each with these columns of the stored row at its `position`."""
        wanted = pa.array([row["position"] for row in rows], pa.int64())
        stored: dict[int, Row] = {}
        for part in self.parts(scope, columns) if rows else ():
            found = part.filter(pc.is_in(part["position"], wanted))
            stored |= {row["position"]: row for row in found.to_pylist()}
            if len(stored) == len(rows):
                break
        return [row | stored[row["position"]] for row in rows]

    def parts(self, scope: Scope, columns: list[str]) -> Iterator[pa.Table]:
        """The stored rows, numbered by `position`. There is always a part, if only an empty one."""
        if scope == "now":
            stored = self.archive.catalog.inputs.scan(columns)
            parts = chain([SCHEMAS["catalog"].empty_table()], stored)
        else:
            parts = chain([self._omitted], self.archive.history.rows(self.run, columns=columns))
        start = 0
        for part in _read_ahead(_batched(part.select(columns) for part in parts)):
            yield part.append_column("position", pa.arange(start, start + len(part)))
            start += len(part)

    def _load(self, scope: Scope, select: str, parts: Iterable[pa.Table], **values: object) -> None:
        for number, part in enumerate(parts):
            warnings = pc.binary_join(part["warnings"], " ")
            part = part.drop_columns("warnings").append_column("warnings", warnings)
            self._duckdb.register("part", part)
            command = f"INSERT INTO {scope}_rows" if number else f"CREATE TABLE {scope}_rows AS"
            self._duckdb.execute(f"{command} {select}", values)

    def _catalog_parts(self) -> Iterator[pa.Table]:
        others = ["failing_since", "changed_at", "output_sha256", "confidence", "field_sources"]
        return self.parts("now", [*_SHARED_COLUMNS, *others])

    def _slim_catalog_part(self, part: pa.Table) -> pa.Table:
        has_document = part["output_sha256"].is_valid().combine_chunks()
        sources = part["field_sources"].combine_chunks()
        of_others = sources.filter(pc.invert(has_document))
        self.sources += count_sources(sources) - count_sources(of_others)
        part = part.drop_columns(["field_sources", "output_sha256"])
        part = part.append_column("missing", missing_fields(sources))
        return part.append_column("has_document", has_document)

    def _run_parts(self) -> Iterator[pa.Table]:
        news = ["change", "previous_status", "added"]
        for part in self.parts("run", [*_SHARED_COLUMNS, "duration_ms", *news]):
            yield part.append_column("has_document", pc.is_in(part["status"], pa.array(DONE)))


def _batched(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Fewer and larger parts, because each query has a cost of its own."""
    held: list[pa.Table] = []
    for part in parts:
        held.append(part)
        if sum(map(len, held)) >= _BATCH_ROWS:
            yield pa.concat_tables(held)
            held = []
    if held:
        yield pa.concat_tables(held)


def _read_ahead(parts: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """The next part is read while the last one is counted."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = reader.submit(next, parts, None)
            yield part
