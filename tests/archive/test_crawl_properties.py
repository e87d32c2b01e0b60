"""Whatever the crawls, their order, their nights and their names, the right text ends up live.

Many articles share each archive. After every night it is compared with `articles_among`, which
is the manual's table applied to all the crawls so far, and shares no code with the product.
"""

import os
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import product
from random import Random

import pytest

from support.archive import SITE
from support.articles import article, prose, save
from support.servers import IS_QUICK

PAGES, SEEDS = (25, [0]) if IS_QUICK else (70, [0, 1, 2])
NIGHTS = 6
KINDS = (
    *("growing", "growing", "corrected", "rewritten", "cut", "walled", "doubtful", "retracted"),
    *("another story", "amp", "identical", "misdated"),
)
WALL = ["Para", "ler", "o", "resto", "desta", "reportagem", "faça", "já", "a", "sua", "assinatura"]
START = datetime(2026, 3, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Crawl:
    kind: str
    headline: str
    words: tuple
    hour: int = 0
    is_sound: bool = True

    @property
    def text(self):
        return " ".join(self.words)

    def __repr__(self):
        return f"<{self.kind}, {len(self.words)} words, hour {self.hour}>"


@dataclass
class Article:
    live: Crawl
    fullest: int
    differs: bool = False


def is_opening(later, live):
    """But for a paywall's notice, and the one word that a correction changes."""
    own = (word for word in later.words if word not in WALL)
    return sum(one != other for one, other in zip(own, live.words, strict=False)) <= 2


def articles_among(crawls, is_one_name):
    """The oracle. Here another headline always comes with another text."""
    articles = []
    for later in sorted(crawls, key=lambda crawl: crawl.hour):
        size = len(later.words)
        own = [each for each in articles if is_one_name or each.live.headline == later.headline]
        if not articles:
            articles.append(Article(later, size))
            continue
        [known] = own or articles
        lacks = known.fullest - size
        is_much_shorter = lacks >= 50 and 5 * lacks >= known.fullest
        if later.words == known.live.words:
            known.differs = False  # the publisher shows the live text again
        elif known.live.is_sound and not later.is_sound:
            pass
        elif not own:
            articles.append(Article(later, size))
        elif later.is_sound and not known.live.is_sound:  # lengths count from the first sound one
            known.live, known.fullest, known.differs = later, size, False
        elif is_much_shorter:
            known.differs |= not is_opening(later, known.live)
        else:
            known.live, known.fullest, known.differs = later, max(size, known.fullest), False
    return articles


def expected(crawls, is_one_name):
    articles = articles_among(crawls, is_one_name)
    return sorted(
        (
            each.live.text,
            "review" if each.differs or not each.live.is_sound or len(articles) > 1 else "ready",
        )
        for each in articles
    )


@cache
def words_of(seed):
    return tuple(prose(seed, 1600).split())


def crawls_of(page, random):
    """Two to six crawls, in the order in which they were made."""
    story, crawls = words_of(page), []
    for number in range(random.randint(2, NIGHTS)):
        kind, size = random.choice(KINDS), random.randrange(200, 320, 10)
        crawl = Crawl(kind, f"Ponte {page}", story[:size])
        if kind in ("corrected", "doubtful"):
            words = (*story[:5], f"{kind}{number}", *story[6:size])
            crawl = replace(crawl, words=words, is_sound=kind == "corrected")
        elif kind == "rewritten":
            crawl = replace(crawl, words=words_of(f"rewritten {page}")[:size])
        elif kind in ("cut", "walled"):
            crawl = replace(crawl, words=(*story[: size // 2], *WALL * (kind == "walled")))
        elif kind == "retracted":
            crawl = replace(crawl, words=words_of(f"retracted {page}")[:70])
        elif kind == "another story":
            crawl = Crawl(kind, f"Feira {page}", words_of(f"another {page}")[:size])
        elif kind in ("identical", "amp") and crawls:
            crawl = replace(random.choice(crawls), kind=kind)
        crawls.append(replace(crawl, hour=24 * number))
    return crawls


def arrivals_of(page, random, is_one_name):
    """Each crawl with its night and its file's time. One name holds one crawl a night."""
    crawls = crawls_of(page, random)
    if random.random() < 0.7:
        random.shuffle(crawls)
    draw = random.sample if is_one_name else random.choices
    nights = sorted(draw(range(NIGHTS), k=len(crawls)))
    for number, (night, crawl) in enumerate(zip(nights, crawls, strict=True)):
        saved = 24 * number + 12
        yield night, saved, replace(crawl, hour=saved) if crawl.kind == "misdated" else crawl


def address_of(page):
    return f"{SITE}/noticias/ponte-velha-reabre-{70000 + page}"


def deliver(path, page, crawl, saved):
    data = article(f"<p>{crawl.text}</p>", title=crawl.headline, canonical_link=address_of(page))
    data["crawled_url"] = address_of(page) + "/amp" * (crawl.kind == "amp")
    made = START + timedelta(hours=crawl.hour)
    data["crawled_at"] = "2062-01-01" if crawl.kind == "misdated" else made.isoformat()
    if not crawl.is_sound:  # another extractor has far more
        data["trafilatura"] = {"markdown": " ".join(words_of("menu"))}
    os.utime(save(path, data), (0, (START + timedelta(hours=saved)).timestamp()))


@pytest.fixture
def small_shards():
    """Shards keep their usual size here, since small ones would take most of the time."""


class Consumer:
    """An index that knows only what `export --since` has sent it."""

    def __init__(self, **flags):
        self.flags, self.records, self.cursor = flags, {}, None

    def catch_up(self, archive):
        sent, self.cursor = archive.feed(self.cursor, **self.flags)
        for record in sent.values():
            if record["deleted"]:
                assert record["article_id"] and record["reason"]
                self.records.pop(record["id"], None)
            else:
                self.records[record["id"]] = record


def by_id(records):
    return {record["id"]: record for record in records.values()}


def check_live(archive, records, arrived, is_one_name):
    found = {page: [] for page in arrived}
    for name, record in records.items():
        found[int(name.partition("-")[0])].append((record["text"], record["verdict"]))
    wrong = [
        f"page {page} has {[(len(text.split()), verdict) for text, verdict in found[page]]}, "
        f"not {articles_among(crawls, is_one_name)}, after {crawls}"
        for page, crawls in arrived.items()
        if sorted(found[page]) != expected(crawls, is_one_name)
    ]
    assert not wrong, "\n".join(wrong)
    assert archive.documents() == records.keys()
    assert len({record["article_id"] for record in records.values()}) == len(records)


def check_nothing_is_lost(archive, arrived):
    kept = [*map(archive.text, archive.documents()), *(v["markdown"] for v in archive.versions())]
    lines = {line for document in kept for line in document.splitlines()}
    for page, crawls in arrived.items():
        assert not [crawl for crawl in crawls if crawl.text not in lines], (page, crawls)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("is_one_name", [True, False], ids=["one name", "new names"])
def test_the_archive_agrees_with_the_table_after_every_night(archive, is_one_name, seed):
    plans = [list(arrivals_of(n, Random(f"{seed} {n}"), is_one_name)) for n in range(PAGES)]
    flags = product((False, True), repeat=2)
    consumers = [Consumer(ready_only=ready, by_article=by) for ready, by in flags]
    arrived, random = {}, Random(seed)
    for night in range(NIGHTS + 1):  # the last has nothing new
        for page, plan in enumerate(plans):
            for _, saved, crawl in (arrival for arrival in plan if arrival[0] == night):
                name = page if is_one_name else f"{page}-{random.getrandbits(32):08x}"
                deliver(archive.inputs / f"{name}.json", page, crawl, saved)
                arrived.setdefault(page, []).append(crawl)
        archive.run(newest_per_url=not is_one_name or seed % 2 == 1, max_failure_rate=1)
        check_live(archive, archive.feed()[0], arrived, is_one_name)
        check_nothing_is_lost(archive, arrived)
        for consumer in consumers:
            if night == NIGHTS or random.random() < 0.6:  # a consumer may miss nights
                consumer.catch_up(archive)
                whole = by_id(archive.feed(**consumer.flags)[0])
                ids = whole.keys() | consumer.records.keys()
                differing = [i for i in ids if whole.get(i) != consumer.records.get(i)]
                assert not differing, (night, consumer.flags)
