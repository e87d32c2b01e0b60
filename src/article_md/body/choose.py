"""Which field of which extractor becomes the body."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from article_md.body.html import convert_html
from article_md.body.markdown import convert_markdown
from article_md.body.plain import convert_text
from article_md.body.rules import BodyRules, Page
from article_md.body.stub import outweighing_words
from article_md.body.trafilatura_text import convert_trafilatura_text
from article_md.model.article import Article
from article_md.model.body import Body, Converted
from article_md.model.errors import ArticleError
from article_md.model.options import EXTRACTORS, Options
from article_md.model.text import is_visible, one_line, without_unwanted

Route = Callable[[str, BodyRules], Converted]

# Each extractor's primary field and its plain-text fallback.
_FIELDS: dict[str, tuple[tuple[str, Route], tuple[str, Route]]] = {
    "trafilatura": (("markdown", convert_markdown), ("text", convert_trafilatura_text)),
    "newspaper4k": (("article_html", convert_html), ("text", convert_text)),
    "readability": (("cleaned_html", convert_html), ("cleaned_text", convert_text)),
}
SHORT_SHARE = 0.25


def choose_body(article: Article, page: Page, options: Options) -> Body:
    extractor = article.selected
    found = _convert(article, extractor, page)
    if not found and page.tidier:  # tidying must not cost an article its whole body
        found = _convert(article, extractor, replace(page, tidier=None))
    others = _other_texts(article, page, skip=extractor)
    # An extractor that the user names is taken as it is.
    is_named = options.extractor or article.rules.extractor
    shared = found and not is_named and outweighing_words(found[1].word_count, [*others.values()])
    warnings = []
    if (shared or not found) and options.falls_back and (rescue := _longest(article, others, page)):
        extractor, found = rescue
        warnings.append("fallback_extractor")
    elif not found:
        raise no_body("empty_body", f"{extractor} has no usable body", article)
    elif shared:
        cause = f"{extractor} has {found[1].word_count} words, and the other two share {shared}"
        raise no_body("stub_body", cause, article)

    field, converted = found
    others.pop(extractor, None)
    if field != _FIELDS[extractor][0][0]:
        warnings.append("fallback_body")
    if _is_short(converted, others.values()):
        warnings.append("short_body")
    usable: list[str] = [name for name in EXTRACTORS if name == extractor or name in others]
    return Body(extractor, field, converted, usable, (*warnings, *converted.warnings))


def _longest(
    article: Article, extractors: Iterable[str], page: Page
) -> tuple[str, tuple[str, Converted]] | None:
    bodies = [(name, body) for name in extractors if (body := try_convert(article, name, page))]
    return max(bodies, key=lambda named: _size(named[1][1].text), default=None)


def fields_of(extractor: str) -> list[str]:
    """The names of its primary field and of its plain-text one."""
    return [field for field, _ in _FIELDS[extractor]]


def no_body(code: str, cause: str, article: Article) -> ArticleError:
    """A rejection that says what the extractor reported, and which others could help."""
    if reported := one_line(article.text(f"{article.selected}.error")):
        cause += f' (it reported "{reported[:300]}")'
    usable = list(_other_texts(article, Page(), skip=article.selected))
    cause += f"; usable: {', '.join(usable)}" if usable else "; no other extractor has a body"
    facts = {"selected_extractor": article.selected, "usable_extractors": usable}
    return ArticleError(code, cause, facts)


def _convert(article: Article, extractor: str, page: Page) -> tuple[str, Converted] | None:
    only_images = None
    for field, route in _FIELDS[extractor]:
        if source := article.text(f"{extractor}.{field}"):
            converted = route(source, BodyRules(page))
            if is_visible(converted.text):
                return field, converted
            if converted.images_kept:
                only_images = field, converted
    return only_images


def try_convert(article: Article, extractor: str, page: Page) -> tuple[str, Converted] | None:
    """Convert an extractor that was not selected.

    It may be past a limit without harming the article.
    """
    try:
        return _convert(article, extractor, page)
    except ArticleError:
        return None


def _size(text: str) -> int:
    return len(text) - sum(map(text.count, " \n\t\r"))


def _is_short(converted: Converted, others: Iterable[str]) -> bool:
    longer = [text for text in others if len(text) > 2 * len(converted.text)]  # a quick first look
    return bool(longer) and _size(converted.text) < SHORT_SHARE * max(map(_size, longer))


def _other_texts(article: Article, page: Page, skip: str) -> dict[str, str]:
    """The text of each other extractor that has a usable body."""
    texts: dict[str, str] = {}
    for name in EXTRACTORS:
        if name == skip:
            continue
        # The plain-text field gives it without the cost of a conversion.
        text = article.text(f"{name}.{_FIELDS[name][1][0]}")
        if text[:1].isalnum() or is_visible(without_unwanted(text.lstrip()[:80])):
            texts[name] = text
        elif found := try_convert(article, name, page):
            texts[name] = found[1].text
    return texts
