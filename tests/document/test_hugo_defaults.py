"""The `body` template's text is right on a Hugo site that drops bare tags, as by default."""

import re

import pytest

from article_md import Options, convert_article
from article_md.gfm.render import render, text_of
from support.articles import article


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ("<p>10<sup>6</sup> e 10<sup>-3</sup> g, 101<sub>2</sub></p>", "10⁶ e 10⁻³ g, 101₂"),
        ("<p>1<sup>er</sup> <code>2&lt;sup>3&lt;/sup></code></p>", "1er 2<sup>3</sup>"),
        ("<p>2&lt;sup>3&lt;/sup> a&lt;br>b</p>", "2<sup>3</sup> a<br>b"),
        ("<table><tr><th>a<th>b<tr><td>um<br><b>dois</b><td>três</table>", "a b um dois três"),
    ],
)
def test_no_figures_or_words_run_together(html, shown):
    markdown = convert_article(article(html), Options(template="body")).markdown
    page = re.sub("</?(br|su[bp])>", "", render(markdown.partition("\n---\n")[2]))
    assert text_of(page).split() == shown.split()
