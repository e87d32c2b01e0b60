"""The table that the page is counted from: a slim row for each file, without its text.

`entries` has the catalog's live inputs (`is_now`), and those of the chosen run's rows that the
catalog does not show as they were. A row that belongs to the run has an `outcome`. DuckDB is
handed one part at a time, and never opens a file.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.naming import input_namer
from article_md.report.history import History, counts_of
from article_md.report.rows import DONE, FAILING, RunRow, parameters_of
from article_md.report.summary import is_whole
from article_md.report.warning_codes import DOUBTS, FIELD_NAMES

# Each has a bit in `missing`. A document cannot lack the others.
OPTIONAL_FIELDS = [name for name in FIELD_NAMES if name not in ("title", "original_url")]
KEY = "hash(archive_id, input_name)"

_RUNS_REPLAYED = 200
_SHARED_COLUMNS = (
    "status",
    "error_code",
    "warnings",
    "host",
    "selected_extractor",
    "body_extractor",
)
_SHARED = f"""
    status, left(coalesce(host, ''), 100) AS site,
    left(coalesce(CASE WHEN status IN {DONE} THEN body_extractor END, selected_extractor, ''), 40)
        AS extractor,
    CASE WHEN status IN {FAILING} THEN coalesce(error_code, '')
         WHEN status IN {DONE} THEN coalesce(array_to_string(warnings, ' '), '')
         ELSE '' END AS codes,
    CASE WHEN status IN {FAILING} THEN 'failing' WHEN status NOT IN {DONE} THEN 'other'
         WHEN list_has_any(warnings, {list(DOUBTS)}) THEN 'doubtful' ELSE 'sound' END AS kind"""


def bit_of(field: str) -> int:
    return 1 << OPTIONAL_FIELDS.index(field)


@dataclass
class Entries:
    database: duckdb.DuckDBPyConnection
    history: History
    catalogs: list[Catalog]
    run: RunRow
    # How many live documents took each (field, source).
    sources: Counter[tuple[str, str]]

    def query(self, sql: str, **parameters: object) -> list[dict[str, Any]]:
        cursor = self.database.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def seen_by(self, run: RunRow, what: Literal["inputs", "documents"]) -> int:
        """How many of today's inputs or documents the archive knew when that run ended."""
        return sum(
            row[what]
            for row in self._arrivals
            if row["archive"] == run["archive_id"] and row["first_seen"] <= microseconds(run)
        )

    @cached_property
    def _arrivals(self) -> list[dict[str, Any]]:
        return self.query("""
            SELECT archive, first_seen, count(*) AS inputs,
                   count(*) FILTER (kind != 'failing') AS documents FROM known GROUP BY ALL""")

    def catalog_parts(self, columns: list[str]) -> Iterator[None]:
        """Each in turn is the table `part`."""
        for catalog in self.catalogs:
            for part in catalog.shards(["archive_id", "input_name", *columns]):
                self.database.register("part", part)
                yield

    def run_parts(self, run: RunRow, columns: list[str]) -> Iterator[None]:
        """Each in turn is the table `part`."""
        for part in self.history.rows(run, columns=["input_path", *columns]):
            archive_ids = pa.repeat(pa.scalar(run["archive_id"], pa.string()), len(part))
            names = _input_names(part["input_path"], run["input_root"] or "")
            part = part.append_column("archive_id", archive_ids).append_column("input_name", names)
            self.database.register("part", part)
            yield


def _input_names(paths: pa.ChunkedArray, root: str) -> pa.Array | pa.ChunkedArray:
    if root and pc.all(pc.starts_with(paths, f"{root}/")).as_py():  # the usual case, and quick
        return pc.utf8_slice_codeunits(paths, len(root) + 1)
    return pa.array(map(input_namer(root), paths.to_pylist()), pa.string())


