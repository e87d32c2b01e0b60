"""How the page puts runs and numbers into words."""

import re
from collections import Counter
from datetime import UTC, datetime
from html import escape
from typing import NamedTuple

from article_md.archive.history import failing_in, files_in, is_partial, seconds_of
from article_md.archive.rows import RunRow, parameters_of
from article_md.model.codes import DOUBTS
from article_md.model.text import printable

MAX_TEXT = 400
# Only these are spelt out. Joiners and odd spaces are part of a name, which people copy.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Verdict(NamedTuple):
    tone: str  # good, mixed, bad or plain
    headline: str


def verdict(run: RunRow, news: Counter[str] | None) -> Verdict:
    kind, failing, files = kind_of(run), failing_in(run), files_in(run)
    name = kind if kind in ("dry run", "retry", "partial run") else "run"
    tone = {"Failed": "bad", "Completed": "good"}.get(run["state"], "mixed")
    if not run["finished_at"]:
        return Verdict("mixed", f"The {name} is still going, or it was killed")
    if run["state"] == "Cancelled":
        return Verdict("mixed", f"The {name} was stopped before its end")
    if kind == "retry" and files and not run["cancelled"]:
        fixed = run["converted"] + run["unchanged"] if news is None else news["fixed"]
        return Verdict(tone, f"The retry fixed {fixed:,} of {plural(files, 'file')}")
    if run["state"] == "Failed":
        return Verdict("bad", f"The {name} failed")
    if not files and kind == "retry":
        return Verdict("plain", "There was nothing to retry")
    if not files:
        return Verdict("mixed", f"The {name} found no files")
    if not failing and (run["worse_sites"] or run.get("alert")):
        return Verdict("mixed", f"The {name} finished, but the crawl needs a look")
    if not failing:
        return Verdict(tone, f"The {name} went well")
    if news is None:
        return Verdict(tone, f"The {name} finished, with {plural(failing, 'failure')}")
    if not news["broke"]:
        return Verdict(tone, f"The {name} finished, with no new failures")
    return Verdict(tone, f"The {name} finished, with {plural(news['broke'], 'new failure')}")


def kind_of(run: RunRow) -> str:
    """Why the run's figures do not stand for its whole manifest. Empty if they do."""
    asked = parameters_of(run)
    if run["dry_run"]:
        return "dry run"
    if asked.get("only_failed"):
        return "retry"
    if is_partial(asked):
        return "partial run"
    if not run["finished_at"] or run["cancelled"]:
        return "cut short"
    return "" if run["files"] else "no files"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def share(part: int, whole: int) -> str:
    """A percentage, never rounded to all or to nothing."""
    if not whole:
        return "–"
    percent = 100 * part / whole
    if part in (0, whole):
        return f"{percent:.0f}%"
    if percent < 0.01:
        return "<0.01%"
    return f"{percent:.2f}%" if percent < 1 else f"{min(percent, 99.9):.1f}%"


def duration(run: RunRow) -> str:
    if (seconds := seconds_of(run)) is None:
        return "–"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"


def moment(time: datetime | int) -> str:
    """A time as the page shows it. A number is microseconds since 1970."""
    if isinstance(time, int):
        time = datetime.fromtimestamp(time / 1e6, UTC)
    return f"{time:%Y-%m-%d %H:%M}"


def visible(text: str | None) -> str:
    return _CONTROLS.sub(lambda control: printable(control[0]), text or "")


def cut(text: str | None, length: int = MAX_TEXT) -> str:
    text = text or ""
    return text if len(text) <= length else f"{text[: length - 1]}…"


def path_html(path: str) -> str:
    """A path in HTML, with each name set apart so that right-to-left ones keep their places."""
    names = re.split(r"([/.])", escape(visible(path)))
    return "".join(name if name.isascii() else f"<bdi>{name}</bdi>" for name in names)


def reasons_of(warnings: list[str], doubts: list[str]) -> list[str]:
    """Why a document needs review. A doubtful body's own `doubts` say more than its warning."""
    reasons = [DOUBTS[code] for code in warnings if code in DOUBTS]
    if "doubtful_body" in warnings and doubts:
        reasons.remove(DOUBTS["doubtful_body"])
        reasons[:0] = [f"{doubt[:1].upper()}{doubt[1:].removesuffix('.')}." for doubt in doubts]
    return reasons
