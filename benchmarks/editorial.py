"""How close each single extractor, --tidy and --curate come to right answers of your own.

The figures:

  body      F1 of four-word sequences, with precision and recall averaged over the articles
  sound     the share of bodies whose own F1 is at least 0.9
  ruined    the share under 0.6; a rejected article counts as empty
  clean     the share with no stray block: one that the true text mostly lacks, captions aside
  whole     the share that lack no true paragraph of eight words or more
  caught    the share of unsound bodies that are rejected, or marked doubtful_body or short_body
  flagged   that share of the ruined ones, and `alarms` of the sound ones
  sure      the mean confidence, to set beside `sound`
  phrases   F1 over the phrases
  title, authors, day   the share that is right, with case, spacing and punctuation aside
  pictures  the share of bodies that keep one
  time      CPU time from the file's bytes to the document, against no option
"""

import time
from collections import defaultdict
from statistics import fmean

from answers import RUINED, SOUND, Example, harmonic, parser_for, read_sets, squeezed
from article_md import ArticleError, Document, Options, convert_article
from article_md.model.options import EXTRACTORS

BASE = "selected extractor"
MODES = {
    BASE: Options(),
    **{name: Options(extractor=name) for name in EXTRACTORS},
    "--tidy": Options(tidy=True),
    "--curate": Options(curate=True),
}
COLUMNS = (
    *("body", "sound", "ruined", "clean", "whole", "caught", "flagged", "alarms", "sure"),
    *("phrases", "title", "authors", "day", "pictures"),
)


class Scores:
    """One mode's marks, each a list with an entry for every article that it applies to."""

    def __init__(self) -> None:
        self.marks: defaultdict[str, list[float]] = defaultdict(list)
        self.seconds = 0.0

    def add(self, document: Document | None, example: Example) -> None:
        answer = example.answer
        text = document.body.converted.text if document else ""
        self.marks["pictures"].append(bool(document and document.body.converted.images_kept))
        if "body" in answer:
            self._add_body(document, text, example)
        letters = squeezed(text)
        for side in ("with", "without"):
            self.marks[side] += [squeezed(phrase) in letters for phrase in answer.get(side, ())]
        for name, is_right in example.right_fields(document.metadata if document else None).items():
            self.marks[name].append(is_right)

    def _add_body(self, document: Document | None, text: str, example: Example) -> None:
        precision, recall = example.precision_and_recall(text)
        if precision is not None:
            self.marks["precision"].append(precision)
        self.marks["recall"].append(recall)
        score = example.score(text)
        self.marks["sound"].append(score >= SOUND)
        self.marks["ruined"].append(score < RUINED)
        markdown = document.body.converted.markdown if document else ""
        header = f"{document.metadata.title} {document.metadata.subtitle}" if document else ""
        self.marks["clean"].append(not example.stray(markdown))
        self.marks["whole"].append(not example.lost(f"{header} {text}"))
        is_marked = not document or bool({"doubtful_body", "short_body"} & set(document.warnings))
        self.marks["alarms" if score >= SOUND else "caught"].append(is_marked)
        if score < RUINED:
            self.marks["flagged"].append(is_marked)
        if document and document.body.confidence is not None:
            self.marks["sure"].append(document.body.confidence)

    def figures(self) -> dict[str, float]:
        figures = {name: fmean(marks) for name, marks in self.marks.items() if marks}
        if "recall" in figures:
            figures["body"] = harmonic(figures.get("precision", 0), figures["recall"])
        if "with" in figures:
            found = sum(self.marks["with"])
            precision = found / max(found + sum(self.marks["without"]), 1)
            figures["phrases"] = harmonic(precision, figures["with"])
        return figures


def converted(raw: bytes, options: Options) -> tuple[Document | None, float]:
    started = time.process_time()
    try:
        document = convert_article(raw, options)
    except ArticleError:
        document = None
    return document, time.process_time() - started


def print_table(examples: list[Example]) -> None:
    scores = {mode: Scores() for mode in MODES}
    for example in examples:
        raw = example.raw
        for mode, options in MODES.items():
            # The quicker of two tries leaves out imports and other work that is done only once.
            (document, first), (_, second) = converted(raw, options), converted(raw, options)
            scores[mode].add(document, example)
            scores[mode].seconds += min(first, second)

    print(f"| | {' | '.join(COLUMNS)} | time |\n|{'---|' * (len(COLUMNS) + 2)}")
    for mode, score in scores.items():
        figures = score.figures()
        cells = [f"{figures[name]:.3f}" if name in figures else "" for name in COLUMNS]
        ratio = score.seconds / (scores[BASE].seconds or 1)
        print(f"| {mode} | {' | '.join(cells)} | {ratio:.1f} |")


if __name__ == "__main__":
    for folder, found in read_sets(parser_for(__doc__)).items():
        print(f"Articles: {len(found)} in {folder}\n")
        print_table(found)
