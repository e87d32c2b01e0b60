"""The HTML report: one file that makes no request, and is small for any archive."""

import shlex
from base64 import b64encode
from contextlib import closing
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from article_md.archive.history import IS_IN_TREND, failing_in, files_in, state_of
from article_md.archive.reading import ReadArchive
from article_md.archive.rows import STATUSES, Row
from article_md.archive.summary import RunSummary, stored_only_changes
from article_md.model.codes import DOUBTS, FIELD_NAMES, MEANINGS
from article_md.model.errors import REMEDIES
from article_md.views.page import figures, sites, wording
from article_md.views.page.charts import MARKS, size_of
from article_md.views.page.database import Database, Scope
from article_md.views.page.fields import OPTIONAL_FIELDS
from article_md.views.page.listing import listed_rows
from article_md.views.page.packing import packed
from article_md.views.page.review import documents_to_review
from article_md.views.page.trend import trend_of
from article_md.views.spreadsheet import FORMULA_STARTS

MAX_BYTES = 4_900_000
_RECENT_RUNS = 1_000
_ROWS_WITHOUT_SCRIPT = 50
# They are joined into one module, in this order.
_SCRIPTS = ("data", "table", "export", "filters", "sites")
# Outside text cannot spell this, because its `<` is always escaped.
_FILES_PLACE = "<!--files-->"


def render_page(archive: ReadArchive, summary: RunSummary) -> bytes:
    run, history = summary.run, archive.history
    recent_runs = history.runs(IS_IN_TREND, _RECENT_RUNS)
    latest = recent_runs[-1] if recent_runs else run
    scope: Scope = "now" if latest["run_id"] == run["run_id"] and not run["dry_run"] else "run"
    watch = sites.last_watch(history, run)
    worse = watch["worse_sites"] if watch else {}
    with closing(Database(archive, run)) as database:
        counts = figures.count(database, list(worse))
        rows = listed_rows(database, counts, scope)
        to_review = documents_to_review(database)
    names = [site["name"] for site in counts.sites]
    script = "".join(_asset(f"{name}.js") for name in _SCRIPTS)
    template = _environment().get_template("page.html")
    page = template.render(
        summary=summary,
        run=run,
        scope=scope,
        latest=latest,
        verdict=wording.verdict(run, counts.news),
        figures=counts,
        watch=watch,
        worse=worse,
        plots=sites.plots_of(archive.catalog, names, latest["started_at"].date()),
        now=counts.totals["now"],
        trend=trend_of(history, recent_runs, datetime.now(UTC)),
        first_rows=_first_rows(rows, scope),
        to_review=to_review,
        facts={
            "scope": scope,
            "totals": counts.totals,
            "sites": [{key: s[key] for key in ("name", *figures.KINDS)} for s in counts.sites],
            "meanings": MEANINGS,
            "doubts": list(DOUBTS),
            "fields": OPTIONAL_FIELDS,
            "formulaStarts": FORMULA_STARTS,
        },
        style=_asset("style.css") + _asset("review.css"),
        script=script,
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return page.replace(_FILES_PLACE, packed(rows, MAX_BYTES - len(page.encode()))).encode()


def _first_rows(rows: list[Row], scope: Scope) -> list[Row]:
    """The top of the list, for a browser that runs no script."""
    wanted = [row for row in rows if row["scope"] == scope and "attention" in row["kinds"]]
    return sorted(wanted, key=lambda row: -(row["since"] or 0))[:_ROWS_WITHOUT_SCRIPT]


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text("utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: dict[str, Any] = {
        "number": "{:,}".format,
        "plural": wording.plural,
        "share": wording.share,
        "moment": wording.moment,
        "visible": wording.visible,
        "quoted": shlex.quote,
        "cut": wording.cut,
        "path_html": wording.path_html,
        "size_of": size_of,
        "state": state_of,
        "kind": wording.kind_of,
        "files": files_in,
        "failing": failing_in,
        "duration": wording.duration,
        "stored_only_changes": stored_only_changes,
    }
    environment.filters |= filters
    environment.globals |= {
        "STATUSES": STATUSES,
        "MEASURES": figures.MEASURES,
        "MARKS": MARKS,
        "PLOT_HEIGHT": sites.HEIGHT,
        "KINDS": figures.KINDS,
        "REMEDIES": REMEDIES,
        "MEANINGS": MEANINGS,
        "DOUBTS": DOUBTS,
        "FIELD_NAMES": FIELD_NAMES,
    }
    return environment
