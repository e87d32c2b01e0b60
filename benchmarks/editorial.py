"""How close each single extractor, --tidy and --curate come to right answers of your own.

The answers are one JSON object, keyed by each article's file name without ".json". Give any of:

  body        the article's true text
  standfirst  text that a body may have or lack; so may the title
  with        phrases that the body must have
  without     phrases that it must not have
  title, authors (a list), published (ISO 8601)

The figures:

  body      F1 of four-word sequences, with precision and recall averaged over the articles
  sound     the share of bodies whose own F1 is at least 0.9
  ruined    the share under 0.6; a rejected article counts as empty
  alarms    the share of sound bodies with a doubtful_body or short_body warning
  phrases   F1 over the phrases
  title, authors, day   the share that is right, with case, spacing and punctuation aside
  pictures  the share of bodies that keep one
  time      CPU time from the file's bytes to the document, against no option
"""

import argparse
import json
import re
import time
import unicodedata
from collections import Counter, defaultdict
from datetime import UTC, date, datetime
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import Any

from article_md import ArticleError, Document, Options, convert_article
from article_md.model.addresses import host_of
from article_md.model.options import EXTRACTORS

Answer = dict[str, Any]

BASE = "selected extractor"
MODES = {
    BASE: Options(),
    **{name: Options(extractor=name) for name in EXTRACTORS},
    "--tidy": Options(tidy=True),
    "--curate": Options(curate=True),
}
COLUMNS = ("body", "sound", "ruined", "alarms", "phrases", "title", "authors", "day", "pictures")
SOUND, RUINED = 0.9, 0.6
UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # each sign counts as a word


def words(text: str) -> list[str]:
    return re.findall(r"\w+", UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFC", text)))


def squeezed(text: str) -> str:
    return "".join(words(text)).casefold()


def fours(text: str) -> Counter[str]:
    found = words(text)
    starts = range(max(len(found) - 3, 1)) if found else ()
    return Counter(" ".join(found[start : start + 4]) for start in starts)


def harmonic(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def days(moment: str) -> set[date]:
    """The day where it happened, and in UTC."""
    parsed = datetime.fromisoformat(moment)
    return {parsed.date(), (parsed.astimezone(UTC) if parsed.tzinfo else parsed).date()}


class Scores:
    """One mode's marks, each a list with an entry for every article that it applies to."""

    def __init__(self) -> None:
        self.marks: defaultdict[str, list[float]] = defaultdict(list)
        self.seconds = 0.0

    def add(self, document: Document | None, answer: Answer) -> None:
        text = document.body.converted.text if document else ""
        self.marks["pictures"].append(bool(document and document.body.converted.images_kept))
        if "body" in answer:
            self._add_body(text, set(document.warnings if document else ()), answer)
        letters = squeezed(text)
        for side in ("with", "without"):
            self.marks[side] += [squeezed(phrase) in letters for phrase in answer.get(side, ())]
        self._add_metadata(document, answer)

    def _add_body(self, text: str, warnings: set[str], answer: Answer) -> None:
        shown, true = fours(text), fours(answer["body"])
        optional = fours(" ".join(answer.get(key, "") for key in ("title", "standfirst", "body")))
        right = (shown & true).total()
        counted = right + (shown - (true | optional)).total()
        precision, recall = right / max(counted, 1), right / max(true.total(), 1)
        if counted:
            self.marks["precision"].append(precision)
        self.marks["recall"].append(recall)
        score = harmonic(precision, recall)
        self.marks["sound"].append(score >= SOUND)
        self.marks["ruined"].append(score < RUINED)
        if score >= SOUND:
            self.marks["alarms"].append(bool(warnings & {"doubtful_body", "short_body"}))

    def _add_metadata(self, document: Document | None, answer: Answer) -> None:
        found = document.metadata if document else None
        if "title" in answer:
            title = found.title if found else ""
            self.marks["title"].append(squeezed(title) == squeezed(answer["title"]))
        if "authors" in answer:
            authors = set(map(squeezed, found.authors if found else ()))
            self.marks["authors"].append(authors == set(map(squeezed, answer["authors"])))
        if "published" in answer:
            given = days(found.publish_date) if found and found.publish_date else set()
            self.marks["day"].append(bool(given & days(answer["published"])))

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


def is_held_back(path: Path) -> bool:
    address = json.loads(path.read_bytes()).get("crawled_url") or ""
    site = (host_of(address) or path.stem).removeprefix("www.")
    return sha256(site.encode()).digest()[0] % 3 == 0


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("articles", type=Path, help="a folder of article JSON files")
    parser.add_argument("answers", type=Path, help="a JSON file of right answers")
    parser.add_argument(
        "--sites",
        choices=("tuning", "held-back"),
        help="score only a part: a third of the sites is held back, by a hash of the host",
    )
    given = parser.parse_args()
    answers = json.loads(given.answers.read_bytes())
    paths = {name: given.articles / f"{name}.json" for name in answers}
    if missing := [path for path in paths.values() if not path.is_file()]:
        parser.error(f"there is an answer for {missing[0]}, but no such file")
    if given.sites:
        wanted = given.sites == "held-back"
        paths = {name: path for name, path in paths.items() if is_held_back(path) == wanted}

    scores = {mode: Scores() for mode in MODES}
    for name, path in paths.items():
        raw = path.read_bytes()
        for mode, options in MODES.items():
            # The quicker of two tries leaves out imports and other work that is done only once.
            (document, first), (_, second) = converted(raw, options), converted(raw, options)
            scores[mode].add(document, answers[name])
            scores[mode].seconds += min(first, second)

    print(f"Articles: {len(paths)}\n")
    print(f"| | {' | '.join(COLUMNS)} | time |\n|{'---|' * (len(COLUMNS) + 2)}")
    for mode, score in scores.items():
        figures = score.figures()
        cells = [f"{figures[name]:.3f}" if name in figures else "" for name in COLUMNS]
        ratio = score.seconds / (scores[BASE].seconds or 1)
        print(f"| {mode} | {' | '.join(cells)} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
