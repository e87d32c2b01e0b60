"""The one event that a run emits, however it ends."""

from collections import Counter
from typing import Any
from uuid import UUID

from prefect import State
from prefect.client.schemas.objects import FlowRun
from prefect.events import emit_event
from prefect.utilities.urls import url_for

from article_md import storage
from article_md.archive.history import kind_of
from article_md.archive.rows import STATUSES, storable
from article_md.archive.summary import RunSummary
from article_md.model.text import printable

FINISHED_EVENT = "article-md.run.finished"
_announced: set[tuple[UUID, int]] = set()


def announce(
    flow_run: FlowRun, state: str, message: str, summary: RunSummary | None = None
) -> None:
    """Emit the event, once. Without a summary, the counts are 0 and there is no report."""
    attempt = (flow_run.id, flow_run.run_count)
    if attempt in _announced:
        return
    _announced.add(attempt)
    counts = summary.counts if summary else Counter()
    run_id = summary.run["run_id"] if summary else None
    url = url_for(flow_run)
    emit_event(
        FINISHED_EVENT,
        resource={
            "prefect.resource.id": f"article-md.run.{run_id or flow_run.id}",
            "prefect.resource.name": flow_run.name,
            "article-md.state": state,
            "article-md.alert": str(_is_alert(flow_run, state, message, summary)).lower(),
            "article-md.scope": "partial" if kind_of(flow_run.parameters) else "whole",
        },
        # Prefect adds this only inside a run, and a hook may be outside it.
        related=[
            {
                "prefect.resource.id": f"prefect.flow-run.{flow_run.id}",
                "prefect.resource.role": "flow-run",
                "prefect.resource.name": flow_run.name,
            }
        ],
        payload={
            **{status: counts[status] for status in STATUSES},
            "files": counts.total(),
            "removed": summary.removed.total() if summary else 0,
            "newly_failing": summary.run["newly_failing"] if summary else 0,
            "state": state,
            "message": message,
            "url": url and storage.without_credentials(url),
            "run_id": run_id,
            "errors": dict(summary.errors.most_common()) if summary else {},
            "worse_sites": summary.run.get("worse_sites", {}) if summary else {},
            "report_dir": storable(summary.report_dir) if summary else None,
        },
    )


def _is_alert(flow_run: FlowRun, state: str, message: str, summary: RunSummary | None) -> bool:
    """Whether someone should look. Old failures and dry runs are no news.

    SIGTERM is ours to tell of, since Prefect says Cancelled when it comes from stopping `serve`.
    Other crashes are left to the automation for Prefect's own event, which also covers a kill.
    """
    if flow_run.parameters.get("dry_run"):
        return False
    if state == "Crashed":
        return summary is not None or "termination signal" in message
    return summary.run["alert"] if summary else state == "Failed"


def announce_abrupt_end(flow: Any, flow_run: FlowRun, state: State[Any]) -> None:
    """A hook, for a run that Prefect itself refused or saw crash."""
    name = state.name or "Failed"
    announce(flow_run, name, printable(state.message or name))
