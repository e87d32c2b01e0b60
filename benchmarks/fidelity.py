"""Fidelity and time on every HTML body, beside stock markdownify and html-to-markdown.

A result is faithful when GitHub's parser shows the source's words, in order, with the same marks.
"""

import json
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median

import html_to_markdown
from markdownify import markdownify

from article_md.body.html import convert_html
from article_md.body.rules import BodyRules, Page
from common import arguments
from support.reading import difference

HTML_FIELDS = {"newspaper4k": "article_html", "readability": "cleaned_html"}
BASE = "stock markdownify"
# Its defaults escape nothing and add text of their own, which would count against it.
MOST_FAITHFUL = html_to_markdown.ConversionOptions(
    escape_asterisks=True,
    escape_underscores=True,
    escape_misc=True,
    expand_abbreviations=False,
    include_blockquote_citations=False,
    extract_metadata=False,
    hidden_content="all",
    preprocessing=html_to_markdown.PreprocessingOptions(enabled=False),
)
CONVERTERS: dict[str, Callable[[str], str]] = {
    "article-md": lambda html: convert_html(html, BodyRules(Page())).markdown,
    BASE: lambda html: markdownify(html, heading_style="ATX"),
    "html-to-markdown": lambda html: html_to_markdown.convert(html, MOST_FAITHFUL).content or "",
}


def html_bodies(folder: Path) -> list[str]:
    articles = (json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json")))
    bodies = ((a.get(name) or {}).get(key) for a in articles for name, key in HTML_FIELDS.items())
    return [body for body in bodies if isinstance(body, str) and body.strip()]


def seconds(convert: Callable[[str], str], bodies: list[str]) -> float:
    started = time.perf_counter()
    for body in bodies:
        convert(body)
    return time.perf_counter() - started


def main() -> None:
    options = arguments(__doc__, rounds=5)
    if not (bodies := html_bodies(options.articles)):
        raise SystemExit(f"No article in {options.articles} has an HTML body.")
    rounds = [
        {name: seconds(convert, bodies) for name, convert in CONVERTERS.items()}
        for _ in range(options.rounds)
    ]
    print(f"{len(bodies):,} HTML bodies; time is the median share of {BASE}'s in the same round")
    for name, convert in CONVERTERS.items():
        faults = Counter(difference(body, convert(body)) for body in bodies)
        faithful = faults.pop(None, 0) / len(bodies)
        ratio = median(times[name] / times[BASE] for times in rounds)
        kinds = "; ".join(f"{kind} {count}" for kind, count in faults.most_common(3))
        print(f"{name:<18} faithful {faithful:6.1%}  time {ratio:.2f}  {kinds}")
    plain = sum("plain_conversion" in convert_html(b, BodyRules(Page())).warnings for b in bodies)
    print(f"article-md fell back to plain paragraphs on {plain}")


if __name__ == "__main__":
    main()
