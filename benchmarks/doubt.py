"""How often --curate calls ready what is not a whole article, and doubts what is.

Each article with a sound body is also cut after two to six paragraphs, and ended with a line of
notices.txt in one, two or all three extractions. The cut extractions agree on all else, so only
that line gives them away. Half of the lines are held back with the sites, by a hash.

For each group of pages, the figures are the share that is ready, the share with each warning,
the share with any of them (`alarms`), and the mean confidence.
"""

import json
from collections import defaultdict
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import Any

from answers import CURATE, SOUND, Example, parser_for, read_sets
from article_md import ArticleError, Document, convert_article
from article_md.editing.blocks import split_blocks
from article_md.editing.curate.listing import listing_features
from article_md.editing.curate.logistic import Features
from article_md.gfm.render import render, text_of
from article_md.model.document import verdict_of
from article_md.model.options import EXTRACTORS
from fit_curation import BODY_PENALTY, Row, contexts, fit

WARNINGS = ("truncated", "not_an_article", "doubtful_body", "short_body")
FIELDS = {
    "trafilatura": ("markdown", "text"),
    "newspaper4k": ("article_html", "text"),
    "readability": ("cleaned_html", "cleaned_text"),
}
PARAGRAPH = 100  # characters


def read_notices(path: Path, sites: str) -> list[str]:
    lines = [line for line in path.read_text("utf-8").splitlines() if line and line[:2] != "# "]
    skipped = {"tuning": 1, "held-back": 0, "all": None}[sites]
    return [line for line in lines if sha256(line.encode()).digest()[0] % 2 != skipped]


def read_listings(folder: Path, sites: str) -> dict[str, Example]:
    pages = {path.name: Example(path, {}) for path in sorted(folder.glob("*.json"))}
    skipped = {"tuning": True, "held-back": False, "all": None}[sites]
    return {name: page for name, page in pages.items() if page.is_held_back is not skipped}


def fit_listings(listings: list[Example], articles: list[Example]) -> Features:
    rows: list[Row] = [
        (listing_features(context), example in listings, weight)
        for example, context, weight in contexts([*listings, *articles])
    ]
    return fit(rows, BODY_PENALTY)


def cut(raw: bytes, document: Document, notice: str, turn: int) -> dict[str, Any] | None:
    """The article as a crawler would get it if it stopped at the notice. None if too short."""
    blocks = split_blocks(document.body.converted.markdown)
    ends = [
        end
        for end, block in enumerate(blocks, 1)
        if block.kind == "paragraph" and len(block.text) > PARAGRAPH
    ]
    kept = 2 + turn % 5
    if len(ends) < kept + 2:
        return None
    address = document.metadata.original_url.partition("?")[0].rstrip("/")
    notice = notice.format(url=address, site="/".join(address.split("/")[:3]))
    opening = [block.markdown for block in blocks[: ends[kept - 1]]]
    with_notice = (EXTRACTORS * 2)[turn % 3 :][: 1 + turn // 3 % 3]
    data = json.loads(raw)
    for name, (primary, plain) in FIELDS.items():
        markdown = "\n\n".join(opening + (notice.split(" | ") if name in with_notice else []))
        page = render(markdown)
        body = {primary: markdown if primary == "markdown" else page, plain: text_of(page)}
        data[name] = (data.get(name) or {}) | body | {"error": None}
    return data


def converted(data: bytes | dict[str, Any]) -> Document | None:
    try:
        return convert_article(data, CURATE)
    except ArticleError:
        return None


def is_ready(document: Document | None) -> bool:
    return document is not None and verdict_of(document.warnings, False) == "ready"


def figures(documents: list[Document | None]) -> list[float]:
    """A rejected page is not ready, and counts in no other figure."""
    made = [document for document in documents if document]
    if not made:
        return [0.0]
    return [
        fmean(map(is_ready, documents)),
        *(fmean(code in one.warnings for one in made) for code in WARNINGS),
        fmean(not set(WARNINGS).isdisjoint(one.warnings) for one in made),
        fmean(one.body.confidence or 0 for one in made),
    ]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--listings", type=Path, help="a folder of pages that are not articles")
    parser.add_argument("--notices", type=Path, default=Path(__file__).with_name("notices.txt"))
    parser.add_argument("--show", action="store_true", help="list what is wrongly called ready")
    parser.add_argument("--fit", action="store_true", help="print weights for curate/listing.py")
    given, sets = parser.parse_args(), read_sets(parser)
    listings = read_listings(given.listings, given.sites) if given.listings else {}
    if given.listings and not listings:
        parser.error(f"{given.listings} has no JSON file for these sites")
    if given.fit:
        if not listings:
            parser.error("--fit needs --listings")
        articles = [example for examples in sets.values() for example in examples]
        print(fit_listings(list(listings.values()), articles))
        return
    notices = read_notices(given.notices, given.sites)
    if not notices:
        parser.error(f"{given.notices} has no line for these sites")
    groups: defaultdict[str, list[Document | None]] = defaultdict(list)

    def add_faulty(group: str, data: bytes | dict[str, Any], label: str) -> None:
        groups[group].append(document := converted(data))
        if given.show and is_ready(document):
            print(f"ready, but among the {group}: {label}")

    for name, page in listings.items():
        add_faulty("listings", page.raw, name)
    turn = 0
    for folder, examples in sets.items():
        for example in (one for one in examples if "body" in one.answer):
            document = converted(example.raw)
            is_sound = document and example.score(document.body.converted.text) >= SOUND
            for group in (folder.name, "sound" if is_sound else "unsound"):
                groups[group].append(document)
            if document and is_sound:
                groups[f"{folder.name}, sound"].append(document)
                notice = notices[len(groups["cut"]) % len(notices)]
                if data := cut(example.raw, document, notice, turn := turn + 1):
                    add_faulty("cut", data, notice)

    columns = ("ready", *WARNINGS, "alarms", "confidence")
    print(f"{'':20}{'pages':>6}", *(f"{name:>14}" for name in columns))
    for group, documents in sorted(groups.items()):
        print(f"{group:20}{len(documents):6}", *(f"{one:14.3f}" for one in figures(documents)))


if __name__ == "__main__":
    main()
