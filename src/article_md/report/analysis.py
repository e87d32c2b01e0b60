"""What is worked out from the rows. DuckDB sees one batch at a time, and never a file."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.identity import current_catalogs
from article_md.report.history import History
from article_md.report.rows import DONE, FAILING, RunRow

_IS_DONE, _IS_FAILING = f"status IN {DONE}", f"status IN {FAILING}"


def _connect() -> duckdb.DuckDBPyConnection:
    """A database that downloads nothing, writes nothing and prints nothing."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
    return database.execute("SET enable_progress_bar = false")


@dataclass
class Breakdown:
    """One run by site and by field."""

    files_by_host: Counter[str | None]
    failing_by_host: Counter[str | None]
    # For each field, and for the body, the documents that each source supplied.
    sources: defaultdict[str, Counter[str]]
    # The median and the 95th percentile of the converted files; empty if there are none.
    milliseconds: list[float]


def break_down(history: History, run: RunRow) -> Breakdown:
    found = Breakdown(Counter(), Counter(), defaultdict(Counter), [])
    columns = ["status", "host", "field_sources", "body_extractor", "body_field", "duration_ms"]
    hosts = f"""
        SELECT host, count(*), count(*) FILTER ({_IS_FAILING}) FROM batch
        WHERE {_IS_DONE} OR {_IS_FAILING} GROUP BY host ORDER BY host"""
    sources = f"""
        SELECT field, source, count(*) FROM (
            SELECT unnest(map_keys(field_sources)) AS field,
                   unnest(map_values(field_sources)) AS source FROM batch WHERE {_IS_DONE}
            UNION ALL
            SELECT 'body', body_extractor || '.' || body_field FROM batch WHERE {_IS_DONE}
        ) WHERE source IS NOT NULL GROUP BY ALL ORDER BY ALL"""
    durations: list[pa.Array] = []
    with _connect() as database:
        for batch in history.rows(run, columns=columns):
            database.register("batch", batch)
            for host, files, failing in database.execute(hosts).fetchall():
                found.files_by_host[host] += files
                if failing:
                    found.failing_by_host[host] += failing
            for field, source, files in database.execute(sources).fetchall():
                found.sources[field][source] += files
            converted = pc.equal(batch["status"], "converted")
            durations += batch["duration_ms"].filter(converted).chunks
    quantiles = pc.quantile(pa.chunked_array(durations, pa.float64()), [0.5, 0.95])
    found.milliseconds = quantiles.drop_null().to_pylist()
    return found


@dataclass
class FailingFile:
    input_path: str
    status: str
    error_code: str | None
    error_message: str | None
    since: datetime


def failing_now(history: History, limit: int) -> tuple[int, list[FailingFile]]:
    """How many inputs failed their last real try, and those that have done so for longest."""
    columns = ["input_path", "status", "error_code", "error_message", "failing_since"]
    parts = [
        part.filter(part["failing_since"].is_valid())
        for catalog in current_catalogs(history)
        for part in catalog.shards(columns)
    ]
    if not parts:
        return 0, []
    rows = pa.concat_tables(parts).sort_by(
        [("failing_since", "ascending"), ("input_path", "ascending")]
    )
    return len(rows), [FailingFile(*row.values()) for row in rows.slice(0, limit).to_pylist()]
