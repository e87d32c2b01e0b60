"""Making the right crawl of each article live, under an id of its own."""

from dataclasses import dataclass, field
from hashlib import sha256

import pyarrow as pa

from article_md.archive.crawls import Article, articles_among, crawl_of
from article_md.archive.input_state import with_warning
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
    """What follows for some pages. Each change is an input and its new columns."""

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
            _decide(run, page, _articles_with_documents(page, rewriter), result)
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


def _articles_with_documents(page: Page, rewriter: Rewriter) -> list[Article]:
    """The page's articles, once each live crawl has a document again if it had lost its own."""
    while True:
        held, written = (_versions_of(each) for each in (page.holders(), page.documents))
        articles = articles_among(page.crawls(), page.is_opening)
        articles = [each for each in articles if any(c.version in held for c in each.crawls)]
        article = next((each for each in articles if each.live.version not in written), None)
        if article is None:
            return articles
        holder, kept = _holder_of_revived(page, article), page.kept(article.live.version)
        if kept and (revived := rewriter.revive(holder, kept)):
            page.replace(holder, revived)
        else:
            page.give_up(article.live.version)


def _versions_of(inputs: list[Row]) -> set[str]:
    return {known["version"] for known in inputs}


def _holder_of_revived(page: Page, article: Article) -> Row:
    """The input that takes a revived version: its own if it can, or else the article's."""
    own = [known for known in page.inputs if known["version"] == article.live.version]
    versions = {crawl.version for crawl in article.crawls}
    choices = (
        [known for known in own if known["status"] == "superseded"],
        [known for known in page.documents if known["version"] in versions],
        own,
        [known for known in page.holders() if known["version"] in versions],
    )
    return min(next(filter(None, choices)), key=_seniority)


def _decide(run: Run, page: Page, articles: list[Article], result: _Result) -> None:
    by_version: dict[str, list[Row]] = {}
    for known in page.documents:
        by_version.setdefault(known["version"], []).append(known)
    members = [
        sorted(
            (e for crawl in article.crawls for e in by_version.get(crawl.version, ())),
            key=_seniority,
        )
        for article in articles
    ]
    for article, documents, article_id in zip(articles, members, _ids_for(members), strict=True):
        winner = _holder_among(by_version[article.live.version], run.catalog.sequence)
        warnings = with_warning(winner["warnings"], "shared_address", len(articles) > 1)
        warnings = with_warning(warnings, "later_crawl_differs", article.is_contradicted)
        columns: Row = {"article_id": article_id, "warnings": warnings}
        columns["verdict"] = verdict_of(warnings, page.rules.approves(winner["version"]))
        columns["fullest_words"] = article.fullest if article.fullest > article.live.words else None
        columns |= dict.fromkeys(("withdrawn", "is_candidate", "superseded_by"))
        if winner["status"] == "superseded" and winner["error_code"] != DISMISSED:
            columns["status"] = "converted"
        if documents[0]["is_candidate"] or documents[0]["added_sequence"] == run.catalog.sequence:
            columns["added_sequence"] = run.catalog.sequence  # the article is new
        if winner | columns != winner:
            result.of_winners.append((winner, columns))
        for loser in (known for known in documents if known is not winner):
            result.winners[loser["input_name"]] = winner["input_path"]
            if loser["article_id"] != article_id and loser["withdrawn"]:
                result.of_losers.append((loser, {"article_id": article_id}))
    for known in page.documents:
        if known["version"] in page.rules.dismissed:  # it may have no other crawl to give way to
            result.winners.setdefault(known["input_name"], known["input_path"])


def _seniority(known: Row) -> tuple[bool, bool, int, int]:
    """A key for sorting: live documents first, and then by when they were first seen."""
    seen = known["first_seen_sequence"] or 0, known["first_seen_line"] or 0
    return bool(known["withdrawn"]), bool(known["is_candidate"]), *seen


def _holder_among(same_version: list[Row], sequence: int) -> Row:
    """Which of several documents of one version stays.

    Usually the one that readers already have.
    """
    senior, *others = sorted(same_version, key=_seniority)
    if senior["withdrawn"] or senior["added_sequence"] == sequence:  # they have none yet
        unedited = [known for known in same_version if not known["superseded_by"]]
        return max(unedited or same_version, key=lambda known: crawl_of(known).order)
    if senior["status"] != GONE or senior["edited_sha256"]:
        return senior
    newer = (e for e in others if any(e[name] != senior[name] for name in _MADE_WITH))
    return next((known for known in newer if known["status"] == "converted"), senior)


def _ids_for(members: list[list[Row]]) -> list[str]:
    """Each article keeps its senior document's id, unless an older article has taken it."""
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
