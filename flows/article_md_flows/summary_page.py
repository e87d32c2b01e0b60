"""A run's summary as Markdown, for the Prefect UI."""

from collections.abc import Iterable, Sequence

from article_md.archive.rows import STATUSES
from article_md.archive.summary import RunSummary, cause_of
from article_md.gfm.autolinks import fence_addresses
from article_md.gfm.draft import draft_text
from article_md.gfm.escape import finish_cell, paragraph
from article_md.model.text import printable
from article_md_flows.wording import remedy_for


def summary_page(summary: RunSummary, headline: str) -> str:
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
    if summary.errors:
        failures = [
            (row["input_path"], row["stage"], row["error_code"], cause_of(row))
            for row in sorted(summary.failures, key=lambda row: row["manifest_line"])
        ]
        errors = [(code, f"{n:,}", remedy_for(code)) for code, n, _ in summary.top_errors()]
        parts += [
            "### Top errors",
            _table(("Error", "Files", "What to do"), errors),
            f"### Failing files ({len(failures):,} of {summary.errors.total():,})",
            _table(("File", "Stage", "Error", "Cause"), failures),
        ]
    if summary.removals:
        title = "To delete" if summary.run["dry_run"] else "Deleted"
        removals = [(row["output_path"], row["reason"]) for row in summary.removals]
        parts += [
            f"### {title} ({len(removals):,} of {summary.removed.total():,})",
            _table(("Document", "Reason"), removals),
        ]
    if summary.written:
        parts += ["### Written", _table(["Document"], ([path] for path in summary.written))]
    places = [
        ("Markdown", "none (dry run)" if summary.run["dry_run"] else summary.output_dir),
        ("Report", summary.report_dir),
        ("Run identifier", summary.run["run_id"]),
    ]
    return fence_addresses("\n\n".join([*parts, "### Results", _table(("What", "Where"), places)]))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    cells = ([finish_cell(draft_text(printable(str(cell)))) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