def connect() -> duckdb.DuckDBPyConnection:
    """A database that downloads nothing, writes nothing and prints nothing."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
    return database.execute("SET enable_progress_bar = false")


def load(entries: Entries, recent_runs: list[RunRow]) -> None:
    _load_catalogs(entries)
    _load_run(entries)
    _load_earlier_outcomes(entries)
    runs = {microseconds(run): run["sequence"] for run in [*recent_runs, entries.run]}
    entries.database.register("runs", pa.table({"started": list(runs), "seq": list(runs.values())}))
    _combine(entries)
    if parameters_of(entries.run).get("report_rows") == "changed":
        _add_repeated_outcomes(entries)


def microseconds(run: RunRow) -> int:
    """A run's start, by which the catalog names it."""
    return round(run["started_at"].timestamp() * 1e6)


def _load_catalogs(entries: Entries) -> None:
    entries.database.execute("""
        CREATE TABLE known (
            key UBIGINT, archive VARCHAR, status VARCHAR, site VARCHAR, extractor VARCHAR,
            codes VARCHAR, kind VARCHAR, missing INTEGER, since BIGINT, first_seen BIGINT)""")
    missing = " + ".join(
        f"if(map_contains(field_sources, '{name}'), 0, {bit_of(name)})" for name in OPTIONAL_FIELDS
    )
    insert = f"""
        INSERT INTO known
        SELECT {KEY}, archive_id, {_SHARED}, if(status = 'converted', {missing}, 0),
               epoch_us(coalesce(failing_since, changed_at)), epoch_us(first_seen_at)
        FROM part WHERE status = 'converted' OR status IN {FAILING}"""
    times = ["failing_since", "changed_at", "first_seen_at"]
    for _ in entries.catalog_parts([*_SHARED_COLUMNS, *times, "field_sources"]):
        entries.database.execute(insert)
        for row in entries.query("""
                SELECT field, source, count(*) AS files FROM (
                    SELECT unnest(map_keys(field_sources)) AS field,
                           unnest(map_values(field_sources)) AS source
                    FROM part WHERE status = 'converted') GROUP BY ALL"""):
            entries.sources[row["field"], row["source"]] += row["files"]


def _load_run(entries: Entries) -> None:
    entries.database.execute("""
        CREATE TABLE ran (
            key UBIGINT, line BIGINT, milliseconds DOUBLE, status VARCHAR, site VARCHAR,
            extractor VARCHAR, codes VARCHAR, kind VARCHAR)""")
    insert = f"INSERT INTO ran SELECT {KEY}, manifest_line, duration_ms, {_SHARED} FROM part"
    columns = ["manifest_line", "duration_ms", *_SHARED_COLUMNS]
    for _ in entries.run_parts(entries.run, columns):
        entries.database.execute(insert)


def _load_earlier_outcomes(entries: Entries) -> None:
    """`failed_before` has the inputs whose last try before the run went wrong."""
    entries.database.execute("CREATE TABLE earlier (key UBIGINT, age INTEGER, failed BOOLEAN)")
    insert = f"""
        INSERT INTO earlier SELECT {KEY}, $age, status IN {FAILING} FROM part
        WHERE status IN {FAILING} OR (status IN {DONE} AND NOT $is_oldest)"""
    earlier = _earlier_runs(entries)
    for age, run in enumerate(earlier):
        is_oldest = run is earlier[-1]
        for _ in entries.run_parts(run, ["status"]):
            entries.database.execute(insert, {"age": age, "is_oldest": is_oldest})
    entries.database.execute("""
        CREATE TABLE failed_before AS
        SELECT key FROM earlier GROUP BY key HAVING arg_min(failed, age)""")


