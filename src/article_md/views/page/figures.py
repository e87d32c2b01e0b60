"""The page's counts. They cover every file, whether or not the page lists it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from article_md.model.codes import FIELD_NAMES
from article_md.views.page.entries import Entries
from article_md.views.page.fields import OPTIONAL_FIELDS, bit_of

MAX_SITES = 200
_SOURCES_NAMED = 3


@dataclass(frozen=True)
class Measure:
    """A column of the tables by site and by extractor."""

    name: str
    heading: str
    condition: str  # on `entries`
    out_of: str
    filter: dict[str, str]  # that shows its rows


def _lacking(field: str) -> Measure:
    heading, condition = f"No {FIELD_NAMES[field]}", f"missing & {bit_of(field)} > 0"
    return Measure(field, heading, condition, "documents", {"missing": field})


MEASURES = (
    Measure("failing", "Failing", "kind = 'failing'", "files", {"kind": "failing"}),
    Measure("doubtful", "Doubtful", "kind = 'doubtful'", "documents", {"kind": "doubtful"}),
    *map(_lacking, ("authors", "publish_date", "subtitle")),
)
_COUNTS = ", ".join(
    [
        "count(*) AS files, count(*) FILTER (kind != 'failing') AS documents",
        *(f"count(*) FILTER ({measure.condition}) AS {measure.name}" for measure in MEASURES),
    ]
)

Group = dict[str, Any]


@dataclass
class Figures:
    archive: Group
    sites: list[Group]
    site_count: int
    extractors: list[Group]
    fields: list[Group]
    # How many files have each error code, and each warning code, now.
    errors: Counter[str]
    warnings: Counter[str]
    # How many files the run broke, fixed and added.
    changes: Counter[str]
    # The site that has most of the new failures, if one has, and how many.
    main_site: tuple[str, int] | None
    # The median and the 95th percentile of the run's conversions; None if it had none.
    milliseconds: list[float] | None


def count(entries: Entries) -> Figures:
    def tally(value: str, condition: str) -> Counter[str]:
        rows = entries.query(f"""
            SELECT value, sum(files) AS files FROM (
                SELECT {value} AS value, files FROM (
                    SELECT codes, change, count(*) AS files FROM entries
                    WHERE {condition} GROUP BY ALL))
            GROUP BY ALL ORDER BY ALL""")
        return Counter({row["value"]: row["files"] for row in rows})

    [archive] = entries.query(f"SELECT {_COUNTS} FROM entries WHERE is_now")
    [others] = entries.query("""
        SELECT (SELECT count(DISTINCT site) FROM known) AS sites,
               quantile_cont(milliseconds, [0.5, 0.95]) AS milliseconds
        FROM ran WHERE status = 'converted'""")
    return Figures(
        archive=archive,
        sites=_worst(entries, "site"),
        site_count=others["sites"],
        extractors=sorted(_worst(entries, "extractor"), key=lambda group: not group["name"]),
        fields=_fields(entries, archive["documents"]),
        errors=tally("codes", "is_now AND kind = 'failing'"),
        warnings=tally("unnest(split(codes, ' '))", "is_now AND kind != 'failing' AND codes != ''"),
        changes=tally("change", "change IS NOT NULL"),
        main_site=_main_site(entries),
        milliseconds=others["milliseconds"],
    )


def _main_site(entries: Entries) -> tuple[str, int] | None:
    rows = entries.query("""
        FROM (SELECT site, count(*) AS files, sum(count(*)) OVER () AS total
              FROM entries WHERE change = 'broke' GROUP BY site)
        WHERE site != '' AND files > 1 AND 2 * files > total""")
    return (rows[0]["site"], rows[0]["files"]) if rows else None


def _worst(entries: Entries, column: str) -> list[Group]:
    """The worst groups by each measure.

    Badness is the count times a damped share, so 3 of 10 comes before 1 of 1 and 50 of 10,000.
    """
    scores = ", ".join(
        f"round({m.name} * {m.name} / ({m.out_of} + 5), 6) AS {m.name}_badness" for m in MEASURES
    )
    badness = [f"{measure.name}_badness DESC" for measure in MEASURES]
    places = ", ".join(f"row_number() OVER (ORDER BY {bad}, files DESC, name)" for bad in badness)
    return entries.query(f"""
        FROM (
            SELECT *, {scores}
            FROM (SELECT {column} AS name, {_COUNTS} FROM entries WHERE is_now GROUP BY ALL)
            ORDER BY least({places}), name LIMIT {MAX_SITES}
        ) ORDER BY {", ".join(badness)}, name""")


def _fields(entries: Entries, documents: int) -> list[Group]:
    fields = []
    for name in OPTIONAL_FIELDS:
        sources = Counter(
            {s: n for (field, s), n in sorted(entries.sources.items()) if field == name}
        )
        missing, commonest = documents - sources.total(), sources.most_common(_SOURCES_NAMED)
        fields.append({"name": name, "missing": missing, "sources": commonest})
    return fields
