"""The page's counts. They cover every file, whether or not the page lists it."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from article_md.archive.rows import Row
from article_md.model.codes import FIELD_NAMES
from article_md.views.page.database import SCOPES, Database, Scope
from article_md.views.page.fields import OPTIONAL_FIELDS, bit_of

MAX_SITES = 200
_SOURCES_NAMED = 3


class Kind(NamedTuple):
    """Files that are counted together, and that the list can show."""

    heading: str
    condition: str


KINDS = {
    "attention": Kind("Failing or to review", "is_failing OR verdict = 'review'"),
    "failing": Kind("Failing", "is_failing"),
    "review": Kind("To review", "verdict = 'review'"),
    "ready": Kind("Ready", "verdict = 'ready' AND NOT is_failing"),
    "documents": Kind("With a document", "verdict IS NOT NULL"),
    "unusable": Kind("Failing or rescued", "is_failing OR 'fallback_extractor' IN warnings"),
    "files": Kind("Every file", "true"),
}


@dataclass(frozen=True)
class Measure:
    """A column of the tables by site and by extractor."""

    name: str
    heading: str
    condition: str
    out_of: str
    filter: dict[str, str]  # that shows its rows


def _of_kind(name: str, out_of: str) -> Measure:
    return Measure(name, *KINDS[name], out_of, {"kind": name})


def _lacking(field: str) -> Measure:
    heading, condition = f"No {FIELD_NAMES[field]}", f"missing & {bit_of(field)} > 0"
    shown_by = {"missing": field, "label": heading.lower()}
    return Measure(field, heading, condition, "documents", shown_by)


_FIELDS = tuple(map(_lacking, ("authors", "publish_date", "subtitle")))
MEASURES = {
    "site": (_of_kind("review", "documents"), _of_kind("failing", "files"), *_FIELDS),
    "extractor": (_of_kind("review", "documents"), _of_kind("unusable", "files"), *_FIELDS),
}
_KIND_COUNTS = ", ".join(
    f"count(*) FILTER ({kind.condition}) AS {name}" for name, kind in KINDS.items()
)
_FIELD_COUNTS = ", ".join(f"count(*) FILTER ({one.condition}) AS {one.name}" for one in _FIELDS)


@dataclass
class Figures:
    # How many files of each kind there are, in each scope.
    totals: dict[Scope, Row]
    sites: list[Row]
    site_count: int
    extractors: list[Row]
    fields: list[Row]
    # How many files have each error code, and each warning code, now.
    errors: Counter[str]
    warnings: Counter[str]
    # How many files the run broke, fixed and added. None if its format did not record that.
    news: Counter[str] | None
    # The site that has most of the new failures, if one has, and how many.
    main_site: Row | None
    # The median and the 95th percentile of the run's conversions; None if it had none.
    milliseconds: list[float] | None


def count(database: Database, worse_sites: list[str]) -> Figures:
    def tally(scope: Scope, words: str) -> Counter[str]:
        rows = database.query(f"""
            SELECT word, sum(files) AS files FROM (
                SELECT unnest(split({words}, ' ')) AS word, files
                FROM (SELECT {words}, count(*) AS files FROM {scope}_rows GROUP BY ALL))
            WHERE word != '' GROUP BY ALL ORDER BY ALL""")
        return Counter({row["word"]: row["files"] for row in rows})

    totals = {s: database.query(f"SELECT {_KIND_COUNTS} FROM {s}_rows")[0] for s in SCOPES}
    [others] = database.query("""
        SELECT (SELECT count(DISTINCT site) FROM now_rows) AS sites,
               count(change) > 0 OR count(*) = 0 AS has_news,
               quantile_cont(duration_ms, [0.5, 0.95]) FILTER (status = 'converted') AS milliseconds
        FROM run_rows""")
    main_sites = database.query("""
        FROM (SELECT site, count(*) AS files, sum(count(*)) OVER () AS total
              FROM run_rows WHERE news = 'broke' GROUP BY site)
        WHERE site != '' AND files > 1 AND 2 * files > total""")
    return Figures(
        totals=totals,
        sites=_worst(database, "site", worse_sites[: MAX_SITES // 2]),
        site_count=others["sites"],
        extractors=sorted(_worst(database, "extractor", []), key=lambda group: not group["name"]),
        fields=_fields(database, totals["now"]["documents"]),
        errors=tally("now", "error"),
        warnings=tally("now", "warnings"),
        news=tally("run", "news") if others["has_news"] else None,
        main_site=main_sites[0] if main_sites else None,
        milliseconds=others["milliseconds"],
    )


def _worst(database: Database, column: str, first: list[str]) -> list[Row]:
    """The groups named `first`, and the worst by each measure.

    Badness is the count times a damped share, so 3 of 10 comes before 1 of 1 and 50 of 10,000.
    """
    measures = MEASURES[column]
    scores = ", ".join(
        f"round({m.name} * {m.name} / ({m.out_of} + 5), 6) AS {m.name}_badness" for m in measures
    )
    places = ", ".join(
        f"row_number() OVER (ORDER BY {m.name}_badness DESC, files DESC, name)" for m in measures
    )
    is_troubled = " OR ".join(m.condition for m in measures if m.name in KINDS)
    return database.query(
        f"""
        FROM (
            SELECT *, {scores}, list_position($first::VARCHAR[], name) AS place FROM (
                SELECT {column} AS name, {_KIND_COUNTS}, {_FIELD_COUNTS},
                    count(*) FILTER ({is_troubled}) AS troubled
                FROM now_rows GROUP BY ALL)
            ORDER BY place, least({places}), name LIMIT {MAX_SITES}
        ) ORDER BY place, troubled * troubled / (files + 5) DESC, files DESC, name""",
        first=first,
    )


def _fields(database: Database, documents: int) -> list[Row]:
    fields = []
    for name in OPTIONAL_FIELDS:
        sources = Counter(
            {s: n for (field, s), n in sorted(database.sources.items()) if field == name}
        )
        missing, commonest = documents - sources.total(), sources.most_common(_SOURCES_NAMED)
        fields.append({"name": name, "missing": missing, "sources": commonest})
    return fields