def _earlier_runs(entries: Entries) -> list[RunRow]:
    """The archive's runs before this one, newest first, back to one with a row for every input."""
    chosen, sequence = entries.run, pc.field("sequence")
    is_earlier = (sequence < chosen["sequence"]) | (
        (sequence == chosen["sequence"]) & (pc.field("run_id") < chosen["run_id"])
    )
    is_ours = (pc.field("archive_id") == (chosen["archive_id"] or "")) & ~pc.field("dry_run")
    found = []
    for run in reversed(entries.history.runs(is_ours & is_earlier, _RUNS_REPLAYED)):
        found.append(run)
        if parameters_of(run).get("report_rows") != "changed" and covers_archive(entries, run):
            break
    return found


def covers_archive(entries: Entries, run: RunRow) -> bool:
    """Whether it took every input known by then, and was not given only that night's new ones."""
    return is_whole(run) and run["files"] >= entries.seen_by(run, "inputs")


def _combine(entries: Entries) -> None:
    """`recency` orders rows by the run of their `since`, whatever the clock said."""
    run = entries.run
    entries.database.execute(
        f"""
        CREATE TABLE entries AS
        WITH dated AS (
            SELECT known.*, coalesce(seq, 0) AS seq,
                   (coalesce(seq, 0), since) <= ($seq, $started) AS stood_then
            FROM known LEFT JOIN runs ON since = started
        ), joined AS (
            SELECT ran.* REPLACE (coalesce(nullif(ran.site, ''), dated.site, '') AS site),
                   dated.site AS site_now, dated.extractor AS extractor_now,
                   dated.missing, dated.since, dated.seq, dated.first_seen,
                   coalesce(stood_then AND dated.kind = 'failing', false) AS has_failed_since,
                   coalesce(stood_then AND NOT $is_dry AND dated.kind = ran.kind
                            AND dated.codes = ran.codes, false) AS is_now,
                   ran.key IN (FROM failed_before) AS had_failed
            FROM ran LEFT JOIN dated USING (key)
        ), of_run AS (
            SELECT *, CASE
                WHEN kind = 'failing' AND if(has_failed_since, since = $started, NOT had_failed)
                    THEN 'broke'
                WHEN status IN {DONE} AND had_failed THEN 'fixed'
                WHEN status = 'converted' AND coalesce(first_seen = $started, $is_dry) THEN 'added'
                END AS change,
                is_now OR (kind = 'failing' AND has_failed_since) AS is_dated
            FROM joined
        ), combined AS (
            SELECT key, line, $archive::VARCHAR AS archive, status, codes, kind,
                   if(is_now, site_now, site) AS site,
                   if(is_now, extractor_now, extractor) AS extractor,
                   if(is_now, missing, 0) AS missing, is_now, status AS outcome, change,
                   CASE WHEN is_dated THEN since
                        WHEN kind != 'failing' OR change = 'broke' THEN $started END AS since,
                   if(is_dated, seq, $seq) AS seq, true AS stood_then
            FROM of_run
            UNION ALL BY NAME
            SELECT * EXCLUDE (first_seen), true AS is_now FROM dated
            WHERE key NOT IN (SELECT key FROM joined WHERE is_now)
        )
        SELECT *, (seq << 42) + coalesce(since, 0) // 1000 AS recency FROM combined""",
        {
            "archive": run["archive_id"],
            "seq": run["sequence"],
            "started": microseconds(run),
            "is_dry": run["dry_run"],
        },
    )


def _add_repeated_outcomes(entries: Entries) -> None:
    """The run left out the rows that repeat the catalog's. They count if its totals allow it."""
    counts = counts_of(entries.run)
    left_out = "outcome IS NULL AND stood_then AND archive = $archive AND status = $status"
    for outcome in ("unchanged", *FAILING):
        status = "converted" if outcome == "unchanged" else outcome
        entries.query(
            f"""
            UPDATE entries SET outcome = $outcome WHERE {left_out} AND $total >=
                (SELECT count(*) FROM entries WHERE outcome = $outcome OR {left_out})""",
            archive=entries.run["archive_id"],
            status=status,
            outcome=outcome,
            total=counts[outcome],
        )
