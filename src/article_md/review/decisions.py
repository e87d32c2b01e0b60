"""What each of an editor's decisions changes in the rules. A form gives its particulars."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from article_md.editing.drop import Unit
from article_md.model.options import EXTRACTORS
from article_md.model.text import one_line
from article_md.options.rules_editing import Change, Decision, undoing
from article_md.options.site_rules import read_value
from article_md.review.article import Article
from article_md.review.removal import empties, taken_by
from article_md.views.suggest.trial import openings_for

Form = Mapping[str, str]

# Each field of the header, and what it must hold.
HEADER = {
    "title": "Give a title.",
    "subtitle": "Give a subtitle, or leave it empty.",
    "authors": "Give names with ; between them, or leave it empty.",
    "publish_date": "Give a date such as 2026-08-20 or 2026-08-20T07:30-03:00, or leave it empty.",
}


class BadValueError(Exception):
    """A form has values that no rule can hold. `messages` say what is wrong, by field."""

    def __init__(self, **messages: str) -> None:
        self.messages = messages


class Ruling(NamedTuple):
    """The changes to the rules that a decision makes, and a `summary` for the editor."""

    summary: str
    changes: list[Change]


def approve(article: Article, form: Form) -> Ruling:
    """Approve a version. One that is not live also dismisses those that came after it."""
    version, known = form["version"], article.known
    changes = [*_approving(article, version), *_removed(article, "dismissed", version)]
    chosen = next((row for row in article.kept if row["version"] == version), None)
    if not chosen or "instead" not in form:
        return Ruling("Approved.", changes)
    later = article.kept[: article.kept.index(chosen)]
    later += [known] if article.is_live and not chosen["is_later"] else []
    changes += (Change(article.tables[0], "dismissed", "add", row["version"]) for row in later)
    return Ruling(f"Chose version {version}.", changes)


def dismiss(article: Article, form: Form) -> Ruling:
    version = form["version"]
    changes = [Change(article.tables[0], "dismissed", "add", version)]
    if article.rules.chooses(version):
        changes += _approving(article, None)
    return Ruling(f"Dismissed version {version}.", changes)


def use_extractor(article: Article, form: Form) -> Ruling:
    """Take another extractor's text. The editor has read it, so it is approved too."""
    name = form["extractor"]
    if name not in EXTRACTORS:
        raise BadValueError(extractor=f"Choose one of {', '.join(EXTRACTORS)}.")
    changes = [*_setting(article, "extractor", name), *_approving(article, form["version"])]
    return Ruling(f"Took the text of {name}, and approved it.", changes)


def correct(article: Article, form: Form) -> Ruling:
    """Correct the header. Only changed fields are saved, so that another tab's correction stays."""
    changes: list[Change] = []
    messages = {}
    for key, message in HEADER.items():
        if (typed := one_line(form[key])) != one_line(form[f"{key}_was"]):
            try:
                value = read_value(key, typed)
            except ValueError:
                messages[key] = message
            else:
                changes += _setting(article, key, list(value) if key == "authors" else value)
    if messages:
        raise BadValueError(**messages)
    return Ruling("Corrected the header." if changes else "Nothing was changed.", changes)


def remove(article: Article, form: Form) -> Ruling:
    """Remove one passage, by as few of its opening words as take nothing else with it."""
    unit = Unit("picture" if form["kind"] == "picture" else "paragraph", form["text"])
    body = article.text.body if article.text else ""
    for opening in openings_for(unit):
        if {taken.text for taken in taken_by(opening, body)} == {unit.text}:
            return remove_by_opening(article, {"opening": opening, "reach": "article"})
    raise BadValueError(opening="These words would not remove that passage alone.")


def remove_by_opening(article: Article, form: Form) -> Ruling:
    opening, body = one_line(form["opening"]), article.text.body if article.text else ""
    if not taken_by(opening, body):
        raise BadValueError(opening="No passage of this article opens with these words.")
    if empties(opening, body):
        raise BadValueError(opening="That would leave this article with no text.")
    if form["reach"] == "site":
        return accept_suggestion({"host": article.known["host"], "opening": opening})
    return Ruling("Removed from this article.", [Change(article.tables[0], "drop", "add", opening)])


def take_down(article: Article, form: Form) -> Ruling:
    return Ruling("Taken down.", list(_setting(article, "exclude", True)))


def make_again(article: Article, form: Form) -> Ruling:
    return Ruling("Made again.", [])


def accept_suggestion(form: Form) -> Ruling:
    host = form["host"]
    return Ruling(f"Removed across {host}.", [Change(host, "drop", "add", form["opening"])])


ABOUT_AN_ARTICLE: dict[str, Callable[[Article, Form], Ruling]] = {
    decide.__name__: decide
    for decide in (
        *(approve, dismiss, use_extractor, correct),
        *(remove, remove_by_opening, take_down, make_again),
    )
}


def reversal(before: list[Decision], after: list[Decision]) -> list[Change]:
    """The changes that lead back from the second list to the first."""

    def beyond(one: list[Decision], other: list[Decision]) -> list[Decision]:
        known = {repr(decision[:3]) for decision in other}
        return [decision for decision in one if repr(decision[:3]) not in known]

    restoring = (
        Change(each.table, each.key, "add" if each.is_item else "set", each.value)
        for each in beyond(before, after)
    )
    return [*map(undoing, beyond(after, before)), *restoring]


def _approving(article: Article, version: str | None) -> Iterator[Change]:
    """It takes the place of the article's earlier approval. Others at its address keep theirs."""
    kept = {other["version"] for other in article.others if article.rules.chooses(other["version"])}
    approved = sorted(filter(None, {*kept, version}))
    return _setting(article, "approved", approved[0] if len(approved) == 1 else approved or None)


def _setting(article: Article, key: str, value: object) -> Iterator[Change]:
    first, *others = article.tables
    yield Change(first, key, "unset" if value is None else "set", value)
    yield from (Change(table, key, "unset") for table in others)


def _removed(article: Article, key: str, item: str) -> Iterator[Change]:
    return (Change(table, key, "remove", item) for table in article.tables)
