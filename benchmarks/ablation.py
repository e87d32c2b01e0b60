"""What each rule of --curate is worth: the figures with that rule alone switched off.

`changed` counts the articles whose blocks are then others. Each set's cell has the change in the
mean F1 of its bodies, so a rule that helps has a minus. The answers cannot see pictures, and leave
out captions, corrections and footnotes: the tests speak for the rules that keep those.

A second table has the rules for metadata, with the change in the number of right fields.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from answers import Example, parser_for, read_sets
from article_md.editing.curate import consensus, decide, dependents, prepare
from article_md.editing.curate.context import Context
from article_md.editing.metadata import authors, bylines, curate, dates, site, titles
from article_md.model.metadata import Metadata

FIELDS = ("title", "authors", "day")
Switch = AbstractContextManager[Any]


def switches() -> Iterator[tuple[str, Switch]]:
    for name in ("RULES", "LINE_RULES"):
        rules = getattr(decide, name)
        for rule in rules:
            rest = [other for other in rules if other != rule]
            yield rule[0].__name__, patch.object(decide, name, rest)
    yield "the fitted model, for a vote", patch.object(decide, "chance", _vote)
    for step in dependents.STEPS:
        steps = [other for other in dependents.STEPS if other != step]
        yield step.__name__, patch.object(dependents, "STEPS", steps)


def early_switches() -> Iterator[tuple[str, Switch]]:
    """Those that change which blocks there are to judge."""
    for name in ("_fits_better", "_is_garbled"):
        yield name.lstrip("_"), patch.object(consensus, name, lambda *_: False)
    yield "mark_captions", patch.object(prepare, "mark_captions", lambda *_: None)


def metadata_switches() -> Iterator[tuple[str, Switch]]:
    def unchanged(text: str, *_: Any) -> str:
        return text

    def nothing(*_: Any) -> set[str]:
        return set()

    for name in ("title", "authors", "publish_date"):
        rest = {other: choose for other, choose in curate.CHOOSERS.items() if other != name}
        yield f"choosing the {name}", patch.dict(curate.CHOOSERS, rest, clear=True)
    yield "site_name_in_title", patch.object(site.Site, "cut_from", lambda _, title: title)
    for module, name, stand_in in [
        (titles, "_without_labels", unchanged),
        (titles, "_is_cut_short", nothing),
        (titles, "_headlines_among", lambda *_: []),
        (authors, "_without_role", unchanged),
        (authors, "credits_in_body", lambda _: []),
        (authors, "_own_credits", nothing),
        (authors, "_credited_body", nothing),
        (bylines, "_without_byline", unchanged),
        (bylines, "_without_date", unchanged),
        (bylines, "_is_repeat", nothing),
        (dates, "_days_on_page", lambda _: (set(), [])),
    ]:
        yield name.lstrip("_"), patch.object(module, name, stand_in)


def _vote(features: dict[str, float], _: dict[str, float]) -> float:
    return float(not features["others_length"])  # which only a lone block has


def kept_blocks(context: Context | None) -> list[str]:
    """The verdicts are taken back afterwards, so that the context serves again."""
    if context is None:
        return []
    candidates = context.candidates
    before = [one.dropped for one in candidates]
    decide.decide(context)
    kept = [one.block.text for one in context.candidates if not one.dropped]
    context.candidates = candidates
    for one, dropped in zip(candidates, before, strict=True):
        one.dropped, one.chance, one.is_settled = dropped, 1.0, False
    return kept


def print_body_rules(found: dict[Path, list[Example]]) -> None:
    sets = {folder: [one for one in found[folder] if "body" in one.answer] for folder in found}
    contexts = {one: one.prepared() for examples in sets.values() for one in examples}

    def bodies(switch: Switch, is_early: bool = False) -> dict[Example, list[str]]:
        with switch:
            return {
                one: kept_blocks(one.prepared() if is_early else contexts[one]) for one in contexts
            }

    def means(blocks: dict[Example, list[str]]) -> list[float]:
        scores = ([one.score("\n".join(blocks[one])) for one in each] for each in sets.values())
        return [fmean(each or [0]) for each in scores]

    usual = bodies(nullcontext())
    print(f"| without | changed | {' | '.join(folder.name for folder in sets)} |")
    print(f"|{'---|' * (len(sets) + 2)}")
    for is_early, group in ((False, switches()), (True, early_switches())):
        for name, switch in group:
            blocks = bodies(switch, is_early)
            changed = sum(blocks[one] != usual[one] for one in usual)
            cells = [f"{a - b:+.4f}" for a, b in zip(means(blocks), means(usual), strict=True)]
            print(f"| {name} | {changed} | {' | '.join(cells)} |", flush=True)


def print_metadata_rules(examples: list[Example]) -> None:
    def fields(switch: Switch) -> list[Metadata | None]:
        with switch:
            return [one.metadata() for one in examples]

    def right(found: list[Metadata | None]) -> Counter[str]:
        marks = (one.right_fields(each) for one, each in zip(examples, found, strict=True))
        return Counter(name for mark in marks for name in mark if mark[name])

    usual = fields(nullcontext())
    print(f"\n| without | changed | {' | '.join(FIELDS)} |\n|{'---|' * (len(FIELDS) + 2)}")
    for name, switch in metadata_switches():
        found = fields(switch)
        changed = sum(one != other for one, other in zip(found, usual, strict=True))
        now, before = right(found), right(usual)
        cells = [f"{now[field] - before[field]:+d}" for field in FIELDS]
        print(f"| {name} | {changed} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    sets = read_sets(parser_for(__doc__, sites="tuning"))
    print_body_rules(sets)
    print_metadata_rules([example for examples in sets.values() for example in examples])
