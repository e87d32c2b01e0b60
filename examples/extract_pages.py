"""Turn a folder of saved HTML pages into input files for article-md. Nothing is fetched.

pip install trafilatura newspaper4k readability-lxml lxml-html-clean
python extract_pages.py pages articles
"""

import argparse
import json
import re
import sys
from pathlib import Path

import newspaper
import readability
import trafilatura
from trafilatura.utils import decode_file

# Chrome and Edge leave this comment in a page that they save.
SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(https?://\S+)")


def with_trafilatura(html: str, url: str | None) -> dict:
    found = trafilatura.extract_metadata(html, url)
    markdown = trafilatura.extract(
        html, url, output_format="markdown", include_links=True, include_comments=False
    )
    fields = ("title", "description", "author", "date", "sitename", "categories", "tags", "image")
    return {field: getattr(found, field) for field in fields} | {"markdown": markdown}


def with_newspaper4k(html: str, url: str | None) -> dict:
    page = newspaper.Article(url or "", fetch_images=False)
    page.download(input_html=html)
    page.parse()  # and not nlp(), which downloads NLTK's data
    fields = (
        *("article_html", "text", "title", "meta_description", "authors", "meta_site_name"),
        *("meta_keywords", "meta_lang", "top_image", "canonical_link"),
    )
    return {field: getattr(page, field) for field in fields} | {
        "publish_date": page.publish_date and page.publish_date.isoformat(),
        "tags": sorted(page.tags or ()),
    }


def with_readability(html: str, url: str | None) -> dict:
    page = readability.Document(html, url=url)
    return {"title": page.short_title(), "cleaned_html": page.summary(html_partial=True)}


EXTRACTORS = {
    "trafilatura": (with_trafilatura, "markdown"),
    "newspaper4k": (with_newspaper4k, "article_html"),
    "readability": (with_readability, "cleaned_html"),
}


def extract(html: str) -> dict:
    """The first extractor that finds a body is the selected one."""
    saved_from = SAVED_FROM.search(html)
    url = saved_from[1] if saved_from else trafilatura.extract_metadata(html).url
    article = {"crawled_url": url}
    for name, (extractor, _) in EXTRACTORS.items():
        try:
            article[name] = extractor(html, url)
        except Exception as error:  # the other two may still succeed
            article[name] = {"error": str(error)}
    with_body = (name for name, (_, body) in EXTRACTORS.items() if article[name].get(body))
    return {"selected_extractor": next(with_body, "trafilatura")} | article


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", type=Path, help="a folder of .html or .htm files")
    parser.add_argument("articles", type=Path, help="where PAGE.json goes")
    arguments = parser.parse_args()
    pages = [path for path in arguments.pages.glob("*") if path.suffix.lower() in (".html", ".htm")]
    if not pages:
        sys.exit(f"There is no .html or .htm file in {arguments.pages}.")
    arguments.articles.mkdir(parents=True, exist_ok=True)
    for page in sorted(pages):
        article = extract(decode_file(page.read_bytes()))
        target = arguments.articles / f"{page.name.removesuffix('.html')}.json"
        target.write_text(json.dumps(article, ensure_ascii=False, indent=2), "utf-8")
        print(f"Wrote {target}")
        if not article["crawled_url"]:
            print(f"{page} does not give its address. Fill in crawled_url.", file=sys.stderr)


if __name__ == "__main__":
    main()
