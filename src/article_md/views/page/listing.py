"""Which files the page lists, and what it says of each."""

from article_md.archive.rows import Row
from article_md.model.errors import REMEDIES
from article_md.views.page.database import SCOPES, Database, Scope
from article_md.views.page.figures import KINDS, MEASURES, Figures
from article_md.views.page.wording import MAX_TEXT, cut, reasons_of

# The most rows of each kind, in each scope.
_LIMITS = {"failing": 5_000, "review": 1_500, "files": 1_000}
_TEXT_COLUMNS = [
    *("input_path", "output_path", "title", "original_url", "error_message", "doubts"),
    *("body_extractor", "usable_extractors"),
]
_SLIM_COLUMNS = "position, status, error, warnings, site, extractor, missing, since, news"
_KIND_NAMES = ", ".join(f"if({kind.condition}, '{name}', NULL)" for name, kind in KINDS.items())
# The usual remedy for these is another extractor.
_BODILESS = ("empty_body", "missing_block")


def listed_rows(database: Database, figures: Figures, opens_on: Scope) -> list[Row]:
    """The rows that matter most come first: the examples, and then the scope that is shown."""
    sites = [site["name"] for site in figures.sites]
    sites += [figures.main_site["site"]] if figures.main_site else []
    examples: list[Row] = []
    others: list[Row] = []
    for scope in sorted(SCOPES, key=lambda scope: scope != opens_on):
        first = _examples(database, scope, sites)
        positions = list(dict.fromkeys([*first, *_newest(database, scope)]))
        slim = database.query(
            f"""
            SELECT {_SLIM_COLUMNS}, concat_ws(' ', {_KIND_NAMES}) AS kinds
            FROM {scope}_rows JOIN unnest($positions::BIGINT[]) WITH ORDINALITY
                AS wanted(position, place) USING (position) ORDER BY place""",
            positions=positions,
        )
        stored = database.with_stored(scope, slim, _TEXT_COLUMNS)
        rows = [_listed(row, scope) for row in stored]
        examples += rows[: len(first)]
        others += rows[len(first) :]
    return examples + others


def _newest(database: Database, scope: Scope) -> list[int]:
    """Sites take turns with their troubled files, so that a large one crowds out no other."""
    newest = "news DESC, since DESC, position"
    turn = f"row_number() OVER (PARTITION BY site ORDER BY {newest}),"
    return [
        row["position"]
        for kind, limit in _LIMITS.items()
        for row in database.query(f"""
            SELECT position FROM {scope}_rows WHERE {KINDS[kind].condition}
            ORDER BY {"" if kind == "files" else turn} {newest} LIMIT {limit}""")
    ]


def _examples(database: Database, scope: Scope, sites: list[str]) -> list[int]:
    """A row for each count on the page, so that none leads to an empty list."""

    def newest(condition: str) -> str:
        return f"arg_max(position, coalesce(since, 0)) FILTER ({condition})"

    def by_measure(column: str) -> str:
        conditions = [KINDS["ready"].condition, *(one.condition for one in MEASURES[column])]
        return f"SELECT unnest([{', '.join(map(newest, conditions))}]) FROM {scope}_rows"

    rows = database.query(
        f"""
        SELECT {newest("true")} AS position FROM {scope}_rows
            GROUP BY GROUPING SETS ((status, verdict, news), error, missing)
        UNION {by_measure("site")} WHERE site IN (SELECT unnest($sites::VARCHAR[]))
            AND ('{scope}' = 'now' OR news = 'broke') GROUP BY site
        UNION {by_measure("extractor")} GROUP BY extractor
        UNION SELECT max(position) FROM (
            SELECT max(position) AS position, unnest(split(warnings, ' ')) AS code
            FROM {scope}_rows GROUP BY warnings) GROUP BY code
        ORDER BY position""",
        sites=sites,
    )
    return [row["position"] for row in rows if row["position"] is not None]


def _listed(row: Row, scope: Scope) -> Row:
    """The input's path is never cut. The address is whole or absent."""
    url = row["original_url"] or ""
    donor = "" if row["body_extractor"] == row["extractor"] else row["body_extractor"]
    codes = [*filter(None, [row["error"]]), *row["warnings"].split()]
    return {name: row[name] for name in ("status", "site", "extractor")} | {
        "scope": scope,
        "kinds": row["kinds"],
        "news": row["news"],
        "since": row["since"],
        "missing": row["missing"],
        "codes": " ".join(codes),
        "path": row["input_path"] or "",
        "output": cut(row["output_path"]) if "review" in row["kinds"] else "",
        "title": cut(row["title"]),
        "url": "" if len(url) > MAX_TEXT else url,
        "donor": cut(donor, 40),
        "cause": cut(_cause(row)),
        "remedy": _remedy(row),
    }


def _cause(row: Row) -> str:
    if row["error"]:
        return str(row["error_message"] or "").removesuffix(REMEDIES.get(row["error"], "")).strip()
    reasons = reasons_of(row["warnings"].split(), row["doubts"] or [])
    return " ".join(reasons) if "review" in row["kinds"] else ""


def _remedy(row: Row) -> str:
    if row["error"] in _BODILESS and not row["usable_extractors"]:
        return "Crawl the page again."
    return REMEDIES.get(row["error"], "")
