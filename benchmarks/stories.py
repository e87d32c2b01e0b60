"""The cost of finding stories, in a huge archive and in one a tenth of its size.

One article is converted. The catalog then gets its entry over and over, with made-up samples of
clauses. A fifth of the entries are copies in pairs, and one story has 5,000. A night adds 1,000
entries, of which ten are of that story. It also times the sample, which every conversion makes.
"""

import json
import random
import resource
import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from struct import pack

import pyarrow.compute as pc

from article_md import ArticleError, convert_article
from article_md.archive.clauses import SAMPLE_SIZE, clause_sample_of
from article_md.archive.reading import read_archive
from article_md.archive.rows import Row
from article_md.run.stories import link_stories
from article_md.views.export.records import Export
from common import arguments, by_size, run_command, scratch, timed, workload
from enlarging import catalog_in, enlarge

COPIES, NIGHT, CLAUSES = 5_000, 1_000, 60


def clauses(seed: object, count: int) -> list[int]:
    return list(memoryview(random.Random(str(seed)).randbytes(4 * count)).cast("I"))


def made_up(numbers: range, step: int, sequence: int, entries: list[Row]) -> Iterator[Row]:
    """Each keeps 70% of its story, and adds a little. Every `step`-th is of the big story."""
    for number in numbers:
        story = "big" if number % step == 0 else number - (number % 10 == 2)
        kept = random.Random(number).sample(clauses(story, CLAUSES), CLAUSES * 7 // 10)
        hashes = sorted(kept + clauses(f"own {number}", 8))[:SAMPLE_SIZE]
        yield entries[0] | {
            "input_name": f"made-up/{number}.json",
            "article_id": f"{number:016x}",
            "host": f"site{number % 997}.example",
            "clause_sample": b64encode(pack(f"<{len(hashes)}I", *hashes)).decode(),
            "document_sequence": sequence,
            "first_seen_sequence": sequence,
        }


@contextmanager
def measured(what: str) -> Iterator[None]:
    started = time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(
        f"  {what}: {time.process_time() - started:.1f} s of CPU, peak so far {peak} MB", flush=True
    )


def link(folder: Path, what: str, sequence: int) -> None:
    with catalog_in(folder) as catalog:
        catalog.sequence = sequence
        with measured(what):
            link_stories(catalog)
        catalog.head.linked = catalog.head.sequence = catalog.head.runs[what] = sequence
        stories = catalog.inputs.where(pc.field("story_id").is_valid(), ["story_id"])[0]
        largest = pc.max(stories.value_counts().field("counts"))
        print(f"    {len(stories):,} have copies, and the largest story has {largest}")


def cost_of_samples(articles: list[Path]) -> None:
    converting = sampling = 0.0
    for path in articles:
        started = time.process_time()
        try:
            body = convert_article(json.loads(path.read_bytes())).body.converted.markdown
        except ArticleError:
            continue
        converted = time.process_time()
        clause_sample_of(body)
        converting += converted - started
        sampling += time.process_time() - converted
    print(f"Sampling against converting: {sampling / converting:.3f}")


def main() -> None:
    options = arguments(__doc__, files=1_000_000)
    articles = by_size(options.articles)
    cost_of_samples(articles)
    for count in (options.files // 10, options.files):
        print(f"{count:,} documents")
        with scratch() as folder:
            source = workload([articles[len(articles) // 2]], 1, folder / "in")
            timed(*run_command(source, folder, "--no-prefect"))
            with catalog_in(folder) as catalog:
                first, model = (
                    catalog.head.sequence + 1,
                    list(catalog.inputs.get(["0000/0000000.json"]).values()),
                )
            enlarge(folder, partial(made_up, range(count), max(count // COPIES, 1), first))
            link(folder, "all", first)
            link(folder, "nothing new", first + 1)
            with catalog_in(folder) as catalog:
                night = made_up(range(count, count + NIGHT), 100, first + 2, model)
                catalog.apply(catalog.inputs, list(night))
            link(folder, "a night", first + 2)
            with measured("export --since"):
                export = Export(read_archive(f"{folder}/reports", None, print), "all", False)
                sent = export.count()
                sum(map(len, export.batches()))
            print(f"    {sent:,} records")


if __name__ == "__main__":
    main()
