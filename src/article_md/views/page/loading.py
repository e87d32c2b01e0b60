"""Making the table `entries`: a slim row for each file, without its text.

It has the catalog's live inputs (`is_now`), and those of the chosen run's rows that the catalog
does not show as they were. A row that belongs to the run has an `outcome`.
"""

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.history import counts_of
from article_md.archive.rows import DONE, FAILING, RunRow
from article_md.archive.summary import stored_only_changes
from article_md.model.codes import DOUBTS
from article_md.views.page.entries import KEY, Entries, microseconds
from article_md.views.page.fields import count_sources, missing_fields
from article_md.views.page.other_runs import load_failed_before

_SHARED_COLUMNS = ("error_code", "warnings", "host", "selected_extractor", "body_extractor")
_ANY_DOUBT = f"(^| )({'|'.join(DOUBTS)})( |$)"
_SHARED = f"""
    status, left(coalesce(host, ''), 100) AS site,
    left(coalesce(CASE WHEN status IN {DONE} THEN body_extractor END, selected_extractor, ''), 40)
        AS extractor,
    CASE WHEN status IN {FAILING} THEN coalesce(error_code, '')
         WHEN status IN {DONE} THEN coalesce(warnings, '')
         ELSE '' END AS codes,
    CASE WHEN status IN {FAILING} THEN 'failing' WHEN status NOT IN {DONE} THEN 'other'
         WHEN regexp_matches(warnings, '{_ANY_DOUBT}')
         THEN 'doubtful' ELSE 'sound' END AS kind"""


def load(entries: Entries, recent_runs: list[RunRow]) -> None:
    _load_catalogs(entries)
    _load_run(entries)
    load_failed_before(entries)
    runs = {microseconds(run): run["sequence"] for run in [*recent_runs, entries.run]}
    entries.database.register("runs", pa.table({"started": list(runs), "seq": list(runs.values())}))
    _combine(entries)
    if stored_only_changes(entries.run):
        _add_repeated_outcomes(entries)


def _load_catalogs(entries: Entries) -> None:
    entries.database.execute("""
        CREATE TABLE known (
            key UBIGINT, archive VARCHAR, status VARCHAR, site VARCHAR, extractor VARCHAR,
            codes VARCHAR, kind VARCHAR, missing INTEGER, since BIGINT, first_seen BIGINT,
            position BIGINT)""")
    insert = f"""
        INSERT INTO known
        SELECT {KEY}, archive_id, {_SHARED}, if(status = 'converted', missing, 0),
               epoch_us(coalesce(failing_since, changed_at)), epoch_us(first_seen_at), position
        FROM part WHERE status = 'converted' OR status IN {FAILING}"""
    columns = ["archive_id", "input_name", "status", "field_sources", *_SHARED_COLUMNS]
    for part in entries.catalog_parts([*columns, "failing_since", "changed_at", "first_seen_at"]):
        sources = part["field_sources"].combine_chunks()
        of_others = sources.filter(pc.not_equal(part["status"], "converted").combine_chunks())
        entries.sources += count_sources(sources) - count_sources(of_others)
        part = part.drop_columns("field_sources").append_column("missing", missing_fields(sources))
        entries.over(_with_warnings_as_text(part), insert)


def _with_warnings_as_text(part: pa.Table) -> pa.Table:
    place = part.column_names.index("warnings")
    return part.set_column(place, "warnings", pc.binary_join(part["warnings"], " "))


def _load_run(entries: Entries) -> None:
    entries.database.execute("""
        CREATE TABLE ran (
            key UBIGINT, line BIGINT, milliseconds DOUBLE, status VARCHAR, site VARCHAR,
            extractor VARCHAR, codes VARCHAR, kind VARCHAR)""")
    insert = f"INSERT INTO ran SELECT {KEY}, manifest_line, duration_ms, {_SHARED} FROM part"
    columns = ["manifest_line", "duration_ms", *_SHARED_COLUMNS]
    for part in entries.run_parts(entries.run, columns):
        entries.over(_with_warnings_as_text(part), insert)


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
                   dated.missing, dated.since, dated.seq, dated.first_seen, dated.position,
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
                WHEN status = 'converted' AND first_seen = $started THEN 'added'
                WHEN status = 'converted' AND $is_dry AND (first_seen < $started) IS NOT TRUE
                    THEN 'added'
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
                   if(is_dated, seq, $seq) AS seq, first_seen, position, true AS stood_then
            FROM of_run
            UNION ALL BY NAME
            SELECT *, true AS is_now FROM dated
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
