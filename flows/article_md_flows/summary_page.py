"""A run's summary as Markdown, for the Prefect UI."""

from collections.abc import Iterable, Sequence

from article_md.archive.rows import STATUSES
from article_md.archive.summary import RunSummary, cause_of
from article_md.body.plain_tables import table_markdown
from article_md.gfm.autolinks import fence_addresses
from article_md.gfm.escape import paragraph
from article_md.model.text import printable
from article_md_flows.wording import remedy_for

_MOST_SITES = 50


def summary_page(summary: RunSummary, headline: str) -> str:
    inputs, documents = summary.run.get("input_root"), summary.output_dir
    changes = summary.changes()
    header = ("Status", "Files", "Since the previous run")[: 3 if changes else 2]
    counts = [
        (status, f"{summary.counts[status]:,}", f"{changes.get(status, 0):+,}")[: len(header)]
        for status in STATUSES
        if summary.counts[status] or changes.get(status)
    ]
    parts = [
        f"## {summary.run['state']}",
        paragraph(headline),
        _table(header, counts),
    ]
    if worse := summary.run.get("worse_sites"):
        sites = list(worse.items())[:_MOST_SITES]
        parts += [
            f"### Worse sites ({len(sites):,} of {len(worse):,})",
            _table(("Site", "What changed"), sites),
        ]
    if summary.errors:
        failures = [
            (_below(inputs, row["input_path"]), row["error_code"], cause_of(row))
            for row in sorted(summary.failures, key=lambda row: row["manifest_line"])
        ]
        errors = [(code, f"{n:,}", remedy_for(code)) for code, n, _ in summary.top_errors()]
        parts += [
            "### Top errors",
            _table(("Error", "Files", "What to do"), errors),
            summary.about_last_good(),
            f"### Failing files ({len(failures):,} of {summary.errors.total():,})",
            _table(("File", "Error", "Cause"), failures),
        ]
    if summary.removals:
        title = "To delete" if summary.run["dry_run"] else "Deleted"
        removals = [
            (_below(documents, row["output_path"]), row["reason"]) for row in summary.removals
        ]
        parts += [
            f"### {title} ({len(removals):,} of {summary.removed.total():,})",
            _table(("Document", "Reason"), removals),
        ]
    if summary.written:
        written = [[_below(documents, path)] for path in summary.written]
        parts += ["### Written", _table(["Document"], written)]
    places = [
        ("Articles", inputs or "none"),
        ("Markdown", "none (dry run)" if summary.run["dry_run"] else summary.output_dir),
        ("Report", summary.report_dir),
        ("Run identifier", summary.run["run_id"]),
    ]
    parts += ["### Results", _table(("What", "Where"), places)]
    return fence_addresses("\n\n".join(filter(None, parts)))


def _below(folder: str | None, path: str | None) -> str:
    """A path without the run's folder, which would push the other columns out of sight."""
    return (path or "").removeprefix(f"{folder}/") if folder else path or ""


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return table_markdown([[printable(str(cell)) for cell in line] for line in (header, *rows)])
