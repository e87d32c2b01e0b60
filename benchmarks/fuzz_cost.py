"""Look for articles that cost far more than their size: random fragments, repeated and nested.

Each is converted in a child process under caps. Time, memory and output size are printed as
ratios to an ordinary article of the same size on the same route.
"""

import argparse
import multiprocessing
import random
import resource
import time
from multiprocessing.connection import Connection
from typing import NamedTuple

from article_md import ArticleError, convert_article

START_TAGS = (
    "a b i u s code font nobr span div p li ul ol dd h1 h2 pre q blockquote table tr td th caption "
    "button object svg math select option form template picture video br hr sub style"
)
END_TAGS = "a b i font span div p li ul table td form h1 x br pre"
# In a fragment, {n} counts up and {long} is a tenth of the article.
HTML = [
    *(f"<{tag}>" for tag in START_TAGS.split()),
    *(f"</{tag}>" for tag in END_TAGS.split()),
    *("<font color={n}>", "<b id={n}>", "<a href={n}>", "<a href=/{long}>", "<x{n}>", " a{n}"),
    *("<a href=/ title={long}>", "<base href=/{long}/>", "<body a{n}>", "<b", ">", "<!--", "-->"),
    *("<td colspan=99>", "<td rowspan=0>", "<ol start=999999999>", "<li value={n}>", "<svg/>"),
    *("<img src=http://a.b/{n}>", "<source srcset={long}>", "<div class={long}>", "<ol reversed>"),
    *("<code style=white-space:pre>", "x", "x", "x ", "x\n", "*", "`", "[", "|", "&nbsp;", "\\"),
]
TEXT = [
    *("x", "x ", "\n", "\n\n", "*", "**", "_", "~~", "`", "```\n", "[", "]", "](", ")", "![", "\\"),
    *("|", "|x", "|-", "x|\n", "> ", "- ", "1. ", "{n}. ", "# ", "    ", " ", "<", ">", "<b>", "&"),
    *("[a]", "[a]: /{long}\n\n", "[x](#{n})", "![x](http://a.b/{n})", "[^{n}]", "http://a.b/"),
    *("www.", "@", "<!--", "---\n", "*x ", " x*"),
]
SENTENCE = "The bridge opened again on day {n}, after a long and costly year of repairs"
ROUTES = {
    "html": ("article_html", HTML, f"<p>{SENTENCE}, <a href=/{{n}}>we</a> <b>hear</b>.</p>"),
    "markdown": ("markdown", TEXT, f"{SENTENCE}, [we](/{{n}}) **hear**.\n\n"),
    "plain": ("text", TEXT, f"{SENTENCE}.\n\n"),
}
ADDRESS_SPACE = 1500 * 2**20

# Fragments in order, each with its number of repeats. Those with none share the remaining size.
Shape = list[tuple[str, int | None]]


class Cost(NamedTuple):
    seconds: float
    kilobytes: int
    characters: int
    outcome: str


def random_shape(chance: random.Random, fragments: list[str]) -> Shape:
    def fragment() -> str:
        return "".join(chance.choices(fragments, k=chance.randint(1, 4)))

    repeats = (1, 1, 10, 100, 600, None)
    opening = [(fragment(), chance.choice(repeats)) for _ in range(chance.randint(0, 3))]
    return [*opening, (fragment(), None), (fragment() + "x", chance.choice(repeats))]


def spell(shape: Shape, size: int) -> str:
    share = size // sum(repeats is None for _, repeats in shape)
    pieces = []
    for fragment, repeats in shape:
        filled = fragment.replace("{long}", "w" * (size // 10))
        count = min(repeats or size, max(share // len(filled.replace("{n}", "12345")), 1))
        pieces += [filled.replace("{n}", str(number)) for number in range(count)]
        if repeats:
            share = max(share - count * len(filled), size // 10)
    return "".join(pieces)[:size]


def convert(route: str, body: str, cpu_seconds: int, answer: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
    extractor = "trafilatura" if route == "markdown" else "newspaper4k"
    article = {
        "selected_extractor": extractor,
        "crawled_url": "https://example.org/news/bridge",
        extractor: {"title": "The bridge", ROUTES[route][0]: body},
    }
    characters, outcome = 0, "converted"
    try:
        characters = len(convert_article(article).markdown)
    except ArticleError as error:
        outcome = error.code
    except Exception as error:
        outcome = f"FAILED: {type(error).__name__}"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    answer.send(Cost(time.process_time(), peak, characters, outcome))


def measure(route: str, body: str, cpu_seconds: int) -> Cost:
    ours, theirs = multiprocessing.Pipe(duplex=False)
    context = multiprocessing.get_context("fork")
    child = context.Process(target=convert, args=(route, body, cpu_seconds, theirs))
    child.start()
    theirs.close()
    try:
        cost: Cost = ours.recv()
    except EOFError:
        cost = Cost(cpu_seconds, 0, 0, "FAILED: stopped by a cap")
    child.join()
    return cost


def fuzz(route: str, options: argparse.Namespace) -> bool:
    """Print the worst shapes of one route, and say whether all were converted or refused."""
    _, fragments, prose = ROUTES[route]
    ordinary = measure(route, spell([(prose, None)], options.size), options.cpu_seconds)
    print(f"{route}: ordinary is {ordinary.seconds:.2f} s and {ordinary.kilobytes // 1024} MB")
    chance = random.Random(options.seed)
    shapes = [random_shape(chance, fragments) for _ in range(options.shapes)]
    costs = [measure(route, spell(shape, options.size), options.cpu_seconds) for shape in shapes]
    worst = {at for at, cost in enumerate(costs) if cost.outcome.startswith("FAILED")}
    passed = not worst
    for figure in range(3):
        worst.update(sorted(range(len(costs)), key=lambda at: costs[at][figure])[-2:])
    for at in sorted(worst, key=costs.__getitem__, reverse=True):
        cost = costs[at]
        print(
            f"  time x{cost.seconds / ordinary.seconds:.1f}"
            f"  memory x{cost.kilobytes / ordinary.kilobytes:.1f}"
            f"  output x{cost.characters / ordinary.characters:.1f}  {cost.outcome}  {shapes[at]}",
            flush=True,
        )
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--routes", nargs="+", choices=ROUTES, default=list(ROUTES))
    for name, default in {"seed": 1, "shapes": 50, "size": 500_000, "cpu-seconds": 5}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    results = [fuzz(route, options) for route in options.routes]
    return 0 if all(results) else 1


if __name__ == "__main__":
    raise SystemExit(main())
