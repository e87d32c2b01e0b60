"""Refit the two logistic models of --curate, and write them to curate/weights.py.

The first gives the chance that a disputed block is the article's. The second, fitted on the
bodies that the first then gives, is the confidence that a body is sound.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from answers import SOUND, Example, fours, parser_for, read_sets, squeezed
from article_md.editing.curate import weights
from article_md.editing.curate.assemble import assemble
from article_md.editing.curate.confidence import body_features
from article_md.editing.curate.context import Context
from article_md.editing.curate.decide import apply_rules, decide
from article_md.editing.curate.features import block_features
from article_md.editing.curate.logistic import Features

Row = tuple[Features, float, float]  # with the right verdict from 0 to 1, and the row's weight

BLOCK_PENALTY, BODY_PENALTY = 30, 4  # on the squares of the standardised coefficients
BLUR = 1 / 60  # of a body's F1


def contexts(examples: list[Example]) -> Iterator[tuple[Example, Context, float]]:
    """Each with a weight that keeps a site of many articles from ruling the fit."""
    counts = Counter(example.site for example in examples)
    for example in examples:
        if context := example.prepared():
            yield example, context, counts[example.site] ** -0.5


def belongs(text: str, example: Example) -> bool | None:
    """None where the answer does not say."""
    answer, letters = example.answer, squeezed(text)
    if "body" not in answer:
        for side in ("with", "without"):
            if any(squeezed(phrase) in letters for phrase in answer.get(side, ())):
                return side == "with"
        return None
    sequences = fours(text)
    if sequences.total() > 1:
        is_true = (
            2 * sum(sequences[one] for one in sequences.keys() & example.true) > sequences.total()
        )
    else:
        is_true = letters in squeezed(answer["body"])
    return None if not is_true and letters in squeezed(example.optional) else is_true


def block_rows(examples: list[Example]) -> Iterator[Row]:
    """A block weighs about what it does to its article's score, and one article only so much."""
    for example, context, site_weight in contexts(examples):
        undecided = apply_rules(context)
        length = len(example.answer.get("body", "")) or sum(one.size for one in context.texts)
        disputed = sum(len(one.block.text) for one in undecided) / length
        for one, features in block_features(undecided, context):
            text = one.block.text
            if (verdict := belongs(text, example)) is not None:
                share = min((len(text) + 20) / length, 0.3) / max(2 * disputed, 1)
                yield features, verdict, (share * site_weight) ** 0.75


def body_rows(examples: list[Example]) -> Iterator[Row]:
    """A body near the line counts as partly sound, since the answers are not that exact."""
    for example, context, weight in contexts([one for one in examples if "body" in one.answer]):
        decide(context)
        if assembly := assemble(context):
            margin = example.score(assembly.converted.text) - SOUND
            yield body_features(context), 1 / (1 + np.exp(-margin / BLUR)), weight


def fit(rows: list[Row], penalty: float) -> Features:
    """Ridge logistic regression, by Newton's method."""
    names = list(rows[0][0])
    values = np.array([[features[name] for name in names] for features, _, _ in rows], float)
    verdicts, counts = (np.array([row[column] for row in rows], float) for column in (1, 2))
    counts /= counts.mean()
    means, spreads = values.mean(axis=0), values.std(axis=0) + 1e-9
    table = np.c_[(values - means) / spreads, np.ones(len(rows))]
    ridge = np.diag([penalty] * len(names) + [0.01])
    fitted = np.zeros(len(names) + 1)
    for _ in range(15):
        chances = 1 / (1 + np.exp(-table @ fitted))
        slope = table.T @ (counts * (verdicts - chances)) - ridge @ fitted
        fitted += np.linalg.solve(
            (table.T * counts * chances * (1 - chances)) @ table + ridge, slope
        )
    slopes = fitted[:-1] / spreads
    found = {"bias": fitted[-1] - slopes @ means} | dict(zip(names, slopes, strict=True))
    return {name: round(float(value), 3) for name, value in found.items()}


def main() -> None:
    parser = parser_for(__doc__, sites="tuning")
    parser.add_argument("--to", type=Path, default=Path(weights.__file__), help="another file")
    examples = [example for found in read_sets(parser).values() for example in found]
    blocks = list(block_rows(examples))
    if not blocks:
        parser.error(
            "the extractions of these articles dispute no block, so there is nothing to fit"
        )
    weights.BLOCK = fit(blocks, BLOCK_PENALTY)
    bodies = list(body_rows(examples))
    if not bodies:
        parser.error("no answer has a body, so the confidence cannot be fitted")
    source = (
        '"""The coefficients of the two models, as benchmarks/fit_curation.py writes them."""\n'
    )
    for name, model in {"BLOCK": weights.BLOCK, "BODY": fit(bodies, BODY_PENALTY)}.items():
        lines = "".join(f'    "{feature}": {weight},\n' for feature, weight in model.items())
        source += f"\n{name} = {{\n{lines}}}\n"
    parser.parse_args().to.write_text(source, "utf-8")
    print(f"Fitted on {len(blocks)} disputed blocks and {len(bodies)} bodies")


if __name__ == "__main__":
    main()
