"""Bare addresses and footnote syntax, which GitHub reads in its own way."""

import pytest

from support.bodies import convert, from_html, from_markdown, from_text
from support.reading import page, words

A = "https://b.example"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (f"Veja {A}/a_b?c=1&amp;d=2.", f"Veja {A}/a_b?c=1&d=2."),
        (f"(<b>{A}/a</b>), e", f"(**{A}/a**), e"),
        (f"{A}/__init__.py, e", f"<{A}/__init__.py>, e"),
        (f"{A}/&lt;img src=x&gt;", rf"<{A}/>\<img src=x>"),
        (f"{A}/a<b>x</b>", f"<{A}/a>**x**"),
        (f"<b>{A}/a</b>x", f"<strong><{A}/a></strong>x"),
        (f'{A}/a<a href="{A}/c">c</a>', f"<{A}/a>[c]({A}/c)"),
        ("www.b.example/a<i>x</i>", "[www.b.example/a](http://www.b.example/a)*x*"),
        ("ftp://b.example/__a__", r"ftp\://b.example/\_\_a\_\_"),
        (f"<code>{A}/*a*</code>", f"`{A}/*a*`"),
        ("Caiu.[^1]", "Caiu.[^1]"),
        ("[^1]: nota do editor", r"\[^1]: nota do editor"),
        (f'<img src="{A}/a.png" alt="^a">x', rf"![\^a]({A}/a.png)x"),
    ],
)
def test_only_what_github_would_misread_is_respelt(html, markdown):
    assert from_html(html) == markdown
    assert words(page(markdown, github=True)) == words(page(markdown))


def test_a_tag_after_an_address_stays_text_on_every_route_and_in_the_header():
    text = f"{A}/<img src=x onerror=y>"
    header = convert("um", title=text, meta_description=text, authors=[f"Ana {text}"]).markdown
    for markdown in (header, from_text(text), from_markdown(text)):
        shown = page(markdown, github=True)
        assert (text in shown.text(), shown.css("img"), f"{A}/" in markdown) == (True, [], True)
