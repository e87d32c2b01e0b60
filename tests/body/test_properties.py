"""Seeded random inputs, judged by GitHub's own parser."""

import random
import re
from functools import partial
from html import escape

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from article_md import ArticleError
from article_md.body.html.inline import join_lines, nest, nest_if_simple, split_lines
from article_md.body.html.model import CODE, Mark
from support.bodies import body_of, convert
from support.reading import difference, is_bare_address, page, words
from support.seeded import examples, seeded

both_ways = pytest.mark.parametrize("github", [False, True])

WORDS = ["obra", "ação", "x", "2026", "1.", "1)", "€", "🙂", "“", "”", "www.example.org", "\xa0"]
ADDRESSES = ["https://b.example/", "www.b.example", "HTTP://b", "ftp://b.example", "a@b.example"]
FOOTNOTES = ["[^1]", "[^1]: ", "[^", "^"]
WORDS += ADDRESSES + FOOTNOTES
SYNTAX = [*"*_~`[]()<>!#-+=|\\&:.\"'", "**", "~~", "```", "---", "&amp;", "[x]", "<b>", "]("]
HOSTILE = [
    *(
        "<script>",
        "</script>",
        "<img src=x onerror=y>",
        "<!--",
        "-->",
        "<a href='ftp://x'>",
        "<br>",
    ),
    *(
        "<sup>",
        "</sup>",
        "<u x>",
        "[a](javascript:x)",
        "![a](data:x)",
        "<vbscript:x>",
        "[r]",
        "![r]",
    ),
    *(
        "[r]: javascript:x",
        "[a](ftp:x( )",
        "[a](/a)",
        "![a](https://example.org/a)",
        "# ",
        "- ",
        "> ",
        "| a | b |",
    ),
    *("\n", "\n", "\n\n", "\n    ", "\t"),
]


def strings_of(pieces, most=10):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=most).map("".join)


TEXT = strings_of([*WORDS, *SYNTAX, *" " * 12])
SOUP = strings_of([*WORDS, *SYNTAX, *HOSTILE, *" " * 12], most=25)


MARKS = ["b", "i", "em", "s", "u", "sup", "code", "span", 'a href="https://example.org/a(b"']
VOIDS = ["<br>", '<img src="https://example.org/a" alt="[a*">']


class Trees(random.Random):
    """Article-like HTML. Hypothesis would take a hundred times as long over each."""

    def element(self, tags, child):
        tag, inside = self.choice(tags), "".join(child() for _ in range(self.randint(1, 3)))
        return f"<{tag}>{inside}</{tag.split()[0]}>"

    def inline(self, depth=2):
        if depth and self.random() < 0.5:
            return self.element(MARKS, lambda: self.inline(depth - 1))
        text = "".join(self.choices([*WORDS * 3, *SYNTAX, *" " * 25], k=self.randint(1, 4)))
        return self.choice([*VOIDS, *[escape(text)] * 12])

    def block(self, depth=2):
        if not depth or self.random() < 0.6:
            return self.element(["p", "p", "p", "span", "h2", "pre"], self.inline)
        child = partial(self.block, depth - 1)
        for tags in reversed(self.choice(NESTINGS)):
            child = partial(self.element, tags, child)
        return child()


NESTINGS = [
    [["div", "blockquote", "b", "figure"]],
    [["ul", "ol", "ol start=7"], ["li"]],
    [["table"], ["tr"], ["td", "th", "td colspan=2", "td rowspan=2"]],
]
ALLOWED = {
    *("body", "p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "ul", "ol", "li", "pre", "hr"),
    *("table", "thead", "tbody", "tr", "th", "td", "a", "img", "code", "br", "sub", "sup", "u"),
    *("strong", "em", "del"),
}


def converted(source, *arguments, **block):
    try:
        return convert(source, *arguments, **block)
    except ArticleError as error:
        assume(error.code != "empty_body")
        raise


def test_article_like_html_keeps_its_words_and_marks():
    for seed in range(examples(1000)):
        html = f"{Trees(seed).block()}<p>fim</p>"
        document = convert(html)
        for github in (False, True):
            assert difference(html, body_of(document), github) is None, html
        assert document.warnings == (), html


@seeded(250)
@both_ways
@given(TEXT, TEXT, TEXT, TEXT)
def test_any_value_renders_as_exactly_that_text(github, title, subtitle, site, language):
    assume(title.strip())
    block = {"meta_description": subtitle, "meta_site_name": site, "meta_lang": language}
    document = convert("um", title=escape(title), **{k: escape(v) for k, v in block.items()})
    found, shown = document.metadata, page(document.markdown, github)
    labels = [f"Site: {found.site_name}", *[f"Idioma: {found.language}"] * bool(found.language)]
    labels.append(f"Fonte original: {found.original_url}")
    expected = [" ".join(title.split()), found.subtitle, "\n".join(labels), "um"]
    assert [node.text() for node in shown.css("h1, p")] == list(filter(None, expected))
    markup = [node for node in shown.css("p *, h1 *") if not is_bare_address(node)]
    assert len(markup) == 2 * len(labels) - 1  # each label, and the breaks between them


@seeded(250)
@both_ways
@given(SOUP)
def test_plain_text_keeps_every_word(github, text):
    assert words(page(body_of(converted("", text=text)), github)) == text.split()


@seeded(250)
@given(SOUP)
def test_markdown_reads_the_same_with_autolinks_and_footnotes(source):
    body = body_of(converted(source, "trafilatura"))
    assert words(page(body, github=True)) == words(page(body))


@seeded(250)
@both_ways
@given(SOUP, st.sampled_from(["newspaper4k", "trafilatura"]))
def test_nothing_becomes_live_html_or_a_foreign_link(github, source, extractor):
    shown = page(body_of(converted(source, extractor)), github)
    for node in shown.traverse():
        assert node.tag in ALLOWED
        assert set(node.attributes) <= {"href", "src", "alt", "title", "start", "align", "class"}
        for address in filter(None, map(node.attributes.get, ("href", "src"))):
            is_githubs_own = github and node.tag == "a" and is_bare_address(node)
            assert is_githubs_own or re.match("https?://|mailto:|tel:", address, re.IGNORECASE)


def shape(nodes):
    return [n if isinstance(n, str) else (n.name, n.attrs, shape(n.contents)) for n in nodes]


RUN_MARKS = st.sampled_from([(), (), (Mark("em"),), (CODE,), (Mark("a", "https://example.org"),)])


@seeded(250)
@given(st.lists(st.tuples(strings_of([*"ab \n\xa0\u200b\xad"], 4), RUN_MARKS), max_size=5))
def test_the_short_cut_for_simple_paragraphs_agrees_with_the_long_way(runs):
    assume((quick := nest_if_simple(runs)) is not None)
    assert shape(quick) == shape(nest(join_lines(split_lines(runs), None)))
