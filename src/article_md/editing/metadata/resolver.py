"""Resolving fields with tidy values: the first sound one or, when curating, the best."""

from collections.abc import Iterator

from article_md.editing.metadata.candidates import Candidate, Evidence
from article_md.editing.metadata.garbling import has_lost_characters, repaired
from article_md.editing.metadata.site import Site
from article_md.editing.metadata.tidy import TIDIERS
from article_md.metadata.cleaners import InvalidError
from article_md.metadata.identity import is_served_by_another
from article_md.metadata.priority import RULES
from article_md.metadata.resolve import Resolver
from article_md.model.article import Article, Value

_NOT_PROSE = {"original_url", "publish_date", "language", "top_image"}


def _value(candidate: Candidate | None) -> Value | None:
    return candidate.value if candidate else None


class EditingResolver(Resolver):
    """Names each field that differs from a plain conversion's in the warnings."""

    def __init__(self, article: Article, curates: bool) -> None:
        super().__init__(article)
        self.curates = curates
        self.site = Site(article, "")
        # For each field, the value that it would have with no editing.
        self.plain: dict[str, Value] = {}

    def resolve(self, name: str) -> None:
        sound = self._sound_candidates(name)
        first = next(sound, None)
        winner = self._curated(name, first, sound) if self.curates else first
        if _value(winner) != self.plain.get(name):
            self.warnings.append(f"tidy_{name}" if winner is first else f"curate_{name}")
        if winner:
            self.accept(name, winner.source, winner.value, winner.untidied)
        if winner and name == "original_url":
            self.site = Site(self.article, winner.value)
            if first and is_served_by_another(self.article, first.value):
                self.base = first.value

    def _curated(
        self, name: str, first: Candidate | None, others: Iterator[Candidate]
    ) -> Candidate | None:
        # Imported late, so that `--tidy` does not load the language libraries.
        from article_md.editing.metadata.curate import CHOOSERS

        if name not in CHOOSERS:
            return first
        candidates = [first, *others] if first else []
        address, title = self.fields.get("original_url", ""), self.fields.get("title", "")
        evidence = Evidence(self.article, self.site, address, title, self.fields.get("authors", ()))
        choice = CHOOSERS[name](candidates, evidence)
        winner = first if _value(choice.winner) == _value(first) else choice.winner
        for candidate in candidates:
            if not winner or candidate.source != winner.source:
                why = "says the same" if candidate.value == _value(winner) else choice.why
                self.losers.append((name, candidate.source, why))
        if choice.warning:
            self.warnings.append(choice.warning)
        return winner

    def _sound_candidates(self, name: str) -> Iterator[Candidate]:
        """The candidates with no flaw, in order. If there is none, the first flawed one."""
        flawed: list[Candidate] = []
        found = False
        for source, value in self.valid_values(name):
            self.plain.setdefault(name, value)
            try:
                candidate = self._tidied(name, source, value)
            except InvalidError as invalid:
                self.losers.append((name, source, str(invalid)))
                continue
            if candidate.flaw:
                flawed.append(candidate)
                self.losers.append((name, source, candidate.flaw))
            else:
                found = True
                yield candidate
        if flawed and not found:
            self.losers.remove((name, flawed[0].source, str(flawed[0].flaw)))
            yield flawed[0]

    def _tidied(self, name: str, source: str, untidied: Value) -> Candidate:
        value = untidied
        raw = self.article.values.get(source)
        if raw and name not in _NOT_PROSE and (mended := repaired(raw)) != raw:
            value = RULES[name].clean(mended)
        if name in TIDIERS:
            value = TIDIERS[name](value, self.site)
        if not value:
            raise InvalidError("only junk, which --tidy removes")
        self.refuse_repeated_title(name, value)
        return Candidate(source, value, untidied, self._flaw(name, value))

    def _flaw(self, name: str, value: Value) -> str | None:
        if name == "title" and self.site.is_called(str(value)):
            return "only the site's name"
        if name not in _NOT_PROSE and has_lost_characters(value):
            return "has characters lost to a wrong encoding"
        return None
