"""What surrounds a block: the article's agreed text, its neighbours, and the page's markup."""

from functools import cached_property

from article_md.body.rules import Page
from article_md.editing.curate.align import Candidate
from article_md.editing.curate.consensus import Consensus
from article_md.editing.curate.markup import Markup
from article_md.editing.curate.topic import Topic
from article_md.model.addresses import host_of

_SAMPLE = 6000  # characters of the agreed text
_EDGE = 2  # blocks


class Context:
    """All `candidates`, and the `texts` among them that are to be judged, each at its `place`.

    `confirmed` is the places of the prose that several extractions have. The article's core
    reaches from its `first` to its `last` prose that no extraction lacks.
    """

    def __init__(
        self,
        candidates: list[Candidate],
        consensus: Consensus,
        topic: Topic,
        page: Page,
        markup: Markup,
    ) -> None:
        self.candidates = candidates
        self.consensus = consensus
        self.topic = topic
        self.page = page
        self.markup = markup
        self.texts = [one for one in candidates if one.key and not (one.dropped or one.is_caption)]
        self._first_places: dict[bytes, int] = {}
        for place, one in enumerate(self.texts):
            one.place = place
            self._first_places.setdefault(one.key, place)
        prose = [one for one in self.texts if one.is_prose] or self.texts
        confirmed = [one for one in prose if not one.is_lone] or prose
        agreed = [one for one in confirmed if not one.lacking] or confirmed
        self.confirmed = [one.place for one in confirmed]
        self.first, self.last = (agreed[0].place, agreed[-1].place) if agreed else (0, 0)
        self.agreed_text = " ".join(one.block.text for one in agreed)[:_SAMPLE]
        self.lower_text = self.agreed_text.lower()
        self._site = _site(page.url)
        self._name = max(self._site.split(".")[:-1], key=len).replace("-", "").encode()

    def above(self, one: Candidate) -> Candidate | None:
        return self.texts[one.place - 1] if one.place else None

    def below(self, one: Candidate) -> Candidate | None:
        return self.texts[one.place + 1] if one.place + 1 < len(self.texts) else None

    def is_at_edge(self, one: Candidate) -> bool:
        return not self.first + _EDGE <= one.place <= self.last - _EDGE

    def is_introduced(self, one: Candidate) -> bool:
        above = self.above(one)
        return above is not None and not above.dropped and above.block.text.endswith(":")

    def is_repeat(self, one: Candidate) -> bool:
        return self._first_places[one.key] < one.place

    @cached_property
    def core_markdown(self) -> str:
        core = self.texts[self.first : self.last + 1]
        return "\n".join(one.block.markdown for one in core)[: 5 * _SAMPLE]

    def names_site(self, one: Candidate) -> bool:
        """Whether the text has the longest label of the site's host name."""
        return len(self._name) > 2 and self._name in one.key.lower()

    def links_on_site(self, one: Candidate) -> bool:
        sites = [_site(address) for address, _ in one.block.links]
        return bool(sites) and all(self._site.endswith(s) or s.endswith(self._site) for s in sites)


def _site(address: str) -> str:
    return "." + (host_of(address) or "").removeprefix("www.")
