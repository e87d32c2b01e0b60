"""Making the right crawl of each article live, under an id of its own."""

from dataclasses import dataclass, field
from hashlib import sha256

import pyarrow as pa

from article_md.archive.crawls import Story, crawl_of, stories_among
from article_md.archive.entry import with_warning
from article_md.archive.rows import GONE, Row
from article_md.model.document import verdict_of
from article_md.model.errors import DISMISSED
from article_md.run.pages import Page, contested
from article_md.run.remover import Removal, Remover
from article_md.run.rewriter import Rewriter
from article_md.run.state import Run

_MADE_WITH = ("converter_version", "options", "site_rules")


@dataclass
class _Result:
    """What follows for some pages. Each change is an entry and its new columns."""

    of_winners: list[tuple[Row, Row]] = field(default_factory=list)
    of_losers: list[tuple[Row, Row]] = field(default_factory=list)
    winners: dict[str, str] = field(default_factory=dict)  # by the name of each losing input


def elect(run: Run, remover: Remover, page_ids: pa.ChunkedArray) -> None:
    rewriter, amended = Rewriter(run), list[pa.Array]()
    rules = run.parameters.options.rules
    pages = contested(run.catalog, page_ids, run.parameters.newest_per_url, rules)
    for some in run.stop.until_requested(pages):
        result = _Result()
        for page in run.stop.until_requested(some):
            _decide(run, page, _stories_with_documents(page, rewriter), result)
        rewriter.change(result.of_losers)
        losers = pa.array(result.winners, pa.string())
        remover.remove(Removal(losers, "superseded", result.winners))
        if not run.stop.requested:  # or two documents might be live under one id
            rewriter.change(result.of_winners)
        amended += losers, pa.array([e["input_name"] for e, _ in result.of_winners], pa.string())
    if not run.stop.requested:
        run.catalog.head.decisions = rules.decisions() if rules else {}
    if amended:
        run.recorder.amend(pa.concat_arrays(amended))


def _stories_with_documents(page: Page, rewriter: Rewriter) -> list[Story]:
    """The page's stories, once each live crawl has a document again if it had lost its own."""
    while True:
        held, written = (_versions_of(each) for each in (page.holders(), page.documents))
        stories = stories_among(page.crawls(), page.is_opening)
        stories = [story for story in stories if any(c.version in held for c in story.crawls)]
        story = next((story for story in stories if story.live.version not in written), None)
        if story is None:
            return stories
        holder, kept = _holder_of_revived(page, story), page.kept(story.live.version)
        if kept and (revived := rewriter.revive(holder, kept)):
            page.replace(holder, revived)
        else:
            page.give_up(story.live.version)


def _versions_of(entries: list[Row]) -> set[str]:
    return {entry["version"] for entry in entries}


def _holder_of_revived(page: Page, story: Story) -> Row:
    """Its own input takes it if that still gives it, and otherwise the story's document does."""
    own = [entry for entry in page.entries if entry["version"] == story.live.version]
    versions = {crawl.version for crawl in story.crawls}
    choices = (
        [entry for entry in own if entry["status"] == "superseded"],
        [entry for entry in page.documents if entry["version"] in versions],
        own,
        [entry for entry in page.holders() if entry["version"] in versions],
    )
    return min(next(filter(None, choices)), key=_seniority)


def _decide(run: Run, page: Page, stories: list[Story], result: _Result) -> None:
    by_version: dict[str, list[Row]] = {}
    for entry in page.documents:
        by_version.setdefault(entry["version"], []).append(entry)
    members = [
        sorted(
            (e for crawl in story.crawls for e in by_version.get(crawl.version, ())), key=_seniority
        )
        for story in stories
    ]
    for story, documents, article_id in zip(stories, members, _ids_for(members), strict=True):
        winner = _holder_among(by_version[story.live.version], run.catalog.sequence)
        warnings = with_warning(winner["warnings"], "shared_address", len(stories) > 1)
        warnings = with_warning(warnings, "later_crawl_differs", story.is_contradicted)
        columns: Row = {"article_id": article_id, "warnings": warnings}
        columns["verdict"] = verdict_of(warnings, page.rules.approves(winner["version"]))
        columns["fullest_words"] = story.fullest if story.fullest > story.live.words else None
        columns |= dict.fromkeys(("withdrawn", "is_candidate", "superseded_by"))
        if winner["status"] == "superseded" and winner["error_code"] != DISMISSED:
            columns["status"] = "converted"
        if documents[0]["is_candidate"] or documents[0]["added_sequence"] == run.catalog.sequence:
            columns["added_sequence"] = run.catalog.sequence  # the story is new
        if winner | columns != winner:
            result.of_winners.append((winner, columns))
        for loser in (entry for entry in documents if entry is not winner):
            result.winners[loser["input_name"]] = winner["input_path"]
            if loser["article_id"] != article_id and loser["withdrawn"]:
                result.of_losers.append((loser, {"article_id": article_id}))
    for entry in page.documents:
        if entry["version"] in page.rules.dismissed:  # it may have no other crawl to give way to
            result.winners.setdefault(entry["input_name"], entry["input_path"])


def _seniority(entry: Row) -> tuple[bool, bool, int, int]:
    """A live document comes before one that is not, and then the one that was seen first."""
    seen = entry["first_seen_sequence"] or 0, entry["first_seen_line"] or 0
    return bool(entry["withdrawn"]), bool(entry["is_candidate"]), *seen


def _holder_among(same_version: list[Row], sequence: int) -> Row:
    """The one that readers have stays, unless its input is gone and another is more up to date."""
    senior, *others = sorted(same_version, key=_seniority)
    if senior["withdrawn"] or senior["added_sequence"] == sequence:  # they have none yet
        unedited = [entry for entry in same_version if not entry["superseded_by"]]
        return max(unedited or same_version, key=lambda entry: crawl_of(entry).order)
    if senior["status"] != GONE or senior["edited_sha256"]:
        return senior
    newer = (e for e in others if any(e[name] != senior[name] for name in _MADE_WITH))
    return next((entry for entry in newer if entry["status"] == "converted"), senior)


def _ids_for(members: list[list[Row]]) -> list[str]:
    """Each story keeps its senior document's id. If an older story has that, it gets another."""
    ids: dict[int, str] = {}
    taken: set[str] = set()
    for number in sorted(range(len(members)), key=lambda number: _seniority(members[number][0])):
        senior = members[number][0]
        article_id = senior["article_id"]
        while article_id in taken:
            article_id = sha256(f"{article_id} {senior['version']}".encode()).hexdigest()[:16]
        taken.add(article_id)
        ids[number] = article_id
    return [ids[number] for number in range(len(members))]
