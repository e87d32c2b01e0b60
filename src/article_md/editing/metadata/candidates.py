"""What the sources offer for one field, and how `--curate` weighs the witnesses."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from article_md.editing.metadata.site import Site
from article_md.model.article import Article, Value


@dataclass(frozen=True)
class Candidate:
    """One source's tidy `value`. With a `flaw`, it is taken only if every source has one."""

    source: str
    value: Any
    untidied: Value
    flaw: str | None = None


@dataclass(frozen=True)
class Evidence:
    """What a choice may look at besides the candidates. `title` is empty until it is chosen."""

    article: Article
    site: Site
    address: str
    title: str
    authors: Sequence[str]


@dataclass(frozen=True)
class Choice:
    """The winning candidate, if any, and `why` those that differ from it lost."""

    winner: Candidate | None
    why: str
    warning: str | None = None


Test = Callable[[Candidate], object]


def weigh(
    candidates: Iterable[Candidate],
    objections: Sequence[Test] = (),
    support: Callable[[Candidate], int] = lambda _: 0,
    merits: Sequence[Test] = (),
) -> Candidate | None:
    """The winner, by the one procedure that every field follows.

    The `objections` count first, the gravest leading. Then comes the `support`, which is the
    number of witnesses that bear a value out, then the `merits`, and last the order given.
    """

    def rank(one: Candidate) -> list[int]:
        cleared = [not objection(one) for objection in objections]
        return [*cleared, support(one), *(bool(merit(one)) for merit in merits)]

    return max(candidates, key=rank, default=None)
