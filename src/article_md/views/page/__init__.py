"""The HTML report: one file that makes no request, and is small for any archive."""

import shlex
from base64 import b64encode
from collections import Counter
from hashlib import sha256
from importlib.resources import files
from typing import Any

import pyarrow.compute as pc
from jinja2 import Environment, PackageLoader, StrictUndefined

from article_md.archive.catalog import Catalog
from article_md.archive.history import History, state_of
from article_md.archive.rows import STATUSES
from article_md.archive.summary import RunSummary, stored_only_changes
from article_md.model.codes import ADVICE, DOUBTS, FIELD_NAMES, MEANINGS
from article_md.views.page import figures, listing, wording
from article_md.views.page.charts import MARKS, size_of
from article_md.views.page.entries import Entries, connect
from article_md.views.page.fields import OPTIONAL_FIELDS
from article_md.views.page.loading import load
from article_md.views.page.other_runs import load_trend_rows
from article_md.views.page.trend import trend_of
from article_md.views.spreadsheet import FORMULA_STARTS

MAX_BYTES = 2_900_000
_RECENT_RUNS = 1_000
_ROWS_WITHOUT_SCRIPT = 50
# They are joined into one module, in this order.
_SCRIPTS = ("data.js", "table.js", "filters.js", "export.js", "sites.js")
# Outside text cannot spell this, because its `<` is always escaped.
_DATA_PLACE = "<!--data-->"


def render_page(history: History, catalogs: list[Catalog], summary: RunSummary) -> bytes:
    run = summary.run
    recent_runs = history.runs(~pc.field("dry_run"), _RECENT_RUNS)
    is_latest = bool(recent_runs) and recent_runs[-1]["run_id"] == run["run_id"]
    scope = "now" if is_latest else "run"
    with connect() as database:
        entries = Entries(database, history, catalogs, run, Counter())
        load(entries, recent_runs)
        counts = figures.count(entries)
        trend = trend_of(entries, recent_runs)
        load_trend_rows(entries, trend.runs, trend.is_thinned)
        rows = listing.listed_rows(entries, counts, scope)
        totals = entries.query("""
            SELECT kind, count(*) FILTER (is_now) AS now, count(outcome) AS run
            FROM entries GROUP BY kind ORDER BY kind""")
    archives = {catalog.archive_id: catalog.places()[0] for catalog in catalogs}
    script = "".join(map(_asset, _SCRIPTS))
    template = _environment().get_template("page.html")
    page = template.render(
        summary=summary,
        run=run,
        scope=scope,
        latest=recent_runs[-1] if recent_runs else None,
        verdict=wording.verdict(run, counts.changes),
        figures=counts,
        trend=trend,
        archives=archives,
        first_rows=_first_rows(rows, scope),
        style=_asset("style.css"),
        script=script,
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
    )
    facts = {
        "run": run["run_id"],
        "scope": scope,
        "advice": ADVICE,
        "totals": totals,
        "archives": archives,
        "meanings": MEANINGS,
        "doubts": list(DOUBTS),
        "fields": OPTIONAL_FIELDS,
        "formulaStarts": FORMULA_STARTS,
    }
    data = listing.packed(rows, facts, MAX_BYTES - len(page.encode()))
    return page.replace(_DATA_PLACE, data).encode()


def _first_rows(rows: list[listing.Row], scope: str) -> list[listing.Row]:
    """The top of the list, for a browser that runs no script."""
    in_scope = [row for row in rows if row["is_now" if scope == "now" else "outcome"]]
    wanted = [row for row in in_scope if row["kind"] in ("failing", "doubtful")]
    return sorted(wanted, key=lambda row: -row["recency"])[:_ROWS_WITHOUT_SCRIPT]


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text("utf-8")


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
        "cut": listing.cut,
        "size_of": size_of,
        "state": state_of,
        "kind": wording.kind_of,
        "files": wording.files_in,
        "failing": wording.failing_in,
        "duration": wording.duration,
        "stored_only_changes": stored_only_changes,
    }
    environment.filters |= filters
    environment.globals |= {
        "STATUSES": STATUSES,
        "MEASURES": figures.MEASURES,
        "MARKS": MARKS,
        "ADVICE": ADVICE,
        "MEANINGS": MEANINGS,
        "DOUBTS": DOUBTS,
        "FIELD_NAMES": FIELD_NAMES,
    }
    return environment
