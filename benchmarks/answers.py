"""Articles with right answers, and how a body is scored against one."""

import argparse
import json
import re
import unicodedata
from collections import Counter
from datetime import UTC, date, datetime
from functools import cached_property
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any

from article_md import ArticleError, Options, stages
from article_md.editing.blocks import split_blocks
from article_md.editing.curate.context import Context
from article_md.editing.curate.prepare import prepare
from article_md.model.addresses import host_of
from article_md.model.article import Article, parse_json
from article_md.model.metadata import Metadata, Resolution

CURATE = Options(curate=True)
SOUND, RUINED = 0.9, 0.6
PARAGRAPH = 8  # words
INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # each sign counts as a word
FORMAT = """Each set is a folder of articles and a JSON object of answers, keyed by each article's
file name without ".json". An answer gives any of:

  body        the article's true text
  standfirst  text that a body may have or lack; so may the title
  with        phrases that the body must have
  without     phrases that it must not have
  title, authors (a list), published (ISO 8601)"""


def words(text: str) -> list[str]:
    text = unicodedata.normalize("NFC", INVISIBLE.sub("", text))
    return re.findall(r"\w+", UNSPACED.sub(r" \g<0> ", text))


def squeezed(text: str) -> str:
    return "".join(words(text)).replace("_", "").casefold()


def fours(text: str) -> Counter[str]:
    found = words(text)
    starts = range(max(len(found) - 3, 1)) if found else ()
    return Counter(" ".join(found[start : start + 4]) for start in starts)


def missing(parts: list[str], text: str) -> list[str]:
    """The parts of which the text has less than half."""
    letters, known = squeezed(text), fours(text)
    unmatched = ((part, fours(part)) for part in parts if squeezed(part) not in letters)
    return [part for part, own in unmatched if 2 * (own & known).total() < own.total()]


def harmonic(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def days(moment: str) -> set[date]:
    """The day where it happened, and in UTC."""
    parsed = datetime.fromisoformat(moment)
    return {parsed.date(), (parsed.astimezone(UTC) if parsed.tzinfo else parsed).date()}


class Example:
    """One article and its answer. A third of the sites is held back, by a hash of the host."""

    def __init__(self, path: Path, answer: dict[str, Any]) -> None:
        self.raw = path.read_bytes()
        self.answer = answer
        address = json.loads(self.raw).get("crawled_url") or ""
        self.site = (host_of(address) or path.stem).removeprefix("www.")
        self.is_held_back = sha256(self.site.encode()).digest()[0] % 3 == 0
        self._scores: dict[str, tuple[float | None, float]] = {}

    @cached_property
    def true(self) -> Counter[str]:
        return fours(self.answer["body"])

    @cached_property
    def optional(self) -> str:
        return " ".join(self.answer.get(key, "") for key in ("title", "standfirst"))

    def _resolved(self) -> tuple[Article, Resolution] | None:
        try:
            article = stages.validate(stages.Loaded(parse_json(self.raw), {}), CURATE)
            return article, stages.resolve(article, CURATE)
        except ArticleError:
            return None

    def prepared(self) -> Context | None:
        """Its blocks as --curate lays them out for judging, unless it is rejected."""
        resolved = self._resolved()
        return resolved and prepare(resolved[0], stages.page_of(resolved[1], CURATE))

    def metadata(self) -> Metadata | None:
        resolved = self._resolved()
        return resolved and resolved[1].metadata

    def right_fields(self, found: Metadata | None) -> dict[str, bool]:
        """Whether each field that the answer gives is right."""
        answer, marks = self.answer, {}
        if "title" in answer:
            marks["title"] = squeezed(found.title if found else "") == squeezed(answer["title"])
        if "authors" in answer:
            authors = set(map(squeezed, found.authors if found else ()))
            marks["authors"] = authors == set(map(squeezed, answer["authors"]))
        if "published" in answer:
            given = days(found.publish_date) if found and found.publish_date else set()
            marks["day"] = bool(given & days(answer["published"]))
        return marks

    def precision_and_recall(self, text: str) -> tuple[float | None, float]:
        """Over four-word sequences. An empty body has no precision."""
        if text not in self._scores:
            shown, free = fours(text), fours(f"{self.optional} {self.answer['body'][:80]}")
            right = (shown & self.true).total()
            counted = right + (shown - self.true - free).total()
            recall = right / max(self.true.total(), 1)
            self._scores[text] = right / counted if counted else None, recall
        return self._scores[text]

    def stray(self, markdown: str) -> list[str]:
        """The blocks that the answer mostly lacks. Captions, tables and code are free."""
        blocks = split_blocks(markdown)
        texts = [
            block.text
            for above, block in pairwise([None, *blocks])
            if block.text and not (block.pictures or block.kind in ("table", "code"))
            if not (above and above.kind == "picture")
        ]
        return missing(texts, f"{self.optional} {self.answer['body']}")

    def lost(self, shown: str) -> list[str]:
        """The true paragraphs, of eight words or more, that a document's text mostly lacks."""
        lines = self.answer["body"].splitlines()
        return missing([line for line in lines if len(words(line)) >= PARAGRAPH], shown)

    def score(self, text: str) -> float:
        precision, recall = self.precision_and_recall(text)
        return harmonic(precision or 0, recall)


def parser_for(summary: str | None, sites: str | None = None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=summary, epilog=FORMAT, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", type=Path, nargs="+", metavar="ARTICLES ANSWERS")
    parser.add_argument(
        "--sites",
        choices=("tuning", "held-back", "all"),
        default=sites or "all",
        help="a third of the sites is held back, by a hash of the host (default: %(default)s)",
    )
    return parser


def read_sets(parser: argparse.ArgumentParser) -> dict[Path, list[Example]]:
    """The examples of each folder that the command line names."""
    given, sets = parser.parse_args(), {}
    if len(given.sets) % 2:
        parser.error("give each folder of articles with its file of answers")
    for folder, file in zip(given.sets[::2], given.sets[1::2], strict=True):
        answers = json.loads(file.read_bytes())
        paths = {name: folder / f"{name}.json" for name in answers}
        if absent := [path for path in paths.values() if not path.is_file()]:
            parser.error(f"there is an answer for {absent[0]}, but no such file")
        examples = (Example(paths[name], answer) for name, answer in answers.items())
        skipped = {"tuning": True, "held-back": False, "all": None}[given.sites]
        sets[folder] = [example for example in examples if example.is_held_back is not skipped]
    return sets
