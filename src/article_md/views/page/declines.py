"""Sites that have lately got worse, as after a redesign of their pages."""

from article_md.archive.rows import Row
from article_md.views.page.database import Database

_LATELY_DAYS = 30
_LEAST_BEFORE, _LEAST_BAD, _LEAST_FALL = 5, 3, 0.25
_LEAST_Z = 3  # standard errors, so that chance seldom explains the fall


def find_declines(database: Database, limit: int) -> dict[str, Row]:
    """By site, the clearest first: from which `day`, and the ready files before and after.

    A site's files are ordered by the day of their crawl, and then by when they came or began to
    fail. Each late point in that order is tried, by a two-proportion z-test. A failing input that
    kept its last good document also counts as it was before.
    """
    rows = database.query(f"""
        WITH periods AS (
            SELECT site, crawl_day, arrived, count(*) AS files,
                   count(*) FILTER (verdict = 'ready' AND NOT is_failing) AS ready
            FROM now_rows GROUP BY ALL
            UNION ALL
            SELECT site, NULL, NULL, count(*), count(*) FILTER (verdict = 'ready')
            FROM now_rows WHERE is_failing AND verdict IS NOT NULL GROUP BY site
        ), splits AS (
            SELECT site, crawl_day, max(crawl_day) OVER whole AS last_day,
                   sum(files) OVER later AS after, sum(ready) OVER later AS ready_after,
                   sum(files) OVER whole - after AS before,
                   sum(ready) OVER whole - ready_after AS ready_before
            FROM periods WHERE site != ''
            WINDOW whole AS (PARTITION BY site),
                   later AS (PARTITION BY site ORDER BY crawl_day DESC, arrived DESC)
        ), tested AS (
            SELECT *, ready_before / before - ready_after / after AS fall,
                   (ready_before + ready_after) / (before + after) AS share,
                   fall / sqrt(share * (1 - share) * (1 / before + 1 / after)) AS z
            FROM splits
            WHERE crawl_day > last_day - {_LATELY_DAYS} AND before >= {_LEAST_BEFORE}
                AND after - ready_after >= {_LEAST_BAD}
        )
        SELECT *, DATE '1970-01-01' + crawl_day::INTEGER AS day
        FROM tested WHERE fall >= {_LEAST_FALL} AND z >= {_LEAST_Z}
        QUALIFY row_number() OVER (PARTITION BY site ORDER BY z DESC, after) = 1
        ORDER BY z DESC, site LIMIT {limit}""")
    return {row["site"]: row for row in rows}
